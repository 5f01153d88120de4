"""What counts as a word, for recall and search alike."""

import re
import unicodedata
from collections.abc import Iterator

from tenure.model.regex import regex

_STOP = """a about again all also am an and any anything are aren as at be because been before being but by can
cannot could d did didn do does doesn don each ever everything for from had has hasn have haven here how i if in
instead into is isn it its just ll m may me might must my never no not now of on only or our ours over
please re s shall should so some still such t than that the their them then there these they this those to up
us ve very via was wasn we were what whats when where whether which while who whom whose why
will with would yet you your"""
STOP_WORDS = frozenset(_STOP.split())

UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # scripts that are matched by pairs of characters
_TOKEN = rf"([{UNSPACED}]+)|[^\W{UNSPACED}]+(?:\+\+|#(?!\w))?"  # slow to compile, and seldom needed
ASCII_TOKEN = regex(r"\w+(?:\+\+|#(?!\w))?", re.ASCII)
HUMP = regex(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENTS = regex("[\u0300-\u036f]")


def token_matches(text: str) -> Iterator[re.Match[str]]:
    """Each word or identifier. A run of a script that has no spaces is one match, and the only kind with a group."""
    return ASCII_TOKEN.finditer(text) if text.isascii() else re.finditer(_TOKEN, text)


def unaccented(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
