"""The kinds of thing that Tenure puts into a file. Each can add itself to a text, and take itself out again."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from tenure.agents import toml_settings
from tenure.agents.blocks import newline_of, says, with_block, without_block
from tenure.agents.json_settings import JsonSettings, Keys, Syntax
from tenure.model.errors import ProjectError
from tenure.model.generated import is_generated

SERVER = "tenure"
HOOK_SECONDS = 10

_OWN_COMMAND = re.compile(r"tenure-hook [\w-]+ [\w-]+(?: \|\| echo \{\})?")


class Part(Protocol):
    """None stands for a file that is not there. A text that needs no change comes back as it is."""

    @property
    def path(self) -> str: ...

    def added(self, saved: str | None) -> str | None: ...

    def removed(self, saved: str) -> str | None: ...


@dataclass(frozen=True)
class JsonServer:
    """The MCP server's entry in a JSON file."""

    path: str
    entry: Mapping[str, Any]
    group: str = "mcpServers"
    syntax: Syntax = "strict"

    def present(self, saved: str | None) -> Any:
        """The entry that the file has, or None."""
        return JsonSettings(self.path, saved, self.syntax).get((self.group, SERVER))

    def added(self, saved: str | None) -> str:
        return JsonSettings(self.path, saved, self.syntax).with_value((self.group, SERVER), self.entry).text

    def removed(self, saved: str) -> str | None:
        if not _starts_alike(self.present(saved), self.entry):
            return saved
        settings = JsonSettings(self.path, saved, self.syntax).without((self.group, SERVER))
        return None if settings.is_empty else settings.text


@dataclass(frozen=True)
class TomlServer:
    """The MCP server's table in a TOML file."""

    path: str
    entry: Mapping[str, Any]
    group: str

    def present(self, saved: str | None) -> Any:
        """The table that the file has, or None."""
        return toml_settings.tables(self.path, saved, self.group).get(SERVER)

    def added(self, saved: str | None) -> str:
        return toml_settings.with_table(self.path, saved, self.group, SERVER, self.entry)

    def removed(self, saved: str) -> str | None:
        if not _starts_alike(self.present(saved), self.entry):
            return saved
        return toml_settings.without_table(self.path, saved, self.group, SERVER) or None


def _starts_alike(present: Any, entry: Mapping[str, Any]) -> bool:
    """An entry that starts the server in some other way is the user's."""
    return isinstance(present, dict) and all(present.get(key) == entry[key] for key in ("command", "args"))


def hook_command(client: str, event: str) -> str:
    """Where Tenure is not installed, this still prints valid JSON and ends with status 0."""
    return f"tenure-hook {client} {event} || echo {{}}"


def command_handler(client: str, event: str) -> dict[str, Any]:
    return {"type": "command", "command": hook_command(client, event), "timeout": HOOK_SECONDS}


@dataclass(frozen=True)
class Hooks:
    """One handler for each of a client's events, after the user's own."""

    path: str
    client: str
    events: Mapping[str, str]
    """The client's name for each event, with Tenure's."""
    handler: Callable[[str, str], dict[str, Any]] = command_handler
    keys: tuple[str, ...] = ("hooks",)
    version: int | None = None
    """A file with a version lists its handlers directly. The others list groups of them."""
    syntax: Syntax = "strict"
    switches: Sequence[tuple[Sequence[str], bool]] = ()
    """The keys of each setting that can switch all hooks off, with the value that does."""

    def missing(self, saved: str | None) -> list[str]:
        """The events that do not reach Tenure."""
        settings = JsonSettings(self.path, saved, self.syntax)
        return [
            name
            for name in self.events
            if not any("tenure-hook" in command for _, command in self._commands(settings, name))
        ]

    def switched_off_by(self, saved: str | None) -> str | None:
        """The setting that keeps all hooks from running, if the file has it."""
        settings = JsonSettings(self.path, saved, self.syntax)
        return next((".".join(keys) for keys, value in self.switches if settings.get(keys) is value), None)

    def added(self, saved: str | None) -> str:
        settings = JsonSettings(self.path, saved, self.syntax)
        for name in self.missing(saved):
            handler = self.handler(self.client, self.events[name])
            if self.version:
                settings = settings.with_value(("version",), self.version)
            settings = settings.with_element((*self.keys, name), handler if self.version else {"hooks": [handler]})
        return settings.text

    def removed(self, saved: str) -> str | None:
        settings = untouched = JsonSettings(self.path, saved, self.syntax)
        for name, listed in (untouched.get(self.keys, dict) or {}).items():
            if isinstance(listed, list):
                own = [keys for keys, command in self._commands(untouched, name) if _OWN_COMMAND.fullmatch(command)]
                for keys in reversed(own):
                    settings = settings.without(keys)
        if settings is untouched:
            return saved
        if list(settings.get(())) == ["version"] and settings.without(("version",)).is_empty:
            return None
        return None if settings.is_empty else settings.text

    def _commands(self, settings: JsonSettings, name: str) -> Iterator[tuple[Keys, str]]:
        """The command of each handler of an event, with the keys of what would go if it were removed."""
        for at, listed in enumerate(settings.get((*self.keys, name), list) or []):
            inner = listed.get("hooks") if isinstance(listed, dict) else None
            handlers = inner if isinstance(inner, list) else [listed]
            for number, handler in enumerate(handlers):
                if isinstance(handler, dict):
                    below = ("hooks", number) if len(handlers) > 1 else ()
                    yield (*self.keys, name, at, *below), str(handler.get("command") or handler.get("bash"))


@dataclass(frozen=True)
class Starter:
    """A file that is written once. If the user edits it, it is theirs."""

    path: str
    text: str

    def added(self, saved: str | None) -> str:
        return self.text if saved is None else saved

    def removed(self, saved: str) -> str | None:
        return None if says(saved, [self.text]) else saved


@dataclass(frozen=True)
class Generated:
    """A file that is Tenure's from top to bottom. With no lines, it is one that is no longer wanted."""

    path: str
    lines: Sequence[str] = ()

    def added(self, saved: str | None) -> str | None:
        if not self.lines:
            return saved and self.removed(saved)
        if saved and not is_generated(saved):
            raise ProjectError(f"{self.path} was not generated by Tenure, which needs that name.", "Rename it.")
        if saved and says(saved, self.lines):
            return saved
        return "".join(line + newline_of(saved or "") for line in self.lines)

    def removed(self, saved: str) -> str | None:
        return None if is_generated(saved) else saved


@dataclass(frozen=True)
class Block:
    """The marked block in a Markdown file. With no lines, it is one that is no longer wanted."""

    path: str
    lines: Sequence[str] = ()

    def added(self, saved: str | None) -> str | None:
        return with_block(self.path, saved, self.lines) if self.lines else saved and self.removed(saved)

    def removed(self, saved: str) -> str | None:
        text = without_block(self.path, saved)
        return text if text or not saved else None
