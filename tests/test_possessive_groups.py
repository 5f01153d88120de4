"""Before Python 3.11.5, as on Debian 12, `(?:ab)*+` may swallow part of a failed repeat. `(?>ab)*+` never does."""

import re
from pathlib import Path

import tenure

# Escapes and classes are passed over.
PIECE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^]\\\n])*\]|(\((?:\?>)?)|(\))((?:[*+?]|\{+[\d,]+\}+)\+)?")


def unsafe_lines(source):
    opened = []
    for piece in PIECE.finditer(source):
        if piece[1]:
            opened.append(piece[1])
        elif piece[2] and (opened.pop() if opened else "(") == "(" and piece[3]:
            yield source.count("\n", 0, piece.start()) + 1


def test_a_group_that_repeats_possessively_is_atomic():
    assert [*unsafe_lines('r"(?>a[(]\\))*+"\nr"(?:a(?>b)c)++"')] == [2]
    files = Path(tenure.__file__).parent.rglob("*.py")
    assert [f"{file.name}:{line}" for file in files for line in unsafe_lines(file.read_text("utf-8"))] == []
