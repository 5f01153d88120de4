"""Derive click commands from the declared operations."""

import sys
from collections.abc import Sequence
from os.path import expanduser
from pathlib import Path
from typing import Any

import click

from tenure.cli.terminal import Terminal
from tenure.model.errors import TenureError
from tenure.model.version import __version__
from tenure.operations import catalog
from tenure.operations.declare import AnyOperation, Described, Result
from tenure.operations.execute import execute
from tenure.operations.parameters import Parameter, parameters_of
from tenure.operations.results import Export, dump, printable, to_json
from tenure.operations.workspace import Workspace
from tenure.repo.project import Project, find_project

_HELP = """Persistent codebase memory for AI coding agents.

Start with `tenure brief`. Put --json after a command to get one JSON object instead of text.
"""
_LONGEST_SUMMARY = 200
SERVER_COMMANDS = ("ui", "serve", "base", "token", "webhook", "audit")


def root_command() -> click.Group:
    """The `tenure` command."""
    folder = click.Option(["-C", "folder"], metavar="DIR", help="Use the project that holds DIR.")
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 120}
    group = _Commands("", help=_HELP, params=[folder], context_settings=settings)
    group.add_command(_serve_mcp)
    return click.version_option(__version__, message="tenure %(version)s")(group)


@click.command("mcp")
@click.pass_context
def _serve_mcp(ctx: click.Context) -> None:
    """Serve the tools to an agent over MCP, on standard input and output.

    The project is the one that holds -C DIR, else $CLAUDE_PROJECT_DIR, else the current folder.
    """
    from tenure.mcp.stdio import serve

    serve(ctx.find_root().params["folder"])


class _Commands(click.Group):
    """The commands below one word, or at the top. Each is built only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        prefix = f"{self.name} " if self.name else ""
        below = [name.removeprefix(prefix).split()[0] for name in catalog.OPERATIONS if name.startswith(prefix)]
        return list(dict.fromkeys([*below, *self.commands, *(() if self.name else SERVER_COMMANDS)]))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Under headings, each with the whole of its first sentence: click would cut most of them short."""
        headings = {} if self.name else catalog.SECTIONS | {"mcp": "Serving"}
        sections: dict[str, list[tuple[str, str]]] = {}
        heading = "Commands"
        for name in self.list_commands(ctx):
            heading = headings.get(name, heading)
            if command := self.get_command(ctx, name):
                sections.setdefault(heading, []).append((name, command.get_short_help_str(_LONGEST_SUMMARY)))
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = f"{self.name} {cmd_name}".strip()
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        if name in catalog.OPERATIONS:
            return _Command(catalog.load(name))
        if name in SERVER_COMMANDS:
            from tenure.cli import serving

            return serving.command(name)
        if cmd_name in self.list_commands(ctx):
            return _Commands(name, help=catalog.GROUPS.get(name))
        if ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        from difflib import get_close_matches

        near = get_close_matches(cmd_name, self.list_commands(ctx), n=1)
        hint = f" Did you mean {near[0]!r}?" if near else ""
        raise click.UsageError(f"No such command {cmd_name!r}.{hint}", ctx)


