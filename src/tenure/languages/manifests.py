"""Find the build files among a project's paths, and have each language read its own."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from tenure.languages import LANGUAGES, task_runners
from tenure.model.manifest import Folder, Manifest

# Build files below these describe something other than the project.
_ASIDE = re.compile(
    r"(?:^|/)(?:\.[^/]+|node_modules|site-packages|vendor|third_party|tests?|__tests__|_*fixtures_*|testdata"
    r"|_?examples?|samples?|templates?)/"
)
_DEEPEST = 8
_READERS = [
    ("", task_runners.BUILD_FILES, task_runners.read_manifest),
    *((each.name, each.build_files, each.read_manifest) for each in LANGUAGES if each.read_manifest),
]
_ANY = re.compile(rf"/(?:{'|'.join(marks for _, marks, _ in _READERS)})$")


def read_manifests(paths: Iterable[str], read: Callable[[str], bytes | None]) -> list[Manifest]:
    """The manifests among `paths`, from the top of the project down.

    `read` gives None for a file that is gone, and raises ProjectError for one that it cannot read.
    """
    files = frozenset(paths)
    read_once = cache(read)
    found, manifests = _build_files(files), []
    for _, build_files, read_manifest in _READERS:
        for path, marks in _claimed(build_files, found).items():
            folder = Folder(path, files, read_once, sorted(marks))
            manifest = read_manifest(folder)._replace(problems=tuple(dict.fromkeys(folder.problems)))
            if manifest.language or manifest.commands or manifest.problems:
                manifests.append(manifest)
    return sorted(manifests, key=lambda manifest: (manifest.path.count("/"), manifest.folder))


def manifest_language(path: str) -> str:
    """The language whose build file this is. Empty if it is none, or describes something other than the project."""
    if not _ANY.search(f"/{path}") or _ASIDE.search(path):
        return ""
    return next((name for name, marks, _ in _READERS if name and _pattern(marks).search(path)), "")


@cache
def _pattern(marks: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|/)({marks})$")


def _build_files(paths: Iterable[str]) -> list[str]:
    """A build file is told by its name and its folder's, and a large project has far fewer of those than paths."""
    by_ending: dict[str, list[str]] = {}
    for path in paths:
        by_ending.setdefault(path[path.rfind("/", 0, max(path.rfind("/"), 0)) + 1 :], []).append(path)
    return sorted(path for ending, same in by_ending.items() if _ANY.search(f"/{ending}") for path in same)


def _claimed(marks: str, paths: Iterable[str]) -> dict[str, list[str]]:
    """Each folder that has such build files, with those files."""
    folders: dict[str, list[str]] = {}
    for match in filter(None, map(_pattern(marks).search, paths)):
        folder = match.string[: match.start()]
        if folder.count("/") < _DEEPEST and not _ASIDE.search(f"{folder}/"):
            folders.setdefault(folder, []).append(match[1])
    return folders
