"""The commands that run and manage a server."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from tenure.cli.commands import DeclaredCommand
from tenure.cli.terminal import Terminal
from tenure.model.errors import InvalidInputError
from tenure.operations.declare import Described, Result
from tenure.operations.parameters import build_request
from tenure.repo.project import find_project
from tenure.server import management
from tenure.server.access import COMMAND_LINE
from tenure.server.management import ACTIONS, Action, NewTokenRequest
from tenure.server.settings import LOCAL, PageSettings, Settings
from tenure.server.site import Site, open_project_site, open_site
from tenure.store.team.tokens import has_tokens

_GROUPS = {
    "base": "Create, list and delete a server's bases.",
    "token": "Create, list and revoke a server's tokens.",
    "webhook": "Create and delete the secret with which GitHub feeds a base.",
}


@dataclass(frozen=True)
class _Start(Described):
    name: str
    request: Callable[..., Any]


SERVE, UI = _Start("serve", Settings), _Start("ui", PageSettings)


def command(name: str) -> click.Command:
    if name in _GROUPS:
        below = [_Manage(action) for action in ACTIONS.values() if action.name.startswith(f"{name} ")]
        return click.Group(name, below, help=_GROUPS[name])
    if name == "serve":
        return _Serve(SERVE, [_database_option()])
    return _ShowPage(UI) if name == "ui" else _Manage(ACTIONS[name])


class _Manage(DeclaredCommand):
    def __init__(self, action: Action[Any]) -> None:
        self.action = action
        self.erases = action.name == "base delete"
        yes = click.Option(["--yes", "_yes"], is_flag=True, help="Do not ask.")
        super().__init__(action, [_database_option(), *[yes] * self.erases])

    def answer(self, ctx: click.Context, arguments: dict[str, Any], terminal: Terminal) -> Result:
        request = build_request(self.action, arguments)
        if self.erases and not ctx.params["_yes"]:
            if not terminal.can_ask:
                raise InvalidInputError("Deleting a base cannot be undone.", "Give --yes to go ahead.")
            if not terminal.confirm(f"Erase {request.base} and all that it holds?"):
                raise click.Abort
        is_for_every_base = isinstance(request, NewTokenRequest) and (request.operator or request.read_all)
        with _site(ctx, may_create=is_for_every_base or self.action.name == "base create") as site:
            result: Result = self.action.run(site, COMMAND_LINE, request)
        if site.project and self.action.name == "base create":
            terminal.warn(f"With no --database or TENURE_DATABASE, it is in this project's own: {site.database.shown}")
        return result


@dataclass(frozen=True)
class _Listening:
    url: str
    _text: str

    def render(self) -> str:
        return self._text


class _Listen(DeclaredCommand):
    def announce(self, ctx: click.Context, terminal: Terminal, url: str, *lines: str) -> None:
        self.show(ctx, _Listening(url, "\n".join(lines)), terminal)
        sys.stdout.flush()


class _Serve(_Listen):
    def answer(self, ctx: click.Context, arguments: dict[str, Any], terminal: Terminal) -> None:
        from tenure.server.guard import is_loopback
        from tenure.server.running import Replica

        settings = build_request(SERVE, arguments)
        with _site(ctx) as site:
            replica = Replica(site, settings)
            what = f"{site.project.root} as the base {LOCAL}" if site.project else site.database.shown
            lines = [f"Serving {what} at {replica.url}"]
            if not has_tokens(site.database):
                how = f"--base {LOCAL} --role write" if site.project else "--operator --database URL"
                lines.append(f"Requests need a token, and there is none yet. Run: tenure token create {how}")
            if not is_loopback(settings.host):
                lines.append("This is plain HTTP: put a proxy with TLS in front of it.")
            replica.run_as_process(lambda: self.announce(ctx, terminal, replica.url, *lines))


class _ShowPage(_Listen):
    def answer(self, ctx: click.Context, arguments: dict[str, Any], terminal: Terminal) -> None:
        import tempfile
        import threading
        import webbrowser

        from tenure.server.running import Replica

        asked = build_request(UI, arguments)
        project = find_project(ctx.find_root().params["folder"] or ".")
        # The token lasts as long as the process, and opens no other server.
        scratch = tempfile.TemporaryDirectory(prefix="tenure-ui-", ignore_cleanup_errors=True)
        with scratch as folder, open_project_site(project, Path(folder)) as site:
            made = management.create_token(site, COMMAND_LINE, NewTokenRequest(bases=[LOCAL], role="admin", name="you"))
            replica = Replica(site, Settings(port=asked.port, cache=folder, grace=1))

            def offer_link() -> None:
                link = replica.one_time_link(made.token)
                hint = "The link works once. " + "Enter gives another; " * terminal.can_ask + "Ctrl-C stops the page."
                self.announce(ctx, terminal, link, f"Open {link}", hint)
                if not asked.no_browser:
                    threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

            def offer_more() -> None:
                # In the background, reading the terminal then fails, where it would otherwise stop the process.
                if hasattr(signal, "SIGTTIN"):
                    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTIN])
                with suppress(OSError):
                    while os.read(0, 1_024):
                        offer_link()

            if terminal.can_ask:
                threading.Thread(target=offer_more, daemon=True).start()
            replica.run_as_process(offer_link, "warning")


def _database_option() -> click.Option:
    help = "sqlite:///FILE or postgresql://..., also from $TENURE_DATABASE. Without it: this project's own server."
    return click.Option(["--database", "_database"], metavar="URL", envvar="TENURE_DATABASE", help=help)


def _site(ctx: click.Context, *, may_create: bool = True) -> AbstractContextManager[Site]:
    if ctx.params["_database"] is not None:
        return open_site(ctx.params["_database"], may_create=may_create)
    return open_project_site(replace(find_project(ctx.find_root().params["folder"] or "."), is_served=True))
