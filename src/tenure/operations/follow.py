"""Follow bases on servers, list them, exchange with them, and stop."""

from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tenure.model.errors import InvalidInputError
from tenure.model.facts import quoted
from tenure.model.nouns import counted
from tenure.operations.declare import argument, operation, option
from tenure.operations.workspace import Workspace

if TYPE_CHECKING:
    from tenure.following.exchange import Exchanged
    from tenure.model.addresses import Address
    from tenure.repo.follows import Follow
    from tenure.store.followed_log import Unsent

_MOST_SHOWN = 20


@dataclass(frozen=True)
class FollowRequest:
    """Follow a base on a server, so that its facts count in this project too.

    The token is asked for, and kept in your own folder for that address alone. With no address, it follows the bases
    that [following] in .tenure/config.toml suggests. Run it again with `--token` to replace a token.
    """

    url: str | None = argument("Such as https://tenure.example.com/v1/bases/acme.", None, metavar="URL")
    token: str | None = option("The base's token, or - to read it from standard input.", metavar="TOKEN")
    name: str | None = option("What to call it here, if not by its own name.", metavar="NAME")
    allow_http: bool = option("Send the token over plain http to another machine.", False)


@dataclass(frozen=True)
class FollowingRequest:
    """List the followed bases: how fresh each copy is, and the writes that its server does not have.

    It asks no server.
    """


@dataclass(frozen=True)
class ExchangeRequest:
    """Send the waiting writes to the followed bases, and fetch what is new, now.

    Reads do this by themselves when a copy is a minute old. The exit status is 1 if a base could not be reached, or
    has refused a write.
    """

    name: str | None = argument("Only this base.", None)
    retry: bool = option("Send the refused writes again.", False)
    discard: bool = option("Delete the refused writes.", False)


@dataclass(frozen=True)
class UnfollowRequest:
    """Stop following a base. Its copy and its token are deleted, unless another of your projects follows it."""

    name: str = argument("The base's name or address.")
    discard: bool = option("Even if that loses writes which the server does not have.", False)


@dataclass(frozen=True)
class UnsentWrite:
    id: str
    type: str
    recorded_at: str
    text: str | None
    fact: str | None
    """The fact that it revises."""
    reason: str | None
    """Why it was refused."""

    def line(self) -> str:
        what = quoted(self.text, 120) if self.text else self.fact or ""
        return f"{self.type} {what} [{self.id}, {self.recorded_at[:10]}] {self.reason or ''}".rstrip()


@dataclass(frozen=True)
class FollowedStatus:
    name: str
    url: str
    facts: int
    """In force."""
    fetched_at: str | None
    """When the copy was last known to be whole."""
    problem: str | None
    """Why the last exchange failed."""
    waiting: list[UnsentWrite]
    refused: list[UnsentWrite]
    sent: int
    received: int
    """The events that this command moved."""
    _age: str

    def lines(self) -> list[str]:
        moved = f"; sent {self.sent:,}, received {self.received:,}" if self.sent or self.received else ""
        lines = [f"{self.name} ({self.url}): {counted(self.facts, 'fact')} in force, {self._age}{moved}."]
        lines += [f"  The last exchange failed. {self.problem}"] if self.problem else []
        remedy = (
            f"Refused. Give a better token with `tenure follow {self.name} --token -`,"
            f" or run `tenure exchange {self.name}` with --retry or --discard"
        )
        for heading, writes in (("Waiting to be sent", self.waiting), (remedy, self.refused)):
            lines += [f"  {heading}:", *(f"  - {each.line()}" for each in writes[:_MOST_SHOWN])] if writes else []
            lines += [f"  - and {len(writes) - _MOST_SHOWN:,} more"] if len(writes) > _MOST_SHOWN else []
        return lines


@dataclass(frozen=True)
class FollowingResult:
    bases: list[FollowedStatus]
    suggested: list[str] = field(default_factory=list)
    """The addresses that the repository suggests, and that are not followed."""
    _is_exchange: bool = False

    @property
    def has_errors(self) -> bool:
        return self._is_exchange and any(base.problem or base.refused for base in self.bases)

    def render(self) -> str:
        lines = [line for base in self.bases for line in base.lines()]
        if self.suggested:
            lines += ["The repository suggests these. If you trust them, run `tenure follow`:"]
            lines += [f"- {url}" for url in self.suggested]
        return "\n".join(lines or ["This project follows no base. Follow one with `tenure follow URL`."])


@dataclass(frozen=True)
class UnfollowResult:
    name: str
    url: str
    deleted: bool
    """Whether the copy and the token were deleted."""

    def render(self) -> str:
        rest = "Its copy and token are deleted." if self.deleted else "Its copy and token stay for another project."
        return f"No longer following {self.name}. {rest}"


@operation("follow", FollowRequest, effect="writes")
def follow(workspace: Workspace, request: FollowRequest) -> FollowingResult:
    from tenure.model.addresses import parse_address
    from tenure.repo.follows import find_follow

    if request.url:
        is_name = "/" not in request.url and ":" not in request.url
        address = find_follow(workspace.project, request.url).address if is_name else parse_address(request.url)
        return FollowingResult([_follow(workspace, address, request)])
    if request.token or request.name or request.allow_http:
        raise InvalidInputError("That needs the address of a base.", "A repository cannot say where a token goes.")
    if not (addresses := _unaccepted(workspace)):
        raise InvalidInputError("The repository suggests no base that is not followed.", "Give `url`.")
    return FollowingResult([_follow(workspace, address, request) for address in addresses])


