"""What counts as a word, for recall and search alike."""

import re
import unicodedata

_STOP = """a about again all also am an and any anything are aren as at be because been before being but by can
cannot could d did didn do does doesn don each ever everything for from had has hasn have haven here how i if in
instead into is isn it its just ll m may me might must my never no not now of on only or our ours over
please re s shall should so some still such t than that the their them then there these they this those to up
us ve very via was wasn we were what whats when where whether which while who whom whose why
will with would yet you your"""
STOP_WORDS = frozenset(_STOP.split())

UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # scripts that are matched by pairs of characters
TOKEN = re.compile(rf"([{UNSPACED}]+)|[^\W{UNSPACED}]+(?:\+\+|#(?!\w))?")
HUMP = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENTS = re.compile("[\u0300-\u036f]")


def unaccented(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
