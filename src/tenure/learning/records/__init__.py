"""Decision records, read from the working tree. History only sharpens their dates."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from zlib import crc32

from tenure.learning.source import ReadBlob, Source, Study
from tenure.model.errors import ProjectError
from tenure.model.history import Commit, FileChange
from tenure.model.lessons import Lesson
from tenure.repo import files

_SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc", ".MD")
_SETTINGS = (".adr-dir", ".log4brains.yml")
_FOLDER = r"(?i)(?:^|/)(?:[\w.-]*[._-])?(?:adrs?|decisions?(?:[_ -]?(?:records?|logs?))?)/"
_NAME = r"(?i)(?:^|/)(?:adr[_ -]?\d|\d{3,8}[_ -][^\d/])[^/]*$"
_NO_RECORD = (
    r"(?i)(?:^|/)(?:(?:[\w-]*[_-])?tests?|__tests__|fixtures?|testdata|examples?|samples?|templates?|node_modules)/"
    r"|(?:^|/)(?:readme|_?index|toc|summary|contributing|agents|claude|changelog|(?:[\d._-]|adr|madr|decision|record"
    r"|x{3,}|n{3,})*template[\w-]{0,20}?(?<!-engine)(?<!-engines))\.\w+$"
)


def candidates(study: Study) -> dict[str, bool]:
    """The files that may be records, each with whether it lies where records are kept."""
    paths = [path for path in study.graph.listing.paths if path.endswith(_SUFFIXES + _SETTINGS)]
    named = tuple(folder for path in paths if path.endswith(_SETTINGS) for folder in _named_folders(study, path))
    found = {}
    for path in paths:
        is_kept = path.startswith(named) or (_may_be_kept(path) and re.search(_FOLDER, path) is not None)
        if (is_kept or _is_numbered(path)) and path.endswith(_SUFFIXES) and not re.search(_NO_RECORD, path):
            found[path] = is_kept
    return found


def _may_be_kept(path: str) -> bool:
    return "adr" in (lower := path.lower()) or "decision" in lower


def _is_numbered(path: str) -> bool:
    name = path[path.rfind("/") + 1 :]
    return (name[:3].isdigit() or name[:3].lower() == "adr") and re.search(_NAME, name) is not None


def _named_folders(study: Study, settings: str) -> list[str]:
    text = (files.readable(study.project, settings) or b"").decode("utf-8-sig", "replace").replace("\\", "/")
    is_yaml = settings.endswith(".yml")
    named = re.findall(r"""adrFolder: *["']?([^"'#\r\n]+)""", text) if is_yaml else text.strip().splitlines()[:1]
    folders = (name.strip().removeprefix("./").strip("/") for name in named)
    return [f"{settings[: settings.rfind('/') + 1]}{folder}/" for folder in folders if folder]


def _stamp(study: Study) -> str:
    found = candidates(study)
    stamps = files.stamps(study.project, found)
    for path in [path for path, stamp in stamps.items() if not stamp]:
        with suppress(ProjectError):
            stamps[path] = files.blob_id(files.read_file(study.project, path))
    return f"{crc32(ascii((found, stamps)).encode())} {study.history.stamp('records')}" if found else ""


def _learn(study: Study) -> Iterable[Lesson]:
    if not (found := candidates(study)):
        return ()
    from tenure.learning.records.lessons import learn

    return learn(study, found)


def _note(commit: Commit, changes: Sequence[FileChange], read: ReadBlob) -> object:
    """Only that a record may have changed, which moves the stamp."""
    paths = (change.path for change in changes if change.path.endswith(_SUFFIXES))
    return True if any(_may_be_kept(path) or _is_numbered(path) for path in paths) else None


SOURCE = Source(_stamp, _learn, _note)
