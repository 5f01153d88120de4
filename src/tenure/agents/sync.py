"""Work out the convention files from the tree alone, so that every clone gets the same bytes."""

import json
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple, get_args

from tenure.agents.block_text import block_lines, fact_lines, is_standing
from tenure.agents.blocks import marked
from tenure.agents.changes import Plan
from tenure.agents.client import AGENTS, Client, ScopedRules
from tenure.agents.clients import CLIENTS, DEFAULT, showing
from tenure.agents.parts import Block, Generated, Part
from tenure.agents.setup import generated_rules
from tenure.agents.tree_facts import tree_facts
from tenure.briefing.identity import README, Packages, opening
from tenure.briefing.wording import one_line
from tenure.graph import Graph
from tenure.graph.manifests import project_manifests
from tenure.languages.decoding import decoded
from tenure.memory.scopes import Scope, enclosing, scope_key
from tenure.model.errors import ProjectError
from tenure.model.facts import Fact
from tenure.model.generated import FILE_MARK, marks, without_generated
from tenure.model.manifest import Purpose
from tenure.repo.config import CONFIG, read_config
from tenure.repo.edits import existing, ignored, names_in, read_settings, settings_path
from tenure.repo.files import Listing, read_file
from tenure.repo.project import Project

USUAL_BYTES, FEWEST_BYTES, MOST_BYTES = 640, 300, 2048
MOST_SCOPES = 50

_MARKS_BYTES = sum(len(line) + 2 for line in marked([]))
_LONGEST_COMMAND = 120
_SCOPED_NOTICE = "From `tenure sync`, which replaces any edit."


class Synced(NamedTuple):
    plan: Plan
    clients: list[Client]
    size: int
    """Of the block, in bytes."""
    written: int
    omitted: int
    """The facts that are in no file: they did not fit, or no client in use takes scoped rules."""


