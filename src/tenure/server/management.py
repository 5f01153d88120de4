"""Manage bases and tokens, and read the audit trail. Each action is both a command and a route."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from secrets import token_hex
from typing import Any, Generic, TypeVar

from tenure.model.errors import ForbiddenError, InvalidInputError
from tenure.model.secrets import redact
from tenure.model.times import clock, shifted, shown
from tenure.operations.declare import Described, Result, Role, argument, option
from tenure.server.access import Caller
from tenure.server.errors import NotFoundError
from tenure.server.site import Site
from tenure.store.team import audit, bases, tokens, webhooks
from tenure.store.team.audit import AuditEntry
from tenure.store.team.bases import BaseRow
from tenure.store.team.tokens import TokenRow

Request = TypeVar("Request")
Returned = TypeVar("Returned", bound=Result)

WEBHOOK_PATH = "/v1/bases/{base}/github"
_SHOWN_ONCE = "Keep it now: it cannot be shown again."


@dataclass(frozen=True)
class Action(Described, Generic[Returned]):
    name: str
    method: str
    path: str
    """A `{word}` in it is the request's field of that name."""
    request: Callable[..., Any]
    run: Callable[[Site, Caller, Any], Returned]
    needs: str
    """Whose token, for the reference."""


ACTIONS: dict[str, Action[Any]] = {}


def _action(
    name: str, route: str, request: Callable[..., Request], needs: str
) -> Callable[[Callable[[Site, Caller, Request], Returned]], Callable[[Site, Caller, Request], Returned]]:
    def declare(run: Callable[[Site, Caller, Request], Returned]) -> Callable[[Site, Caller, Request], Returned]:
        method, path = route.split()
        ACTIONS[name] = Action(name, method, path, request, run, needs)
        return run

    return declare


@dataclass(frozen=True)
class BaseInfo:
    name: str
    title: str
    """Its name or, for `local`, that of the project's folder."""
    role: Role
    """The caller's."""
    has_tree: bool
    created_at: str


@dataclass(frozen=True)
class TokenInfo:
    id: str
    name: str
    bases: dict[str, str]
    """Its role in each base."""
    read_all: bool
    operator: bool
    created_at: str
    expires_at: str | None
    revoked_at: str | None
    used_at: str | None
    """When it was last used, to within a minute."""

    def line(self) -> str:
        grants = [f"{role} in {base}" for base, role in self.bases.items()]
        grants += ["operator"] if self.operator else ["read in every base"] if self.read_all else []
        times = {"revoked": self.revoked_at, "expires": self.expires_at, "last used": self.used_at}
        notes = [", ".join(grants), *(f"{what} {time}" for what, time in times.items() if time)]
        return " ".join(filter(None, [self.id, self.name and f'"{self.name}"', "; ".join(filter(None, notes))]))


@dataclass(frozen=True)
class NewBaseRequest:
    """Create an isolated base, with an admin token for it."""

    name: str = argument("Up to 63 small letters, digits, dots, hyphens and underscores.")


@dataclass(frozen=True)
class NewBase:
    name: str
    token: str
    token_id: str

    def render(self) -> str:
        return f"Created the base {self.name}, with the admin token {self.token_id}. {_SHOWN_ONCE}\n{self.token}"


@_action("base create", "POST /v1/bases", NewBaseRequest, "operator")
def create_base(site: Site, caller: Caller, request: NewBaseRequest) -> NewBase:
    _need_operator(caller, "create a base")
    with site.database.transaction():
        base = bases.create_base(site.database, request.name)
        token, secret = tokens.create_token(
            site.database, f"{base.name} admin", {base.id: "admin"}, expires=caller.token.expires_at
        )
        audit.record(site.database, caller.actor, base, "base create", token.id)
    return NewBase(base.name, secret, token.id)


@dataclass(frozen=True)
class BasesRequest:
    """List the bases. Over HTTP, only those that the token opens."""


@dataclass(frozen=True)
class BaseList:
    bases: list[BaseInfo]

    def render(self) -> str:
        return "\n".join(f"{base.name} (created {base.created_at})" for base in self.bases) or "No bases."


