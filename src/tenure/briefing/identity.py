"""What a project is and how it is checked, from its manifests and its README."""

import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from tenure.briefing.wording import one_line, some
from tenure.graph import Graph
from tenure.graph.parts import ASIDE
from tenure.languages.decoding import decoded
from tenure.model.facts import quoted
from tenure.model.graph import SourceFile
from tenure.model.manifest import Command, Manifest, Purpose
from tenure.model.nouns import counted
from tenure.repo.files import readable
from tenure.repo.project import Project

README = re.compile(r"readme(\.(md|markdown|rst|txt))?", re.IGNORECASE)

_NOTABLE_SHARE = 0.1
_COMMANDS_IN_A_LINE, _COMMANDS_IN_SHORT = 4, 2
_LONGEST_COMMAND = 160
_DEPENDENCIES_SHOWN, _DEPENDENCIES_IN_SHORT = 12, 5
_FEWEST_MEMBERS, _MEMBERS_SHOWN = 3, 7


class Packages:
    """A project's manifests, weighed by how much of its source each one covers."""

    def __init__(self, manifests: Sequence[Manifest], files: Sequence[SourceFile]) -> None:
        folders = {manifest.folder for manifest in manifests if manifest.language}
        lines: Counter[tuple[str, str]] = Counter()
        for file in (file for file in files if not file.is_test):
            folder = posixpath.dirname(file.path)
            while folder and folder not in folders:
                folder = posixpath.dirname(folder)
            lines[folder, file.language] += file.lines
            lines[folder, ""] += file.lines
        total = sum(count for (_, language), count in lines.items() if language) or 1
        self._shares = {folder: lines[folder, ""] / total for folder in folders}
        self._members = [
            each for each in manifests if each.folder and each.name and not ASIDE.search(f"{each.folder}/")
        ]
        notable = [each for each in manifests if not each.folder or self._share(each) >= _NOTABLE_SHARE]
        # A task runner has no language, so it leads its folder: it is the way that the project asks for.
        self.notable = sorted(
            notable,
            key=lambda each: (-self._share(each), each.folder, -lines[each.folder, each.language], each.language),
        )

    def _share(self, manifest: Manifest) -> float:
        return self._shares.get(manifest.folder, 0)

    def _main(self) -> list[Manifest]:
        """Those that speak for the whole project."""
        top = [each for each in self.notable if not each.folder and each.name and not _is_placeholder(each.name)]
        return top or [each for each in self.notable if each.folder and self._share(each) > 0.5 and each.name]

    def description(self, said: str) -> str:
        """What the manifests say that the project is, or else what is `said` elsewhere."""
        return one_line(next((each.description for each in self._main() if each.description), said), 240)

    def introduction(self, folder_name: str, said: str) -> list[str]:
        """The project's name, and what it says that it is."""
        name, description = next((each.name for each in self._main()), folder_name), self.description(said)
        return [f"# {one_line(name, 60)}", *([quoted(description)] if description else [])]

    def members(self) -> Iterator[str]:
        """A monorepo's packages, the largest first, under the names by which they are imported."""
        found = sorted((each for each in self._members if self._share(each)), key=lambda each: -self._share(each))
        if len(found) >= _FEWEST_MEMBERS:
            named = [
                f"{each.folder}/" + f" ({each.name})" * (each.name != posixpath.basename(each.folder)) for each in found
            ]
            yield one_line(f"Packages: {some(named, _MEMBERS_SHOWN)}", 400)

    def stack(self, importers: Mapping[str, int], *, is_short: bool = False) -> Iterator[str]:
        """The runtime and the dependencies of each notable package, those that most files import first."""
        most = _DEPENDENCIES_IN_SHORT if is_short else _DEPENDENCIES_SHOWN
        for manifest in self.notable:
            needed = [each.name for each in manifest.dependencies if not each.dev and not each.optional]
            needed.sort(key=lambda name: -importers.get(name, importers.get(name.replace("-", "_"), 0)))
            names = [one_line(name.rpartition(":")[2], 40) for name in _by_family(needed)]
            needs = "; ".join(filter(None, [one_line(manifest.requires, 40), some(names, most)]))
            if needs:
                yield f"{one_line(manifest.folder, 80)}/ needs: {needs}" if manifest.folder else f"Needs: {needs}"

    def commands(self, *, is_short: bool = False) -> Iterator[str]:
        """One line for each purpose, with commands as they are typed at the top of the project."""
        # A workspace that tests at the top already runs its members' scripts.
        covered = {
            posixpath.basename(manifest.path)
            for manifest in self.notable
            if manifest.language and not manifest.folder and any(each.purpose == "test" for each in manifest.commands)
        }
        speaking = [each for each in self.notable if not each.folder or posixpath.basename(each.path) not in covered]
        for purpose in get_args(Purpose):
            found = [(each.folder, one) for each in speaking for one in each.commands if one.purpose == purpose]
            behind = {(folder, command.runs) for folder, command in found}
            shown = [
                _typed(folder, command, is_explained=purpose == "test" if is_short else purpose != "build")
                for folder, command in found
                if (folder, command.line) not in behind and len(folder) + len(command.line) <= _LONGEST_COMMAND
            ]
            if shown:
                yield f"{purpose}: {', '.join(shown[: _COMMANDS_IN_SHORT if is_short else _COMMANDS_IN_A_LINE])}"