def plan_sync(project: Project, graph: Graph, named: Sequence[Client], warn: Callable[[str], None]) -> Synced:
    """What the convention files should hold, for the clients that the tree shows and those that are `named`."""
    listing = graph.listing._replace(paths=existing(project, graph.listing.paths))
    files = set(listing.paths)
    listed = {folder for path in files for folder in enclosing(path)}
    clients = _clients(project, listed, named)
    by_scope: dict[Scope, list[Fact]] = defaultdict(list)
    for fact in filter(is_standing, tree_facts(project, graph, warn)):
        by_scope[scope_key(fact.scope)].append(fact)
    total = sum(map(len, by_scope.values()))
    block = block_lines(*_identity(project, graph, listing), by_scope.pop((), []), _budget(project) - _MARKS_BYTES)
    written = len(block.facts)

    parts: list[Part] = [part for client in clients for part in _pointers(project, client)]
    takers = [(client.rules, _rule_folder(project, client.rules)) for client in clients if client.rules]
    for scope, facts in list(by_scope.items())[: MOST_SCOPES if takers else 0]:
        globs = _globs(scope, files, listed)
        stated = fact_lines(facts, MOST_BYTES // 2)
        written += len(stated.facts)
        for rules, folder in takers:
            lines = ["---", *rules.frontmatter(globs), "---", "", FILE_MARK, "", _SCOPED_NOTICE, "", *stated.lines]
            parts.append(Generated(f"{folder}/{_file_name(scope)}{rules.suffix}", lines))

    plan = Plan(project)
    plan.add(Block(AGENTS, block.lines))
    taken = {settings_path(project, AGENTS)}
    pointer_files = (Block(path) for client in CLIENTS.values() for path in client.pointer_files)
    # What is wanted claims its file first. Two paths may be one file, as when CLAUDE.md is a link to AGENTS.md.
    for part in (*parts, *pointer_files, *generated_rules(project)):
        try:
            if (file := settings_path(project, part.path)) not in taken:
                taken.add(file)
                plan.add(part)
        except ProjectError as error:
            plan.notes += [f"{part.path} was left alone. {error}"] if part in parts else []
    size = len("\n".join([*marked(block.lines), ""]).encode())
    return Synced(plan, clients, size, written, total - written)


def leave_ignored(plan: Plan) -> None:
    """A check cannot ask for a file that a fresh clone will never have."""
    private = ignored(plan.project, (change.path for change in plan.changes))
    plan.leave([change for change in plan.changes if change.path in private])


def _budget(project: Project) -> int:
    settings = read_config(project).get("sync", {})
    size = settings.get("bytes", USUAL_BYTES) if isinstance(settings, dict) else None
    if type(size) is not int or not FEWEST_BYTES <= size <= MOST_BYTES:
        problem = f"`bytes` under [sync] in {CONFIG} must be a whole number from {FEWEST_BYTES} to {MOST_BYTES}."
        raise ProjectError(problem, f"Without it, the block takes at most {USUAL_BYTES}.")
    return size


def _clients(project: Project, listed: Collection[str], named: Sequence[Client]) -> list[Client]:
    """An ignored file is no sign, since other clones lack it, unless Tenure has already written there."""
    names = {client.name for client in (*(showing(listed.__contains__) or [DEFAULT]), *named)}
    for client in CLIENTS.values():
        for path in (client.hooks.path, *client.pointer_files):
            with suppress(ProjectError):
                text = read_settings(project, path) or ""
                names |= {client.name} if "tenure-hook" in text or marks(text) else set()
    return [client for client in CLIENTS.values() if client.name in names]


def _pointers(project: Project, client: Client) -> Iterator[Part]:
    def read(path: str) -> str | None:
        try:
            text = read_settings(project, path)
        except ProjectError:
            return "" if path in client.pointer_files else None  # It is named when the plan comes to it.
        # Where git cannot make links, it checks one out as a file that holds the target's name.
        is_link = text is not None and re.fullmatch(r"(?:\.{1,2}/)*AGENTS\.md", text)
        return f"@{AGENTS}" if is_link else text and without_generated(text)

    for part in client.pointers(read):
        if read(part.path) != f"@{AGENTS}":
            yield part


def _rule_folder(project: Project, rules: ScopedRules) -> str:
    def has_own_rules(folder: str) -> bool:
        return any(not name.startswith("tenure") for name in names_in(project, folder))

    return next(filter(has_own_rules, rules.folders), rules.folders[0])


def _identity(project: Project, graph: Graph, listing: Listing) -> tuple[str, list[str]]:
    """What the project says that it is, and a line for each command. Not its folder's name, which differs by clone."""
    files = [file for file in graph.files() if graph.is_source(file.path)]
    packages = Packages(project_manifests(project, listing), files)
    readme = ""
    with suppress(ProjectError, ValueError):
        path = min(filter(README.fullmatch, listing.paths))
        readme = without_generated(decoded(read_file(project, path)))
    return packages.description(opening(readme)), list(_commands(packages))


def _commands(packages: Packages) -> Iterator[str]:
    """One command for each purpose: the one at the top of the project, or else one in each package."""
    for purpose in get_args(Purpose):
        by_folder: dict[str, str] = {}
        for manifest in packages.notable:
            for command in (each for each in manifest.commands if each.purpose == purpose):
                by_folder.setdefault(manifest.folder, command.line)
        for folder in [""] if "" in by_folder else sorted(by_folder):
            typed = f"cd {shlex.quote(folder)} && " * bool(folder) + by_folder[folder]
            # A command that had to be cut or masked would not run.
            if typed == one_line(typed, _LONGEST_COMMAND) and not re.search("`|<!--|-->", typed):
                yield f"{purpose.capitalize()}: `{typed}`"


def _globs(scope: Scope, files: Collection[str], listed: Collection[str]) -> list[str]:
    """The scope as clients match it: against files, with nothing that would end a line, a list or a quotation."""
    globs = []
    for glob in scope:
        # In `app/[id]`, the brackets are part of a name.
        is_literal = any("[" in folder and folder in listed for folder in enclosing(glob))
        safe = re.sub(r"[^\w./*?@+ -]" if is_literal else r"[^\w./*?@+ \[\]!-]", "?", glob)
        is_file = glob in files or (glob not in listed and "." in glob.rpartition("/")[2][1:])
        globs += [safe] if is_file else [f"{safe}/**"] if glob in listed else [safe, f"{safe}/**"]
    return globs


def _file_name(scope: Scope) -> str:
    words = "-".join(re.findall(r"[a-z0-9]+", " ".join(scope).lower()))[:40].rstrip("-")
    return "-".join(filter(None, ["tenure", words, sha256(json.dumps(scope).encode()).hexdigest()[:6]]))