@_action("base list", "GET /v1/bases", BasesRequest, "any")
def list_bases(site: Site, caller: Caller, request: BasesRequest) -> BaseList:
    return BaseList([_base_info(site, *opened) for opened in tokens.bases_of(site.database, caller.token)])


@dataclass(frozen=True)
class DeleteBaseRequest:
    """Erase a base with all that it holds, and revoke the tokens that open no other. It cannot be undone."""

    base: str = argument("Its name.", metavar="NAME")


@dataclass(frozen=True)
class DeletedBase:
    name: str

    def render(self) -> str:
        return f"Deleted the base {self.name}."


@_action("base delete", "DELETE /v1/bases/{base}", DeleteBaseRequest, "operator")
def delete_base(site: Site, caller: Caller, request: DeleteBaseRequest) -> DeletedBase:
    _need_operator(caller, "delete a base")
    with site.database.transaction():
        base = _administered(site, caller, [request.base])[request.base]
        if site.tree_of(base):
            raise InvalidInputError(f"{base.name} is the project itself, and cannot be deleted.")
        bases.delete_base(site.database, base.id)
        tokens.revoke_those_of_no_base(site.database)
        audit.record(site.database, caller.actor, base, "base delete")
    site.database.scrub()
    return DeletedBase(base.name)


@dataclass(frozen=True)
class NewTokenRequest:
    """Create a token. It is shown once, and only its hash is kept.

    `read` may ask; `write` may also record and ingest; `admin` may also erase, restore, and manage the base's tokens.
    """

    bases: Sequence[str] = option("A base that it opens.", (), flag="--base", metavar="NAME")
    role: Role = option("What it may do in those bases.", "read")
    also_read: Sequence[str] = option("A base that it may only read.", (), metavar="NAME")
    read_all: bool = option("It may also read every base, present or to come.", False)
    operator: bool = option("It is admin of every base, and may create and delete bases.", False)
    name: str = option("Who or what it is for, as the audit trail will say.", "", longest=100)
    days: int | None = option("It expires after this many days.", minimum=1, maximum=36_500)


@dataclass(frozen=True)
class NewToken(TokenInfo):
    token: str

    def render(self) -> str:
        return f"Created the token {self.line()}. {_SHOWN_ONCE}\n{self.token}"


@_action("token create", "POST /v1/tokens", NewTokenRequest, "admin")
def create_token(site: Site, caller: Caller, request: NewTokenRequest) -> NewToken:
    everywhere = "admin" if request.operator else "read" if request.read_all else None
    roles = dict.fromkeys(request.also_read, "read") | dict.fromkeys(request.bases, request.role)
    if everywhere:
        _need_operator(caller, "create a token for every base")
    elif not roles:
        raise InvalidInputError("A token needs a base.", "Give `bases`, `read_all` or `operator`.")
    if request.operator and roles:
        raise InvalidInputError("An operator's token opens every base.", "Leave out `operator`, or the bases.")
    if request.role != "read" and not request.bases and not (request.operator and request.role == "admin"):
        raise InvalidInputError("`role` applies to the bases that are named.", "Give `bases`, or leave it out.")
    if not request.name.isprintable():
        raise InvalidInputError("`name` must be one line of plain text.")
    # A token must not outlive the one that made it.
    ends = filter(None, [caller.token.expires_at, shifted(clock(), days=request.days) if request.days else None])
    with site.database.transaction():
        named = _administered(site, caller, list(roles))
        grants = {bases.lock_base(site.database, base.id).id: roles[name] for name, base in sorted(named.items())}
        name = redact(request.name.strip())
        token, secret = tokens.create_token(site.database, name, grants, everywhere, min(ends, default=None))
        _record_in_each(site, caller, roles, "token create", token)
    return NewToken(**vars(_token_info(token, roles)), token=secret)


@dataclass(frozen=True)
class TokensRequest:
    """List the tokens, without their secrets. Over HTTP, an admin sees those of its own bases."""

    base: str | None = option("Only those that name this base.", metavar="NAME")
    revoked: bool = option("Include those that were revoked.", False)


@dataclass(frozen=True)
class TokenList:
    tokens: list[TokenInfo]

    def render(self) -> str:
        return "\n".join(token.line() for token in self.tokens) or "No tokens."


