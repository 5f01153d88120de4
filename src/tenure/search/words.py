"""Text as the keyword index sees it: stems, with `getUser` and `get_user` counted both whole and by their parts."""

import re
import threading
from functools import lru_cache

import Stemmer

from tenure.model.words import ASCII_TOKEN, HUMP, UNSPACED, token_matches, unaccented

_LONGEST_WORD = 64
_CACHED = 1 << 17
_UNSPACED = re.compile(f"[{UNSPACED}]")
_BEFORE_NUMBER = re.compile(r"(?<=[^\W\d]{3})(?=\d+$)")

_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()


def tokens(text: str) -> list[str]:
    """The words and identifiers, as they are written but for accents."""
    if text.isascii():
        return ASCII_TOKEN.findall(text)
    return [match[0] for match in token_matches(unaccented(text))]


@lru_cache(_CACHED)
def parts(token: str) -> tuple[str, ...]:
    """`("get", "user")` for `getUser`. A script that has no spaces is cut into pairs of characters."""
    if _UNSPACED.match(token):
        return tuple(token[at : at + 2] for at in range(max(len(token) - 1, 1)))
    humps = HUMP.split(token[: 4 * _LONGEST_WORD])
    return tuple(part.casefold() for hump in humps for part in _BEFORE_NUMBER.split(hump) if part)


def stem(word: str) -> str:
    with _stemming:
        stemmed: str = _stemmer.stemWord(word[:_LONGEST_WORD])
    return stemmed


def whole(token: str) -> str:
    """The one term for an identifier, in whichever style it is written. Empty if it has a single part."""
    return stem("".join(parts(token))) if len(parts(token)) > 1 and not _UNSPACED.match(token) else ""


@lru_cache(_CACHED)
def _terms_of(token: str) -> str:
    return " ".join([*map(stem, parts(token)), whole(token)])


def terms(text: str) -> str:
    """All the terms of a text, joined by spaces."""
    return " ".join(map(_terms_of, tokens(text)))


def spoken(text: str) -> list[str]:
    """A text's plain words, with its identifiers taken apart."""
    return [part for token in tokens(text) for part in parts(token)]
