"""What a project says about itself in its build files."""

import posixpath
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar

from tenure.model.errors import ProjectError

Purpose = Literal["test", "lint", "typecheck", "build"]

LARGEST_MANIFEST = 1_000_000

Parsed = TypeVar("Parsed")


class Dependency(NamedTuple):
    """A package that the project asks for."""

    name: str
    """As its registry normalises it."""
    version: str
    """The range as written. Empty if there is none, or if the package comes from an address."""
    dev: bool
    """True if only development needs it."""
    path: str
    """The file that asks for it."""
    optional: bool = False
    """True if the package works without it."""


class Command(NamedTuple):
    """A way to check or build the project. It is quoted from the repository, and Tenure never runs it."""

    purpose: Purpose
    line: str
    """To be typed in the manifest's folder."""
    runs: str = ""
    """What a script or a target stands for."""


class EntryPoint(NamedTuple):
    """A program that installing the package provides."""

    name: str
    target: str


class Manifest(NamedTuple):
    """One package: all that the build files of one language say in one folder."""

    path: str
    """The main file."""
    language: str = ""
    """Empty for a task runner such as make."""
    name: str = ""
    description: str = ""
    requires: str = ""
    """The runtime that it needs, such as `Python >=3.11`."""
    dependencies: tuple[Dependency, ...] = ()
    entry_points: tuple[EntryPoint, ...] = ()
    commands: tuple[Command, ...] = ()
    problems: tuple[str, ...] = ()
    """Why some of its files could not be read. If there are any, the rest may be incomplete."""

    @property
    def folder(self) -> str:
        """Empty at the top of the project."""
        return posixpath.dirname(self.path)


def manifest_from(fields: Sequence[Any]) -> Manifest:
    """A manifest that has been through JSON. Its `problems` may have been left out."""
    manifest = Manifest(*fields)
    return manifest._replace(
        dependencies=tuple(map(Dependency._make, manifest.dependencies)),
        entry_points=tuple(map(EntryPoint._make, manifest.entry_points)),
        commands=tuple(map(Command._make, manifest.commands)),
        problems=tuple(manifest.problems),
    )


@dataclass
class Folder:
    """A reader's view of one folder. A file that cannot be parsed counts as empty, and is noted in `problems`."""

    path: str
    project_files: Collection[str]
    read_bytes: Callable[[str], bytes | None]
    marks: list[str]
    """The files, relative to the folder, that made the reader claim it."""
    problems: list[str] = field(default_factory=list)

    def locate(self, name: str) -> str:
        """The path in the project of a file in this folder."""
        return posixpath.normpath(posixpath.join(self.path, name))

    def has(self, *names: str) -> bool:
        """Whether any of these files exists."""
        return any(self.locate(name) in self.project_files for name in names)

    def upwards(self) -> list["Folder"]:
        """This folder and those above it, nearest first. A workspace keeps its lock file at the top."""
        above = Folder(posixpath.dirname(self.path), self.project_files, self.read_bytes, [])
        return [self, *(above.upwards() if self.path else [])]

    def parse(self, name: str, parser: Callable[[str], Parsed]) -> Parsed | None:
        """The parsed file, or None. The parser raises ValueError or SyntaxError for one that it cannot read."""
        try:
            content = self.read_bytes(self.locate(name)) if self.has(name) else None
            if content is None:
                return None
            if len(content) > LARGEST_MANIFEST:
                raise ValueError(f"it is larger than {LARGEST_MANIFEST:,} bytes")
            return parser(content.decode("utf-8-sig"))
        except UnicodeDecodeError:
            cause = "it is not saved as UTF-8"
        except (RecursionError, MemoryError):
            cause = "it is nested too deeply"
        except (ValueError, SyntaxError, ProjectError) as error:
            cause = str(error).partition("\n")[0][:200]
        self.problems.append(f"{self.locate(name)} was not read: {cause}")
        return None

    def text(self, name: str) -> str:
        """The text of a file, or nothing."""
        return self.parse(name, str) or ""


def package_key(name: str) -> str:
    """What all the spellings of a package's name share."""
    return re.sub(r"[-_.]+", "-", name.lower())


def dig(data: Any, kind: type[Parsed], *keys: str) -> Parsed:
    """The value below these keys, or an empty one if the file has something of another kind there."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, kind) else kind()


def strings(items: list[Any]) -> list[str]:
    """The items that are text."""
    return [item for item in items if isinstance(item, str)]
