"""Recognise a commit's lines in the code as HEAD has it, whatever has since been moved or reformatted."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from zlib import crc32

from tenure.graph.versions import declared_in, summary_of
from tenure.languages import language_of
from tenure.learning.source import Study
from tenure.model.folders import ANY_FOLDER
from tenure.model.graph import Symbol
from tenure.repo.files import readable

_LONGEST_LINE = 400
_UNMISTAKABLE = 40

_BESIDE_THE_PRODUCT = re.compile(
    rf"(?i){ANY_FOLDER}(?:docs?|documentation|tests?|testsuite|specs?|__tests__|e2e|fixtures?|examples?|bench(?:marks?)?"
    r"|locales?/\w+/LC_MESSAGES|\.[^/]+)/"
    r"|(?:^|/)(?:changes|changelog|history|news|authors|contributors|readme|license|notice|codeowners|version)"
    r"(?:\.txt)?$|(?:^|/)(?:\.[^/]+|appveyor\.yml|azure-pipelines\.yml|tox\.ini|play(?:ground)?\.\w+)$"
    r"|[._-](?:test|spec)\.\w+$|\.(?:mdx?|markdown|rst|adoc|rdoc|pot?|svg|csv|snap|ipynb)$"
)
_CODE = re.compile(r"(?!#(?:\s|$|[#:!])|//|/\*|\*(?:\s|/|$)|<!--|-- |\{/\*|\{#)(?=.{5})\W*\w")
_TRAILING_COMMENT = re.compile(rb" (?:(?:#|//) [^\"'`\n]*|/\*[^*\n]*\*/[ \t\r]*)$", re.MULTILINE)
_OWNER = re.compile(rb"[^(<:={\[]*")
_ONE_QUOTE = bytes.maketrans(b"'", b'"')
_NAME = re.compile(r"[^\W\d]\w{3,}")
_WORD = re.compile(r"\w{2,}")
_QUOTES = re.compile(r"\"\"\"|'''")


class Line(NamedTuple):
    """A line of code."""

    number: int
    text: str
    form: bytes
    """Without what a formatter changes."""
    above: bytes
    """The form of the line that it is indented under."""
    owner: bytes
    """How the outermost line above it starts, which is as a rule the name of a definition."""

    @property
    def keys(self) -> tuple[int, int]:
        """Hashes of the line in its place, and of the line alone. Only a long line is itself under any owner."""
        alone = crc32(self.form)
        owned = crc32(self.owner, alone ^ 1)
        return crc32(self.above, owned ^ 1), alone if len(self.form) >= _UNMISTAKABLE else owned


@lru_cache(maxsize=20_000)
def is_product(path: str) -> bool:
    """Whether a file is code or configuration, and no document, test, example or setting of CI."""
    language = language_of(path)
    return bool(path) and not _BESIDE_THE_PRODUCT.search(path) and not (language and language.is_test(path))


def forms_in(content: bytes | None) -> list[bytes]:
    """The form of every line. It is all done at once, as it takes most of the time."""
    bare = _TRAILING_COMMENT.sub(b"", (content or b"").removeprefix(b"\xef\xbb\xbf")).translate(_ONE_QUOTE, b" \t\r")
    return bare.replace(b",\n", b"\n").replace(b";\n", b"\n").rstrip(b",;").split(b"\n")


def forms_of(lines: Sequence[str]) -> list[bytes]:
    return forms_in("\n".join(lines).encode(errors="replace")) if lines else []


@lru_cache(maxsize=16)
def code_lines(content: bytes | None) -> list[Line]:
    """The lines that say something: no comment, docstring, lone bracket or stretch of data."""
    lines: list[Line] = []
    open_lines, owner = [(-1, b"")], b""
    in_text = is_doc = False
    texts = (content or b"").decode("utf-8-sig", "replace").split("\n")
    for number, (line, form) in enumerate(zip(texts, forms_in(content), strict=True), 1):
        text = line.lstrip()
        was_doc = in_text and is_doc
        if b'"""' in form:
            if not in_text:
                was_doc = is_doc = _QUOTES.match(text.lstrip("ru")) is not None
            in_text ^= len(_QUOTES.findall(text)) % 2 == 1
        if was_doc or len(text) > _LONGEST_LINE or not _CODE.match(text):
            continue
        indent = len(line) - len(text) + (text[0] in ")]}>")  # the end of a long signature starts nothing
        while open_lines[-1][0] >= indent:
            open_lines.pop()
        if len(open_lines) == 1:
            owner = _OWNER.findall(form)[0]
        lines.append(Line(number, text.rstrip(), form, open_lines[-1][1], owner))
        open_lines.append((indent, form))
    return lines


def names_in(lines: Iterable[Line]) -> set[str]:
    return set(_NAME.findall("\n".join(line.text for line in lines)))


def words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text))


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
    def forms(self) -> set[bytes]:
        return {line.form for line in self.lines}

    @cached_property
    def names(self) -> set[str]:
        return names_in(self.lines)

    def memo(self, name: str, work: Callable[[], object]) -> Any:
        """Work that depends on this file, which is not done again until a commit changes the file."""
        return self._study.history.memo(name, f"{self.path} {self._blob}", work)

    def find(self, keys: Iterable[int]) -> int | None:
        """The number of the one line that has the first of these keys to be unmistakable."""
        return next(filter(None, map(self._by_key.get, keys)), None)

    def sharing(self, words: frozenset[str], share: float) -> set[Line]:
        """All the lines that have at least this share of the words, and some that have less."""
        having = sorted((self._by_word.get(word, []) for word in words), key=len)
        return {line for lines in having[: int(len(words) * (1 - share)) + 1] for line in lines}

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
        found: dict[int, int] = {}
        for line in self.lines:
            for key in line.keys:
                found[key] = 0 if key in found else line.number
        return found

    @cached_property
    def _by_word(self) -> dict[str, list[Line]]:
        found: dict[str, list[Line]] = {}
        for line in self.lines:
            for word in _WORD.findall(line.text):
                found.setdefault(word, []).append(line)
        return found

    @cached_property
    def _symbols(self) -> list[Symbol]:
        if not language_of(self.path) or self._content is None:
            return []
        now = readable(self._study.project, self.path)
        if now is not None and now.replace(b"\r\n", b"\n") == self._content.replace(b"\r\n", b"\n"):
            return self._study.graph.symbols_in(self.path)
        declared = declared_in(summary_of(self.path, self._content))
        return [each._replace(id=f"{self.path}::{each.id}", path=self.path) for each in declared if each.id]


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
