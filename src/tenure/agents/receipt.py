"""What `uninstall` needs, beyond the files themselves, to give back the very bytes that were there.

Taking Tenure's parts out of a file nearly always does that. What it cannot tell is whether an empty list, an empty file
or an empty folder was there before. Only such differences are kept, so that no token in a settings file is copied.
"""

import json
import re
from contextlib import suppress
from difflib import SequenceMatcher
from hashlib import sha256
from itertools import accumulate
from typing import Any

from tenure.model.errors import ProjectError
from tenure.repo.edits import delete, read_exactly, write_exactly
from tenure.repo.project import Project, make_private_folder

_NAME = "setup.json"


class Receipt:
    """One working tree's. One that is missing or damaged counts as empty."""

    def __init__(self, project: Project) -> None:
        self._file = project.tree_folder / _NAME
        self._files: dict[str, Any] = {}
        self.folders: set[str] = set()
        """The folders that were made for Tenure's files."""
        with suppress(ProjectError, ValueError, LookupError, TypeError, RecursionError):
            content = json.loads(read_exactly(self._file, _NAME) or "")
            self._files, self.folders = dict(content["files"]), set(map(str, content["folders"]))

    def knows(self, path: str) -> bool:
        return path in self._files

    def note(self, path: str, original: str | None, bare: str | None) -> None:
        """Keep the way from `bare`, which is what removing Tenure's parts would leave, back to the `original`."""
        patch = [] if original is None else _patch(bare or "", original)
        self._files[path] = {"bare": _digest(bare), "original": _digest(original), "patch": patch}

    def restored(self, path: str, bare: str | None) -> str | None:
        """The original, if the user's part of the file is as it was. Otherwise `bare`."""
        with suppress(ValueError, LookupError, TypeError):
            noted, text = self._files[path], bare or ""
            if noted["bare"] == _digest(bare):
                for start, end, replacement in reversed(noted["patch"]):
                    text = text[:start] + replacement + text[end:]
                return text if noted["original"] == _digest(text) else bare
        return bare

    def save(self) -> None:
        make_private_folder(self._file.parent)
        write_exactly(self._file, json.dumps({"files": self._files, "folders": sorted(self.folders)}))

    def discard(self) -> None:
        delete(self._file, lambda folder: False)


def _digest(text: str | None) -> str | None:
    return None if text is None else sha256(text.encode(errors="replace")).hexdigest()


def _patch(text: str, wanted: str) -> list[tuple[int, int, str]]:
    if text == wanted:
        return []
    old, new = (re.findall(r"\w+|\s+|.", each) for each in (text, wanted))
    offsets = [0, *accumulate(map(len, old))]
    return [
        (offsets[start], offsets[end], "".join(new[first:last]))
        for kind, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal"
    ]