class DeclaredCommand(click.Command):
    """A command whose arguments and help come from a request's declaration."""

    def __init__(self, declared: Described, extra: Sequence[click.Option] = ()) -> None:
        self.parameters = parameters_of(declared)
        as_json = click.Option(["--json", "_json"], is_flag=True, help="Print JSON instead of text.")
        params = [*map(_click_parameter, self.parameters), *extra, as_json]
        super().__init__(declared.name.split()[-1], params=params, help=declared.description)

    def answer(self, ctx: click.Context, arguments: dict[str, Any], terminal: Terminal) -> Result | None:
        raise NotImplementedError

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Words that are left over are most often a text that was not quoted."""
        ctx.allow_extra_args = True
        if (extra := super().parse_args(ctx, args)) and not ctx.resilient_parsing:
            problem = f"Got unexpected extra argument{'s' * (len(extra) > 1)} ({' '.join(extra)})."
            if any(each.positional for each in self.parameters):
                problem += " Put a text of several words in quotes."
            elif any(each.flag == "--task" for each in self.parameters):
                problem += f' Did you mean `--task "{" ".join(extra)}"`?'
            raise click.UsageError(problem, ctx)
        return extra

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if rows := [(metavar(each), _help(each)) for each in self.parameters if each.positional]:
            with formatter.section("Arguments"):
                formatter.write_dl(rows)
        super().format_options(ctx, formatter)

    def invoke(self, ctx: click.Context) -> int:
        arguments = {parameter.name: ctx.params[parameter.field] for parameter in self.parameters}
        with Terminal() as terminal:
            try:
                result = self.answer(ctx, arguments, terminal)
            except TenureError as error:
                error.problem, error.remedy = self._as_typed(error.problem), self._as_typed(error.remedy)
                raise
            if result is not None:
                self.show(ctx, result, terminal)
        return 1 if getattr(result, "has_errors", False) else 0

    def show(self, ctx: click.Context, result: Result, terminal: Terminal) -> None:
        _print(result, terminal, ctx.params["_json"])

    def _as_typed(self, message: str) -> str:
        """Operations name an argument as JSON does, which is not what is typed here."""
        for each in self.parameters:
            message = message.replace(f"`{each.name}`", metavar(each) if each.positional else f"`{each.flag}`")
        return message


class _Command(DeclaredCommand):
    """One operation."""

    def __init__(self, operation: AnyOperation) -> None:
        self.operation = operation
        super().__init__(operation)

    def answer(self, ctx: click.Context, arguments: dict[str, Any], terminal: Terminal) -> Result:
        folder = ctx.find_root().params["folder"] or "."
        project = find_project(folder) if self.operation.needs_project else Project(Path(expanduser(folder)).resolve())
        confirm = terminal.confirm if terminal.can_ask else None
        workspace = Workspace(project, terminal.progress, lambda text: terminal.warn(self._as_typed(text)), confirm)
        result: Result = execute(self.operation, workspace, arguments)
        return result


def _print(result: Result, terminal: Terminal, as_json: bool) -> None:
    if isinstance(result, Export):
        lines = result.lines()
    else:
        lines = iter([dump(to_json(result)) if as_json else printable(result.render()).rstrip("\n")])
    for line in filter(None, lines):
        terminal.clear()
        sys.stdout.write(f"{line}\n")


def _click_parameter(parameter: Parameter) -> click.Parameter:
    """Click only splits the words. Defaults, choices and limits are left to the checks that all surfaces share."""
    if parameter.positional:
        shown = metavar(parameter) if parameter.required else f"[{metavar(parameter)}]"
        return click.Argument(
            [parameter.field],
            type=parameter.kind,
            required=parameter.required,
            nargs=-1 if parameter.many else 1,
            metavar=shown + ("..." if parameter.many else ""),
        )
    if parameter.kind is bool:
        flag = f"{parameter.flag}/--no-{parameter.flag[2:]}" if parameter.default else parameter.flag
        return click.Option([flag, parameter.field], is_flag=True, default=parameter.default, help=parameter.help)
    optional: dict[str, Any] = {"is_flag": False, "flag_value": parameter.bare} if parameter.bare else {}
    return click.Option(
        [parameter.flag, parameter.field],
        type=parameter.kind,
        multiple=bool(parameter.many),
        metavar=f"[{metavar(parameter)}]" if parameter.bare else metavar(parameter),
        help=_help(parameter),
        **optional,
    )


def metavar(parameter: Parameter) -> str:
    """The word that stands for a parameter's value in a usage line."""
    if parameter.metavar:
        return parameter.metavar
    if parameter.kind is int:
        return "N"
    return (parameter.name if parameter.positional else parameter.flag[2:]).upper().replace("-", "_")


def _help(parameter: Parameter) -> str:
    notes = [f"one of: {', '.join(parameter.choices)}"] if parameter.choices else []
    if parameter.default and not parameter.required:
        notes.append(f"default: {', '.join(parameter.default) if parameter.many else parameter.default}")
    if parameter.many and not parameter.positional:
        notes.append("repeatable")
    return parameter.help + (f" [{'; '.join(notes)}]" if notes else "")
