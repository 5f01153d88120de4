"""The few lines of a passage that best show why it was found."""

import re
from collections.abc import Mapping, Sequence
from math import fsum
from textwrap import dedent

from tenure.search.words import terms
from tenure.store.search_index import Entry

_CODE_LINES = 4
_CODE_WIDTH = 160
_PROSE_WIDTH = 480
_LINE_WIDTH = 70
_GAP = "…"
_AROUND_WORDS = re.compile(rf'^\s*(?:"""|/\*+|\* )?\s*|(?:"""|\*/|{_GAP})$')


def excerpt(entry: Entry, rarity: Mapping[str, float]) -> tuple[int | None, str]:
    """The text, and the line at which it starts. A symbol's starts with the line that names it."""
    lines = entry.text.split("\n")
    places = [at for at, line in enumerate(lines) if line.strip()] or [0]
    matches = {at: rarity.keys() & terms(lines[at]).split() for at in places}
    if not entry.kind:
        shown = _best_run(places, matches, rarity, {at: len(lines[at]) for at in places}, _PROSE_WIDTH)
        text = "\n".join(_clipped(lines[at], _PROSE_WIDTH, matches[at]) for at in shown)
        return entry.line and entry.line + shown[0], dedent(text)
    first = entry.line or 1
    head = [entry.name_line - first] if entry.name_line else []
    for at in head:
        matches = {other: found - matches.get(at, set()) for other, found in matches.items()}
    body = [at for at in places if not head or at > head[0]]
    shown = head + _best_run(body, matches, rarity, dict.fromkeys(body, 1), _CODE_LINES - len(head))
    if head and entry.doc and not any(matches[at] for at in body):
        shown = head  # The documentation, which goes with it, says more than the first parameters would.
    texts = [_clipped(line, _CODE_WIDTH, rarity) for line in dedent("\n".join(lines[at] for at in shown)).split("\n")]
    if head and body and body[0] not in shown:
        texts[0] += f" {_GAP}"
    return first + shown[0], "\n".join(texts)


def best_line(text: str, name: str, rarity: Mapping[str, float]) -> str:
    """The line with most of the query, beyond what the name has. Empty if there is none."""
    wanted = rarity.keys() - terms(name).split()
    lines = (_AROUND_WORDS.sub("", line).rstrip() for line in text.split("\n"))
    worth = {line: fsum(map(rarity.__getitem__, wanted & set(terms(line).split()))) for line in lines}
    best = max(worth, key=worth.__getitem__)
    return _clipped(best, _LINE_WIDTH, wanted) if worth[best] else ""


def _best_run(
    places: Sequence[int],
    matches: Mapping[int, set[str]],
    rarity: Mapping[str, float],
    sizes: Mapping[int, int],
    room: int,
) -> list[int]:
    """The neighbouring lines that fit the room and have the most of the query. With no match, the first."""
    if sum(sizes.values()) <= room:
        return list(places)
    best: tuple[float, list[int]] = (-1, [])
    for start, at in enumerate(places):
        if start and not matches[at]:
            continue
        run, size = [at], sizes[at]
        for following in places[start + 1 :]:
            if (size := size + sizes[following]) > room:
                break
            run.append(following)
        worth = sum(rarity[term] for term in sorted(set().union(*(matches[each] for each in run))))
        if worth > best[0]:
            best = worth, run
    return best[1]


def _clipped(line: str, width: int, wanted: Mapping[str, float] | set[str]) -> str:
    """A long line is cut around its first word that matches."""
    if len(line) <= width:
        return line
    at = 0
    for word in line.split(" "):
        if any(term in wanted for term in terms(word).split()):
            break
        at += len(word) + 1
    start = 0 if at >= len(line) or at < width * 2 // 3 else line.rfind(" ", 0, at - width // 3) + 1
    return _GAP * bool(start) + line[start : start + width].rstrip() + _GAP * (start + width < len(line))
