"""The part of `impact` that looks into other repositories, and the server's operation behind it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from tenure.bases.hosted import HostedBase
from tenure.briefing.budget import Section
from tenure.briefing.wording import some
from tenure.graph import Graph
from tenure.graph.impact import Impact, Subject
from tenure.graph.neighbours import Neighbours
from tenure.model.errors import InvalidInputError, TenureError, UnavailableError
from tenure.model.nouns import counted
from tenure.model.outside_uses import UsingBase, UsingBases
from tenure.model.published import ForeignUse, Repository
from tenure.operations import graph_text as text
from tenure.operations.declare import operation, option
from tenure.operations.workspace import Workspace

Reply = TypeVar("Reply")

_PATIENCE = 15
_SHOWN_APART = 8
_FEWEST_LISTED = 20


@dataclass(frozen=True)
class UsesRequest:
    """List what this base, and every other that the token may read, uses from modules that it does not define.

    `impact --org` in a working tree calls it. A module is written as it is published, such as `python:shop.orders`.
    """

    modules: Sequence[str] = option("How the modules start.", (), longest=1_000)
    names: Sequence[str] = option("Only the uses that end in these names.", (), longest=10_000)
    packages: Sequence[str] = option("Say which of these packages each base asks for.", (), longest=10_000)


@operation("uses", UsesRequest, reach="everywhere")
def outside_uses(workspace: Workspace, request: UsesRequest) -> UsingBases:
    from tenure.graph.org.receiving import find_users

    base = workspace.project
    bases = [base, *base.others()] if isinstance(base, HostedBase) else []
    return find_users(bases, dict.fromkeys(request.modules), request.names, request.packages)


def understood(reply: Any, kind: type[Reply]) -> Reply:
    import msgspec

    try:
        return msgspec.convert(reply, kind)
    except msgspec.ValidationError as error:
        raise UnavailableError("The server's reply cannot be understood.", "It may run a later release.") from error


def elsewhere(
    workspace: Workspace, graph: Graph, subject: Subject, impact: Impact, limit: int
) -> tuple[list[Repository] | None, list[str]]:
    """The other repositories that use any of these things, or None if that cannot be told, and what to say of it."""
    from tenure.graph.manifests import manifests_of
    from tenure.graph.org.matching import Matcher

    manifests, depths = manifests_of(graph, workspace.project), _depths(graph, subject, impact)
    matcher, notes = Matcher(graph, manifests, depths), []
    if not matcher.is_offered:
        return [], ["No other repository can use it: no manifest here names a package, and it reaches no route."]
    try:
        found = matcher.ask(partial(_find, workspace))
        nearest = {id: depth for id, depth in depths.items() if not depth or id.startswith("route:")}
        if not found.complete and nearest != depths:  # the uses of the thing itself must not be crowded out
            matcher = Matcher(graph, manifests, nearest)
            found = matcher.ask(partial(_find, workspace))
            notes.append("Other repositories' uses of its dependents are too many, and are left out.")
    except TenureError as error:
        return None, [f"Other repositories were NOT searched. {error}"]
    share = max(limit // max(len(found.bases), 1), min(limit, _FEWEST_LISTED))
    repositories = [each for user in found.bases if (each := matcher.repository(user, share))]
    repositories.sort(key=lambda each: (min((use.is_test, use.depth) for use in each.uses), each.base))
    searched = f"{counted(found.searched, 'published graph')} that you may read"
    notes += [f"Searched {searched}." if repositories else f"No use was found in the {searched}."]
    notes += (
        []
        if found.complete
        else ["There are too many uses to read them all, so repositories may be missing: name something narrower."]
    )
    matches = {use.match for each in repositories for use in each.uses}
    if "name" in matches:
        notes.append("(by name): only the last name fits, on something that came from this repository.")
    if "address" in matches:
        notes.append("(by address): the method and the path fit. It may be sent to another service that has them too.")
    if any(_is_undeclared(each) for each in repositories):
        notes.append("(undeclared): its manifests ask for no package of this repository, so it may mean a namesake.")
    return repositories, notes


def _depths(graph: Graph, subject: Subject, impact: Impact) -> dict[str, int]:
    """What changes, and what depends on it. To import a file that only uses it is not to depend on it."""
    near = Neighbours(graph)
    own = [node.id for node in near.with_members(subject.wholes) if not node.is_test]
    reached = [each for each in impact.walk.nodes if not each.is_test and each.id != each.path]
    return {each.id: each.depth for each in reached} | dict.fromkeys([*own, *subject.alone, *subject.gone], 0)


def _find(workspace: Workspace, modules: list[str], names: list[str], packages: list[str]) -> UsingBases:
    project = workspace.project
    if isinstance(project, HostedBase):
        from tenure.graph.org.receiving import find_users

        return find_users(project.others(), modules, names, packages)
    if project.is_served:
        raise InvalidInputError("A served working tree calls no other server.", "Run `tenure impact --org` in it.")
    return _from_servers(workspace, {"modules": modules, "names": names, "packages": packages})


def _from_servers(workspace: Workspace, request: dict[str, list[str]]) -> UsingBases:
    """Every followed base is asked, since each has its own token, and what those may read can differ."""
    from tenure.following.client import connect
    from tenure.repo.follows import follows

    found: dict[tuple[str, str], UsingBase] = {}
    searched: dict[str, int] = {}
    failures, is_complete = [], True
    for follow in follows(workspace.project):
        try:
            with connect(follow.address, _PATIENCE) as client:
                reply = understood(client.call("uses", request), UsingBases)
        except TenureError as error:
            failures.append(error)
            continue
        server = follow.address.server
        found |= {(server, user.base): user for user in reply.bases}
        searched[server] = max(searched.get(server, 0), reply.searched)
        is_complete = is_complete and reply.complete
    if not searched:
        remedy = "Run `tenure follow` with a base's address, or set TENURE_URL and TENURE_TOKEN."
        raise failures[0] if failures else InvalidInputError("This project knows no server.", remedy)
    for failure in failures:
        workspace.warn(f"Some repositories were not searched. {failure}")
    return UsingBases(list(found.values()), max(sum(searched.values()), len(found)), is_complete)


def sections(repositories: Sequence[Repository], budget: int) -> Iterator[Section]:
    """One for each of the nearest, and one for the rest."""
    apart, rest = repositories[:_SHOWN_APART], repositories[_SHOWN_APART:]
    for each in apart:
        shown = _without_imports(each.uses)
        has_one_target = {use.depth for use in shown} == {1} and len({use.target for use in shown}) == 1
        lines = text.by_file([(use.path, use.line, _label(use, has_one_target)) for use in shown], budget // 2)
        asks = f", needs {some(each.requires, 2)}" if each.requires else " (undeclared)" * _is_undeclared(each)
        at = f" at {each.published.commit[:12]}" if each.published.commit else ""
        heading = f"In {each.base}{at}{asks} ({len(each.uses) + each.omitted if each.omitted else len(shown):,}):"
        yield text.listing(heading, lines, 8 / len(apart), budget, text.MORE_FILES)
    lines = [
        f"{each.base} {each.uses[0].path}:{each.uses[0].line} ({len(each.uses) + each.omitted:,})" for each in rest
    ]
    yield text.listing(f"In {len(rest):,} more:", lines, 3, budget)


def _is_undeclared(repository: Repository) -> bool:
    return not repository.requires and any(use.match != "address" for use in repository.uses)


def _without_imports(uses: Sequence[ForeignUse]) -> list[ForeignUse]:
    busy = {use.path for use in uses if use.kind != "imports"}
    return [use for use in uses if use.kind != "imports" or use.path not in busy]


def _label(use: ForeignUse, has_one_target: bool) -> str:
    user = "" if use.id == use.path else text.short(use.id)
    target = use.target.removeprefix("route:") if use.match == "address" else text.short(use.target)
    arrow = "" if has_one_target else f" {'via' if use.depth > 1 else '->'} {target}"
    return f"{user}{arrow}{'' if use.match == 'import' else f' (by {use.match})'}".lstrip()
