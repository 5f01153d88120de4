"""The published form of a graph: one JSON object, compressed with gzip. docs/organisation.md specifies it.

It is a stored format. A later release may add a key, or a value at the end of a row, with a default. Anything else
takes a new version, and this one must still be read.
"""

import gzip
import zlib
from collections.abc import Iterator
from hashlib import sha256
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tenure.model.errors import InvalidInputError
from tenure.model.facts import printable
from tenure.model.manifest import Purpose

FORMAT, VERSION = "tenure-graph", 1
LARGEST_PACKED = 32_000_000
LARGEST_UNPACKED = 160_000_000
MOST_ROWS = 5_000_000
MOST_ANCESTORS = 1_000
LONGEST_KEY = 250
"""Of what a database indexes."""
MOST_NAMES = 8

Number = Annotated[int, Meta(ge=0, lt=2**31)]
Text = Annotated[str, Meta(max_length=10_000)]
Key = Annotated[str, Meta(max_length=LONGEST_KEY)]
Commit = Annotated[str, Meta(pattern=r"\A(?:[0-9a-f]{40}|[0-9a-f]{64})?\Z")]
Time = Annotated[str, Meta(pattern=r"\A(?:[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z)?\Z")]


class Row(Struct, array_like=True, frozen=True, order=True, gc=False):
    """`file` is a position in `files`; `source`, `target` and `route` are positions in `symbols`."""


class File(Row, frozen=True):
    path: Annotated[str, Meta(min_length=1, max_length=10_000)]
    language: Key
    is_test: bool
    digest: Key
    problem: Text
    size: Number = 0


class Symbol(Row, frozen=True):
    file: Number
    name: Text
    kind: Key
    line: Number
    first_line: Number
    last_line: Number
    signature: Text
    doc: Text
    fingerprint: Key

    @property
    def is_wired(self) -> bool:
        return self.kind in ("route", "table") and self.name.startswith(f"{self.kind}:")


class Edge(Row, frozen=True):
    source: Number
    target: Number
    kind: Key
    line: Number


class LooseEnd(Row, frozen=True):
    source: Number
    kind: Key
    name: Text
    detail: Text
    line: Number


class Use(Row, frozen=True):
    source: Number
    line: Number
    kind: Key
    module: Key
    names: Annotated[tuple[Key, ...], Meta(max_length=MOST_NAMES)]


class PackageUse(Row, frozen=True):
    source: Number
    line: Number
    kind: Key
    package: Text


class Request(Row, frozen=True):
    source: Number
    line: Number
    method: Key
    address: Key


class TestRequest(Row, frozen=True):
    file: Number
    route: Number


class Manifest(Struct, frozen=True):
    path: Text
    language: Key
    name: Text
    description: Text
    requires: Text
    dependencies: list[tuple[Text, Text, bool, Text, bool]]
    entry_points: list[tuple[Text, Text]]
    commands: list[tuple[Purpose, Text, Text]]


class Head(Struct, frozen=True):
    format: str
    version: int


class Document(Head, frozen=True):
    name: Text
    summary: Text
    commit: Commit
    committed_at: Time
    dirty: bool
    ancestors: Annotated[list[Commit], Meta(max_length=MOST_ANCESTORS)]
    files: list[File]
    symbols: list[Symbol]
    edges: list[Edge]
    loose_ends: list[LooseEnd] = []
    paths: list[Text] = []
    left_out: dict[Text, Text] = {}
    unread: dict[Text, Text] = {}
    unread_names: dict[Text, list[Text]] = {}
    manifests: list[Manifest] = []
    deprecated: dict[Text, Text | None] = {}
    modules: dict[Key, list[Text]] = {}
    exports: dict[Text, dict[Text, list[Text]]] = {}
    results: dict[Text, dict[Text, list[Text]]] = {}
    uses: list[Use] = []
    package_uses: list[PackageUse] = []
    requests: list[Request] = []
    test_requests: list[TestRequest] = []

    def ids(self) -> list[str]:
        paths = [file.path for file in self.files]
        return [
            each.name if each.is_wired else f"{paths[each.file]}::{each.name}" if each.name else paths[each.file]
            for each in self.symbols
        ]


def pack(document: Document) -> bytes:
    """The same graph gives the same bytes."""
    text = msgspec.json.encode(document)
    _check_size(len(text), LARGEST_UNPACKED, "unpacked")
    packed = gzip.compress(text, 6, mtime=0)
    _check_size(len(packed), LARGEST_PACKED, "packed")
    return packed


def unpack(packed: bytes) -> tuple[Document, str]:
    """A graph that is sound, and its digest, which does not depend on how it was compressed."""
    _check_size(len(packed), LARGEST_PACKED, "packed")
    try:
        inflater = zlib.decompressobj(wbits=31)
        text = inflater.decompress(packed, LARGEST_UNPACKED + 1)
        _check_size(len(text), LARGEST_UNPACKED, "unpacked")
        if not inflater.eof or inflater.unused_data:
            raise _unsound("it is cut short, or has something after its end")
        # Each of these becomes an object many times its size.
        if text.count(b"[") + text.count(b"{") > MOST_ROWS or text.count(b",") > 6 * MOST_ROWS:
            raise InvalidInputError(f"The graph has more than {MOST_ROWS:,} rows.", _SMALLER)
        _check_version(msgspec.json.decode(text, type=Head))
        if b"\\u0000" in text.replace(b"\\\\", b""):
            raise _unsound("it holds NUL")
        document = msgspec.json.decode(text, type=Document)
    except (zlib.error, msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise _unsound(printable(str(error)[:200])) from error
    if fault := next(_faults(document), ""):
        raise _unsound(fault)
    return document, sha256(text).hexdigest()


def _check_version(head: Head) -> None:
    if head.format != FORMAT or head.version < 1:
        raise _unsound(f"its `format` is not {FORMAT}")
    if head.version > VERSION:
        raise InvalidInputError(
            f"The graph is in format {head.version}, and this release reads formats up to {VERSION}.",
            "Upgrade Tenure on the server.",
        )


def _faults(document: Document) -> Iterator[str]:
    files, symbols = len(document.files), len(document.symbols)
    sources = (document.edges, document.loose_ends, document.uses, document.package_uses, document.requests)
    if any(each.file >= files for rows in (document.symbols, document.test_requests) for each in rows):
        yield "a row is in a file that is not listed"
    if (
        any(each.source >= symbols for rows in sources for each in rows)
        or any(each.target >= symbols for each in document.edges)
        or any(each.route >= symbols for each in document.test_requests)
    ):
        yield "a row names a symbol that is not listed"
    if len({file.path for file in document.files}) < files or len(set(document.ids())) < symbols:
        yield "a file or a symbol is listed twice"
    with_symbols = {each.file for each in document.symbols if not each.is_wired}
    if not with_symbols <= {each.file for each in document.symbols if not each.name}:
        yield "a file has definitions, but no symbol of its own"
    if any(each.kind == "route" and not (each.is_wired and " " in each.name) for each in document.symbols):
        yield "a route has no method and path"
    if bool(document.commit) != bool(document.committed_at):
        yield "`commit` and `committed_at` go together"


_SMALLER = "Mark generated or vendored code in .gitattributes, so that it is left out."


def _check_size(size: int, limit: int, state: str) -> None:
    if size > limit:
        raise InvalidInputError(f"The graph is larger than {limit // 1_000_000} MB, {state}.", _SMALLER)


def _unsound(cause: str) -> InvalidInputError:
    return InvalidInputError(f"That is not a published graph: {cause}.", "Make one with `tenure publish`.")