def _follow(workspace: Workspace, address: "Address", request: FollowRequest) -> FollowedStatus:
    from tenure.following import choices
    from tenure.repo import access as tokens
    from tenure.repo.follows import Follow, checked_name, chosen_follows

    project = workspace.project
    known = next((each.name for each in chosen_follows(project.clone_folder) if each.address == address), None)
    followed = Follow(checked_name(request.name or known or address.base), address)
    choices.with_follow(project, followed)  # Whatever is wrong with the name comes before the question.
    access = None if request.token else tokens.find_access(address)
    # The environment's token would do for any base on its server, but only the user may choose another.
    if access and not request.url and address != tokens.address_in_environment():
        access = tokens.kept_access(address)
    is_new = access is None or (request.allow_http and not access.allow_http)
    token = access.token if access else _asked_for(workspace, address, request.token)
    allow_http = request.allow_http or (access.allow_http if access else tokens.allows_http(address))
    access = tokens.Access(address, token, allow_http)
    done = choices.start(project, followed, access, workspace.warn, workspace.progress, is_new=is_new)
    return _status(workspace, followed, done)


def _asked_for(workspace: Workspace, address: "Address", given: str | None) -> str:
    from tenure.repo.access import tidy_token, typed_token

    if given and given != "-":
        return tidy_token(given, "`token`")
    if not given and not workspace.confirm:
        raise InvalidInputError(
            f"There is no token for {address.url}.",
            f"If you trust that address, pipe its token into `tenure follow {address.url} --token -`."
            " TENURE_TOKEN is used only for the server in TENURE_URL.",
        )
    return typed_token(f"Token to send to {address.url}: " if workspace.confirm else None)


def _unaccepted(workspace: Workspace) -> list["Address"]:
    from tenure.repo.follows import unaccepted

    return unaccepted(workspace.project)


@operation("following", FollowingRequest)
def following(workspace: Workspace, request: FollowingRequest) -> FollowingResult:
    from tenure.repo.follows import follows

    bases = [_status(workspace, each) for each in follows(workspace.project)]
    return FollowingResult(bases, [each.url for each in _unaccepted(workspace)])


@operation("exchange", ExchangeRequest, effect="writes")
def exchange(workspace: Workspace, request: ExchangeRequest) -> FollowingResult:
    from tenure.following import exchange as exchanging
    from tenure.following.client import PATIENCE
    from tenure.memory.followed import FollowedBase
    from tenure.repo.follows import find_follow, follows

    if request.retry and request.discard:
        raise InvalidInputError("Refused writes are either sent again or deleted.", "Give `retry` or `discard`.")
    project, bases = workspace.project, []
    for each in [find_follow(project, request.name)] if request.name else follows(project):
        with closing(FollowedBase(each, workspace.warn, workspace.progress)) as base:
            refused = [write.id for write in base.copy.refused()]
            if refused and request.retry:
                base.copy.release()
            if refused and request.discard:
                base.copy.discard(refused)
                workspace.warn(f"Deleted {counted(len(refused), 'write')} that {each.name} had refused.")
            done = exchanging.exchange(base, project, PATIENCE)
        bases.append(_status(workspace, each, done))
    return FollowingResult(bases, _is_exchange=True)


@operation("unfollow", UnfollowRequest, effect="writes")
def unfollow(workspace: Workspace, request: UnfollowRequest) -> UnfollowResult:
    from tenure.following.choices import stop
    from tenure.repo.follows import find_follow

    followed = find_follow(workspace.project, request.name)
    deleted = stop(workspace.project, followed, workspace.warn, discard=request.discard)
    return UnfollowResult(followed.name, followed.address.url, deleted)


def _status(workspace: Workspace, followed: "Follow", done: "Exchanged | None" = None) -> FollowedStatus:
    from datetime import UTC, datetime

    from tenure.memory.followed import FollowedBase
    from tenure.memory.standing import ago, standing_of
    from tenure.model.times import instant

    with closing(FollowedBase(followed, workspace.warn, workspace.progress)) as base:
        base.catch_up()
        standing, facts = standing_of(followed, base.copy), base.view.count("counted", base.now())
    return FollowedStatus(
        followed.name,
        followed.address.url,
        facts,
        instant(datetime.fromtimestamp(standing.feed.fetched_at, UTC)) if standing.is_whole else None,
        standing.feed.problem or None,
        list(map(_described, standing.waiting)),
        list(map(_described, standing.refused)),
        done.sent if done else 0,
        done.received if done else 0,
        f"fetched {ago(standing.age)}" if standing.is_whole else "not yet fetched whole",
    )


def _described(unsent: "Unsent") -> UnsentWrite:
    from tenure.memory import codec

    event = codec.from_log(unsent.body)
    return UnsentWrite(event.id, event.type, event.recorded_at, event.text, event.fact, unsent.refusal)