@_action("token list", "GET /v1/tokens", TokensRequest, "admin")
def list_tokens(site: Site, caller: Caller, request: TokensRequest) -> TokenList:
    within = _administered(site, caller, None if request.base is None else [request.base])
    sees_all = caller.is_operator and request.base is None
    return TokenList(
        [
            _token_info(token, {base: role for base, role in roles.items() if caller.is_operator or base in within})
            for token, roles in tokens.all_tokens(site.database)
            if (request.revoked or not token.revoked_at) and (sees_all or roles.keys() & within.keys())
        ]
    )


@dataclass(frozen=True)
class RevokeRequest:
    """Revoke a token, at once and on every replica. Over HTTP, a token may also revoke itself."""

    id: str = argument("The token's id, as `token list` shows it.")


@dataclass(frozen=True)
class RevokedToken(TokenInfo):
    def render(self) -> str:
        return f"Revoked the token {self.id}."


@_action("token revoke", "DELETE /v1/tokens/{id}", RevokeRequest, "admin")
def revoke_token(site: Site, caller: Caller, request: RevokeRequest) -> RevokedToken:
    is_itself = request.id == caller.token.id
    within = {} if is_itself else _administered(site, caller, None)
    for token, roles in tokens.all_tokens(site.database, request.id):
        if not (is_itself or caller.is_operator):
            if not roles.keys() & within.keys():
                break
            if token.everywhere or roles.keys() - within.keys():
                raise ForbiddenError("That token opens other bases too.", "Ask an operator to revoke it.")
        with site.database.transaction():
            tokens.revoke(site.database, token.id)
            if not token.revoked_at:
                _record_in_each(site, caller, roles, "token revoke", token)
        return RevokedToken(**vars(_token_info(*tokens.all_tokens(site.database, token.id)[0])))
    raise NotFoundError("There is no token with that id.", "List the tokens to see their ids.")


@dataclass(frozen=True)
class NewWebhookRequest:
    """Let GitHub send a base its merged pull requests, with their reviews. Run it again to change the secret."""

    base: str = argument("The base's name.", metavar="NAME")
    secret: str | None = option("The secret, if not a random one. At least 20 characters.", longest=200)


@dataclass(frozen=True)
class NewWebhook:
    base: str
    path: str
    """Below the server's address."""
    secret: str

    def render(self) -> str:
        return f"Point GitHub's webhook at {self.path} on this server, with this secret. {_SHOWN_ONCE}\n{self.secret}"


@_action("webhook create", "POST /v1/webhooks", NewWebhookRequest, "admin")
def create_webhook(site: Site, caller: Caller, request: NewWebhookRequest) -> NewWebhook:
    base = _administered(site, caller, [request.base])[request.base]
    secret = token_hex(32) if request.secret is None else request.secret
    if site.tree_of(base):
        raise InvalidInputError(f"{base.name} is a working tree, and has no webhook.", "Run `tenure ingest github`.")
    if len(secret) < 20 or not secret.isprintable() or secret != secret.strip():
        raise InvalidInputError("`secret` must be one line of at least 20 characters, with no space at either end.")
    with site.database.transaction():
        webhooks.set_secret(site.database, bases.lock_base(site.database, base.id).id, secret)
        audit.record(site.database, caller.actor, base, "webhook create")
    return NewWebhook(base.name, WEBHOOK_PATH.format(base=base.name), secret)


@dataclass(frozen=True)
class DeleteWebhookRequest:
    """Refuse GitHub's deliveries to a base from now on. What it has ingested stays."""

    base: str = argument("The base's name.", metavar="NAME")


@dataclass(frozen=True)
class DeletedWebhook:
    base: str

    def render(self) -> str:
        return f"Deleted the webhook of {self.base}."


@_action("webhook delete", "DELETE /v1/webhooks/{base}", DeleteWebhookRequest, "admin")
def delete_webhook(site: Site, caller: Caller, request: DeleteWebhookRequest) -> DeletedWebhook:
    base = _administered(site, caller, [request.base])[request.base]
    with site.database.transaction():
        if not webhooks.delete_secret(site.database, base.id):
            raise NotFoundError(f"{base.name} has no webhook.")
        audit.record(site.database, caller.actor, base, "webhook delete")
    return DeletedWebhook(base.name)


