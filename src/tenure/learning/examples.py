"""Tell cheaply whether the lines that some lessons point at are still as they were."""

import json
from collections.abc import Iterable
from zlib import crc32

from tenure.model.errors import ProjectError
from tenure.model.lessons import Lesson
from tenure.repo.files import read_file
from tenure.repo.project import Project


def seal(project: Project, lessons: Iterable[Lesson]) -> str:
    refs = {item.ref for lesson in lessons for item in lesson.evidence if item.type == "file"}
    return json.dumps({ref: _checksum(project, ref) for ref in sorted(refs)})


def is_intact(project: Project, sealed: str) -> bool:
    return all(_checksum(project, ref) == checksum for ref, checksum in json.loads(sealed or "{}").items())


def _checksum(project: Project, ref: str) -> int | None:
    path, _, line = ref.rpartition(":")
    try:
        if not line.isdigit():
            return crc32(read_file(project, ref)[:0])
        return crc32(b"".join(read_file(project, path).splitlines()[int(line) - 1 : int(line)]))
    except ProjectError:
        return None
