"""Recognise a commit's lines in the code as HEAD has it, whatever has since been moved or reformatted."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple
from zlib import crc32

from tenure.languages import language_of, reader_of
from tenure.learning.source import Study
from tenure.model.errors import ProjectError
from tenure.model.graph import Symbol

_LONGEST_LINE = 400
_SHORTEST_CODE = 5

_BESIDE_THE_PRODUCT = re.compile(
    r"(?i)(?:^|/)(?:docs?|documentation|tests?|testsuite|specs?|__tests__|e2e|fixtures?|examples?|bench(?:marks?)?"
    r"|locales?/\w+/LC_MESSAGES|\.[^/]+)/"
    r"|(?:^|/)(?:changes|changelog|history|news|authors|contributors|readme|license|notice|codeowners|version)"
    r"(?:\.txt)?$|(?:^|/)(?:\.[^/]+|appveyor\.yml|azure-pipelines\.yml|tox\.ini|play(?:ground)?\.\w+)$"
    r"|[._-](?:test|spec)\.\w+$|\.(?:mdx?|markdown|rst|adoc|rdoc|pot?|svg|csv|snap|ipynb)$"
)
_COMMENT = re.compile(r"#(?:\s|$|[#:!])|//|/\*|\*(?:\s|/|$)|<!--|-- |\{/\*|\{#")
_TRAILING_COMMENT = re.compile(r"\s+(?:#|//)\s[^\"'`]*$")
_FORM = str.maketrans({"'": '"', " ": None, "\t": None, "\r": None, "\ufeff": None})
_WORD = re.compile(r"\w")
_NAME = re.compile(r"[^\W\d]\w{3,}")
_QUOTES = re.compile(r"\"\"\"|'''")


class Line(NamedTuple):
    """A line of code."""

    number: int
    text: str
    form: str
    """Without what a formatter changes."""
    above: str
    """The form of the line that it is indented under."""

    @property
    def keys(self) -> tuple[int, int]:
        """Hashes of the line in its place, and of the line alone."""
        alone = crc32(self.form.encode())
        return crc32(self.above.encode(), alone ^ 1), alone


@lru_cache(maxsize=20_000)
def is_product(path: str) -> bool:
    """Whether a file is code or configuration, and no document, test, example or setting of CI."""
    language = language_of(path)
    return bool(path) and not _BESIDE_THE_PRODUCT.search(path) and not (language and language.is_test(path))


def form_of(line: str) -> str:
    if "#" in line or "//" in line:
        line = _TRAILING_COMMENT.sub("", line[:_LONGEST_LINE])
    return line.translate(_FORM).rstrip(",;")[:_LONGEST_LINE]


def code_lines(content: bytes | None) -> list[Line]:
    """The lines that say something: no comment, docstring or lone bracket."""
    lines: list[Line] = []
    open_lines: list[tuple[int, str]] = []
    in_text = is_doc = False
    for number, line in enumerate((content or b"").decode(errors="replace").split("\n"), 1):
        text = line.strip()
        was_doc = in_text and is_doc
        if '"""' in text or "'''" in text:
            if not in_text:
                was_doc = is_doc = _QUOTES.match(text.lstrip("ru")) is not None
            in_text ^= len(_QUOTES.findall(text)) % 2 == 1
        if was_doc or len(text) < _SHORTEST_CODE or _COMMENT.match(text) or not _WORD.search(text):
            continue
        indent, form = len(line) - len(line.lstrip()), form_of(text)
        while open_lines and open_lines[-1][0] >= indent:
            open_lines.pop()
        lines.append(Line(number, text[:_LONGEST_LINE], form, open_lines[-1][1] if open_lines else ""))
        open_lines.append((indent, form))
    return lines


def names_in(lines: Iterable[Line]) -> set[str]:
    return set(_NAME.findall("\n".join(line.text for line in lines)))


class HeadFile:
    """The working tree plays no part, so an edit changes nothing that was learned until it is committed."""

    def __init__(self, study: Study, path: str) -> None:
        self._study, self.path = study, path
        self._blob = study.history.blob_at_head(path)
        self.exists = bool(self._blob)

    @cached_property
    def lines(self) -> list[Line]:
        return code_lines(self._content)

    @cached_property
    def forms(self) -> set[str]:
        return {line.form for line in self.lines}

    def find(self, keys: Iterable[int]) -> int | None:
        """The number of the one line that has the first of these keys to be unmistakable."""
        return next((self._by_key[key] for key in keys if key in self._by_key), None)

    def symbol_at(self, number: int) -> Symbol | None:
        """The innermost definition around a line. A field that a method assigns is part of that method."""
        around = [each for each in self._symbols if each.first_line <= number <= each.last_line]
        if any(each.kind in ("method", "property") for each in around):
            around = [each for each in around if each.kind != "field"]
        return max(around, key=lambda each: (each.first_line, -each.last_line, len(each.id)), default=None)

    @cached_property
    def _content(self) -> bytes | None:
        return self._study.history.blob(self._blob)

    @cached_property
    def _by_key(self) -> dict[int, int]:
        keyed = [(key, line.number) for line in self.lines for key in line.keys]
        counts = Counter(key for key, _ in keyed)
        return {key: number for key, number in keyed if counts[key] == 1}

    @cached_property
    def _symbols(self) -> list[Symbol]:
        from tenure.repo.files import read_file

        reader = reader_of(self.path) if language_of(self.path) else None
        if reader is None or self._content is None:
            return []
        with suppress(ProjectError):
            if read_file(self._study.project, self.path).replace(b"\r\n", b"\n") == self._content.replace(
                b"\r\n", b"\n"
            ):
                return self._study.graph.symbols_in(self.path)
        return list(self._parsed(reader[0].name, reader[1], self._content))

    def _parsed(self, language: str, dialect: str, content: bytes) -> Iterator[Symbol]:
        from tenure.graph.jobs import summarise

        with suppress(ProjectError):
            for name, kind, *rest in summarise(language, dialect, content).symbols:
                if name:
                    yield Symbol._make((f"{self.path}::{name}", kind, self.path, *rest, False))


class Head:
    """The files of HEAD, each read once."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._files: dict[str, HeadFile] = {}

    def file(self, path: str, since: str) -> HeadFile:
        """The file that was at `path` in the commit `since`."""
        return self._file(self._study.history.path_now(path, since))

    def namesake(self, gone: HeadFile) -> HeadFile:
        """The one file that has the name of a file that is gone, and so may be it written again; or else that file."""
        name = "/" + gone.path.rpartition("/")[2]
        paths = [path for path in self._study.graph.listing.paths if f"/{path}".endswith(name) and is_product(path)]
        return self._file(paths[0]) if len(paths) == 1 else gone

    def _file(self, path: str) -> HeadFile:
        if path not in self._files:
            self._files[path] = HeadFile(self._study, path)
        return self._files[path]