def _is_placeholder(name: str) -> bool:
    """A workspace's top must have a name, and is often given one that says nothing."""
    return name.rpartition("/")[2].lower() in ("root", "monorepo", "workspace")


def _by_family(names: Sequence[str]) -> list[str]:
    """Three or more packages of one scope become `@scope/*`."""
    scopes = Counter(map(posixpath.dirname, names))
    return list(
        dict.fromkeys(
            f"{scope}/*" if (scope := posixpath.dirname(name)) and scopes[scope] > 2 else name for name in names
        )
    )


def _typed(folder: str, command: Command, *, is_explained: bool) -> str:
    line = one_line(f"cd {shlex.quote(folder)} && {command.line}" if folder else command.line, 2 * _LONGEST_COMMAND)
    return f"`{line}`" + (f" ({one_line(command.runs, 48)})" if command.runs and is_explained else "")


def size(files: Sequence[SourceFile]) -> str:
    """How much source there is, in which languages, and how many tests."""
    source = [file for file in files if not file.is_test]
    suffixes = Counter(posixpath.splitext(file.path)[1] for file in source).most_common()
    mix = some([f"{count:,} {suffix}" for suffix, count in suffixes], 4)
    lines = counted(sum(file.lines for file in source), "line")
    tests = counted(len(files) - len(source), "test file")
    return f"{counted(len(source), 'source file')}{f' ({mix})' if mix else ''}, {lines}; {tests}."


def opening_of(project: Project, graph: Graph) -> str:
    """What the README says that the project is."""
    if graph.published:
        return graph.published.title[1]
    path = min(filter(README.fullmatch, graph.listing.paths), default=None)
    return opening(decoded((path and readable(project, path)) or b""))


def opening(readme: str) -> str:
    """The first paragraph of prose before the second heading, or else the title."""
    text = re.sub(r"```.*?(?:```|$)|<!--.*?(?:-->|$)", "", readme[:8000].replace("\r\n", "\n"), flags=re.DOTALL)
    text = re.sub(r"(?i)<br\s?/?>", " ", text)
    text = re.sub(r"(?m)^(\S.*)\n[=~*-]{3,}[ \t]*$|^#+ (.*)|<h\d[^<>]*>([^<]*)</h\d>", r"\n\n# \1\2\3\n\n", text)
    text = re.sub(r"!\[[^][]*\](?:\([^()]*\)|\[[^][]*\])|<a [^<>]*>(?=\s*<img)", "", text)
    text = re.sub(r"\[([^][]*)\](?:\([^()]*\)|\[[^][]*\])", r"\1", text)
    title = ""
    for paragraph in re.split(r"\n\s*\n", re.sub(r"<[^<>]*>|\*+(?=\S)|(?<=\S)\*+", "", text)):
        words = " ".join(paragraph.split()).removeprefix("> ")
        if words.startswith("# "):
            if title:
                return words[2:] if words.endswith(".") else title * (" " in title)  # a motto, set as a heading
            title = words[2:]
        elif words[:1].isalnum() and len(words) >= 20:
            return words
    return title if " " in title else ""