@dataclass(frozen=True)
class AuditRequest:
    """Show who wrote, exported or managed what, and who was refused, newest first."""

    base: str | None = option("Only in this base.", metavar="NAME")
    token: str | None = option("Only by this token.", metavar="ID")
    before: int | None = option("Only entries before the one with this id.", metavar="ID", maximum=2**53)
    limit: int = option("Most entries.", 100, minimum=1, maximum=10_000)


@dataclass(frozen=True)
class AuditTrail:
    entries: list[AuditEntry]
    has_more: bool

    def render(self) -> str:
        lines = [_entry_line(entry) for entry in self.entries] or ["Nothing recorded."]
        return "\n".join(lines + ["There are older entries: give --before ID, or raise --limit."] * self.has_more)


@_action("audit", "GET /v1/audit", AuditRequest, "admin")
def read_audit(site: Site, caller: Caller, request: AuditRequest) -> AuditTrail:
    named = None if request.base is None else [request.base]
    ids = None if caller.is_operator else [base.id for base in _administered(site, caller, named).values()]
    found = audit.entries(
        site.database, request.limit + 1, base=request.base, base_ids=ids, token=request.token, before=request.before
    )
    entries = [each._replace(recorded_at=shown(each.recorded_at)) for each in found[: request.limit]]
    return AuditTrail(entries, len(found) > request.limit)


@dataclass(frozen=True)
class IdentityRequest:
    """Say whose token this is, and which bases it opens."""


@dataclass(frozen=True)
class Identity(BaseList):
    id: str
    name: str
    operator: bool
    expires_at: str | None


@_action("whoami", "GET /v1/whoami", IdentityRequest, "any")
def identify(site: Site, caller: Caller, request: IdentityRequest) -> Identity:
    token = _token_info(caller.token, {})
    return Identity(
        list_bases(site, caller, BasesRequest()).bases, token.id, token.name, token.operator, token.expires_at
    )


def _need_operator(caller: Caller, to: str) -> None:
    if not caller.is_operator:
        raise ForbiddenError(f"Only an operator may {to}.", "Use a token made by `tenure token create --operator`.")


def _administered(site: Site, caller: Caller, names: list[str] | None) -> dict[str, BaseRow]:
    """The named bases, all of which the caller must be admin of; or, for None, all that it is admin of."""
    own = {base.name: base for base, role in tokens.bases_of(site.database, caller.token) if role == "admin"}
    missing = [name for name in names or () if name not in own]
    if caller.is_operator and missing:
        raise NotFoundError(f"There is no base called {missing[0][:80]!r}.", "List the bases, or create it first.")
    if not caller.is_operator and (missing or not own):
        raise ForbiddenError("This needs the role admin in each base that it concerns.", "Use another token.")
    return own if names is None else {name: own[name] for name in names}


def _record_in_each(site: Site, caller: Caller, names: Iterable[str], action: str, token: TokenRow) -> None:
    """So that the admins of each of a token's bases see it."""
    for base in [bases.find_base(site.database, name) for name in names] or [None]:
        audit.record(site.database, caller.actor, base, action, token.id)


def _base_info(site: Site, base: BaseRow, role: Any) -> BaseInfo:
    tree = site.tree_of(base)
    return BaseInfo(base.name, tree.root.name if tree else base.name, role, bool(tree), base.created_at)


def _token_info(token: TokenRow, roles: dict[str, str]) -> TokenInfo:
    expires, revoked, used = (time and shown(time) for time in (token.expires_at, token.revoked_at, token.used_at))
    is_operator = token.everywhere == "admin"
    return TokenInfo(
        token.id,
        token.name,
        roles,
        bool(token.everywhere),
        is_operator,
        shown(token.created_at),
        expires,
        revoked,
        used,
    )


def _entry_line(entry: AuditEntry) -> str:
    who = " ".join(filter(None, [entry.token_id, entry.token_name and f'"{entry.token_name}"', entry.address]))
    what = " ".join(filter(None, [entry.action, entry.subject, entry.base and f"in {entry.base}"]))
    return f"{entry.id} {entry.recorded_at} {'REFUSED ' * (entry.outcome == 'refused')}{what}, by {who}"
