"""Cut code at its symbols, and other text at its paragraphs, into passages that are short and hold no secret."""

import re
from collections.abc import Iterator, Sequence

from tenure.model.graph import Symbol
from tenure.model.passages import Area, Passage
from tenure.model.secrets import redact
from tenure.model.text import storable
from tenure.search import shelves
from tenure.store.search_index import Entry

# Characters.
_PROSE, _TEXT, _SYMBOL, _DATA = 900, 1_200, 3_000, 6_000
_LONGEST_LINE = 1_000
_LONGEST_TITLE = 300
_SHORT = 60
"""Lines."""

_ABOVE_A_DEFINITION = ("#", "//", "/*", "*")
_SENTENCES = re.compile(rf"(?s).{{1,{_PROSE}}}\Z|.{{{_PROSE // 2},{_PROSE}}}[.!?;]\s|.{{1,{_PROSE}}}\s|.{{{_PROSE}}}")
_WORD = re.compile(r"\w")


def cut_code(path: str, text: str, symbols: Sequence[Symbol], shelf: int) -> Iterator[Entry]:
    lines = [line[:_LONGEST_LINE].rstrip() for line in redact(text, keep_lines=True).split("\n")]
    symbols = [symbol for symbol in symbols if symbol.kind != "field" and symbol.line <= len(lines)]
    for owner, places in _owned(lines, symbols).items():
        width = _SYMBOL if owner else _DATA if shelf == shelves.DATA else _TEXT
        for run in _runs(lines, sorted(places), width):
            entry = Entry(shelf, path, _joined(lines, run), run[0] + 1, kind="file")
            if owner:
                is_named = owner.line - 1 in run
                yield entry._replace(
                    symbol=owner.id,
                    kind=owner.kind,
                    name_line=owner.line if is_named else None,
                    size=owner.last_line - owner.first_line + 1,
                    doc=redact(owner.doc) if is_named else "",
                )
            elif _WORD.search(entry.text):
                yield entry


def cut_outline(symbols: Sequence[Symbol], shelf: int) -> Iterator[Entry]:
    """For a published graph, which has each definition's signature and documentation, but no source."""
    for symbol in symbols:
        if symbol.kind != "field":
            text = " ".join(redact(symbol.signature or symbol.name).split())[:_LONGEST_LINE]
            entry = Entry(shelf, symbol.path, text, symbol.line, symbol=symbol.id, kind=symbol.kind)
            size = max(symbol.last_line - symbol.first_line + 1, 1)
            yield entry._replace(name_line=symbol.line, size=size, doc=redact(symbol.doc))


def _owned(lines: Sequence[str], symbols: Sequence[Symbol]) -> dict[Symbol | None, set[int]]:
    """Each line goes to the innermost symbol around it, with the comment above it; None has the rest. A short
    definition inside a function is part of what that function does, so its lines go to both."""
    owners: list[tuple[Symbol | None, ...]] = [(None,)] * len(lines)
    for symbol in symbols:
        start, end = symbol.first_line - 1, min(symbol.last_line, len(lines))
        outer = owners[start]
        while start and lines[start - 1].lstrip().startswith(_ABOVE_A_DEFINITION) and owners[start - 1] is outer:
            start -= 1
        is_shared = outer[0] and outer[0].kind in ("function", "method") and end - start <= _SHORT
        owners[start:end] = [(symbol, outer[0]) if is_shared else (symbol,)] * (end - start)
    owned: dict[Symbol | None, set[int]] = {None: set()} | {symbol: {symbol.line - 1} for symbol in symbols}
    for at, line in enumerate(lines):
        for owner in owners[at] if line else ():
            owned[owner].add(at)
    return owned


def cut_prose(passage: Passage, area: Area) -> Iterator[Entry]:
    lines = [line.rstrip() for line in redact(storable(passage.text), keep_lines=True).split("\n")]
    whole = Entry(
        shelves.OF_AREA[passage.area or area],
        redact(storable(passage.path)),
        "",
        passage.line,
        passage.page,
        " ".join(redact(storable(passage.title)).split())[-_LONGEST_TITLE:],
        passage.time,
        redact(storable("\n".join(passage.cited_as))),
    )
    runs = list(_runs(lines, [at for at, line in enumerate(lines) if line], _PROSE))
    if not runs and whole.title:
        yield whole._replace(text=whole.title)
    for run in runs:
        text, line = _joined(lines, run), passage.line and passage.line + run[0]
        # A paragraph may be one line of any length.
        for piece in _SENTENCES.findall(text) if len(run) == 1 else [text]:
            yield whole._replace(text=piece.rstrip(), line=line)


def _runs(lines: Sequence[str], places: Sequence[int], width: int) -> Iterator[Sequence[int]]:
    """The places, in runs that fit the width. A run ends at a gap, if there is one in its later part."""
    start = 0
    while start < len(places):
        end, gap, size = start + 1, 0, len(lines[places[start]])
        while end < len(places):
            if places[end] > places[end - 1] + 1 and size > width // 3:
                gap = end
            size += len(lines[places[end]]) + 1
            if size > width:
                end = gap or end
                break
            end += 1
        yield places[start:end]
        start = end


def _joined(lines: Sequence[str], run: Sequence[int]) -> str:
    """The lines of a run. Those between them are left blank, so that each keeps its number."""
    return "".join("\n" * (at - before) + lines[at] for before, at in zip((run[0], *run), run, strict=False))
