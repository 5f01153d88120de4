"""What a language tells learning about the code that people write in it.

All of it reads plain text, with no parser: it runs on every commit, and on runs of changed lines that are no program.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Imported(NamedTuple):
    """One name that an import binds."""

    module: str
    """The specifier, as written."""
    name: str
    """What it takes from the module. Empty for the module itself."""
    local: str
    """What the file calls it. Empty if it binds nothing."""


class Middleware(NamedTuple):
    """A statement that puts code before many routes."""

    line: int
    code: str
    """What runs."""
    prefix: str = ""
    """The start of the paths that it applies to."""
    method: str = ""
    """If it applies to one route: its method. `prefix` is then its whole path, with `{}` for each parameter."""
    is_global: bool = False
    """Otherwise it applies only to the routes that its own file adds or mounts after it."""


@dataclass(frozen=True, kw_only=True)
class Usage:
    title: str
    """The language's name in a sentence."""
    imports: Callable[[str], list[Imported]]
    """The imports in a text. One that is cut off at either end may be missed."""
    may_import: re.Pattern[str]
    """Finds a line that may be a part of an import over several lines."""
    import_statement: re.Pattern[str]
    """Matches whole imports, and so tells them from uses."""
    not_code: re.Pattern[str]
    """Matches comments and strings."""
    definition: re.Pattern[str]
    """Finds definitions at the top of a file. The last group that matched is the name."""
    raised: re.Pattern[str]
    """Finds the errors that are made and raised. Group 1 is the class, as written."""
    is_built_in_error: Callable[[str], bool]
    package: Callable[[str], str | None]
    """The package that a specifier names, if it is not the project's own. None if its form says that it is."""
    is_standard: Callable[[str], bool]
    """Whether a package comes with the language."""
    import_names: Callable[[str], Sequence[str]]
    """The packages that a dependency may give to imports, the likeliest first."""
    serves: Callable[[str], str]
    """The dependency of which this one is a plugin or the type stubs. Empty if it stands alone."""
    jobs: Mapping[str, Sequence[str]]
    """Well-known dependencies that do the same job, by topic. One may do several, and may be a part of one."""
    tool_files: Mapping[str, str]
    """The tools that no manifest declares, by the name of the file that shows their use."""
    backports: Mapping[str, str] = field(default_factory=dict)
    """The standard module that each of these dependencies stands in for."""
    built_in: re.Pattern[str] | None = None
    """Finds the uses of what needs no import, and may take a package's place."""
    middleware: Callable[[str], list[Middleware]] = lambda text: []
    """What the graph's routes do not show."""
    handler_settings: re.Pattern[str] | None = None
    """Finds the statements in a class that apply to all its handlers."""
    statement_end: re.Pattern[str] | None = None
    """If a closing semicolon is a matter of style: finds the lines that could have one. Group 1 is it, or empty."""

    def code(self, text: str) -> str:
        """The text without its imports, comments and strings. Lines keep their numbers."""
        return self.not_code.sub(_line_breaks, self.import_statement.sub(_line_breaks, text))


def _line_breaks(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")
