"""Find the build files among a project's paths, and have each language read its own."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from tenure.languages import LANGUAGES, task_runners
from tenure.model.manifest import Folder, Manifest, ManifestReader

# Build files below these describe something other than the project.
_ASIDE = re.compile(
    r"(?:^|/)(?:\.[^/]+|node_modules|site-packages|vendor|third_party|tests?|__tests__|_*fixtures_*|testdata"
    r"|_?examples?|samples?|templates?)/"
)
_DEEPEST = 8


def read_manifests(paths: Iterable[str], read: Callable[[str], bytes | None]) -> list[Manifest]:
    """The manifests among `paths`, from the top of the project down.

    `read` gives None for a file that is gone, and raises ProjectError for one that it cannot read.
    """
    files = frozenset(paths)
    read_once = cache(read)
    manifests = []
    for reader in (task_runners.MANIFESTS, *(language.manifests() for language in LANGUAGES if language.manifests)):
        for path, marks in _claimed(reader, files).items():
            folder = Folder(path, files, read_once, sorted(marks))
            manifest = reader.read(folder)._replace(problems=tuple(dict.fromkeys(folder.problems)))
            if manifest.language or manifest.commands or manifest.problems:
                manifests.append(manifest)
    return sorted(manifests, key=lambda manifest: (manifest.path.count("/"), manifest.folder))


def manifest_language(path: str) -> str:
    """The language whose build file this is. Empty if it is none, or describes something other than the project."""
    return next((name for name, pattern in _patterns() if pattern.search(path) and not _ASIDE.search(path)), "")


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(each.name, _pattern(each.manifests())) for each in LANGUAGES if each.manifests]


def _pattern(reader: ManifestReader) -> re.Pattern[str]:
    return re.compile(rf"(?:^|/)({reader.marks})$")


def _claimed(reader: ManifestReader, files: frozenset[str]) -> dict[str, list[str]]:
    """Each folder that the reader knows, with the files that mark it."""
    folders: dict[str, list[str]] = {}
    for match in filter(None, map(_pattern(reader).search, files)):
        folder = match.string[: match.start()]
        if folder.count("/") < _DEEPEST and not _ASIDE.search(f"{folder}/"):
            folders.setdefault(folder, []).append(match[1])
    return folders
