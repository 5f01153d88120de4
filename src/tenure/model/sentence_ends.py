"""Where a sentence ends. Hooks use this, so it imports next to nothing."""

import re
from collections.abc import Iterator

_CLOSERS = r"""[)"'*_]*+"""
_STOP = (
    r"(?=[.!?])(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bcf)(?<![.!?])"
    r"""(?<!\()(?<![\s(]["'])"""  # The mark itself may be what is quoted.
    # After "etc" or a space, and after a row of dots, only a capital shows that the sentence has ended.
    rf"(?:(?<!\betc)(?<!\s)(?:\.|[!?]++){_CLOSERS}(?=\s|$)|[.!?]++{_CLOSERS}(?=\s+[A-Z]))"
)
CLAUSE = r";(?=\s)"


def sentence_spans(text: str, *, when: str = "", also: str = "") -> Iterator[tuple[int, int]]:
    """The start and end of each, without the space around it.

    `when` is a look-around that must hold just after a stop. `also` is a pattern for what else ends a sentence.
    """
    start = 0
    for end in [*(stop.end() for stop in re.finditer(f"{_STOP}{when}|{also or '(?!)'}", text)), len(text)]:
        if rest := text[start:end].lstrip():
            yield end - len(rest), end - len(rest) + len(rest.rstrip())
        start = end


def split_sentences(text: str, *, when: str = "", also: str = "") -> list[str]:
    """A text with no words is one empty sentence."""
    return [text[start:end] for start, end in sentence_spans(text, when=when, also=also)] or [""]
