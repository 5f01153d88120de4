"""What a commit's subject says of one thing taking the place of another."""

import re
from collections.abc import Iterable

_REPLACES = re.compile(
    r"(?i)\b(?:replac\w+|instead|migrat\w+|switch\w*|swap\w*|in favou?r|rather than|from\b.*\bto|mov\w+\b.*\bto"
    r"|(?:update|upgrade|change|convert|port)\w*\b.*\bto|deprecat\w+|supersed\w+|(?:remov|drop)\w*\b.*\buse"
    r")\b|->|=>|→"
)
_FORWARDS = re.compile(r"(?i)\b(?:with|by|to|for|favou?r|use|using)\b|->|=>|→")
_BACKWARDS = re.compile(r"(?i)\b(?:instead|rather than|from|replac\w+|supersed\w+|over)\b")
_ADOPTS = re.compile(r"(?i)\b(?:use|using|adopt\w*)\b")
_PHRASE = r"[`'\"]?((?:(?:native|built-?in) )?(?:[\w@][\w@./:-]*)(?: [\w-]+){0,2}?)[`'\"]?(?:\(\))?"
_END = r"(?=\s*(?:$|[,;(]|\.(?:\s|$)|(?:for|to|in|and|from|as)\b))"
_SUCCESSORS = [
    re.compile(rf"(?i)\b(?:use|using)(?: the)? {_PHRASE} instead\b"),
    re.compile(rf"(?i)\b(?:replace\w*\b.* (?:with|by)|in favou?r of)(?: the)? {_PHRASE}{_END}"),
    re.compile(rf"(?i)\b(?:migrat|switch|chang\w+ from|mov\w+ from)\w*\b.*?\bto {_PHRASE}{_END}"),
]
_MEMBER = re.compile(r"\.(?!js\b)\w|'s |(?<=s)' ")
"""After a name: only a part of that thing is meant."""
_LONGEST = 300


def replaces(subject: str) -> bool:
    return bool(_REPLACES.search(subject[:_LONGEST]))


def adopts(subject: str) -> bool:
    return replaces(subject) or bool(_ADOPTS.search(subject))


def mentions(subject: str, spellings: Iterable[str]) -> bool:
    """Whether it has any of these names whole, in any case and with any separators."""
    return bool(_places(subject, spellings))


def is_one_of(phrase: str, spellings: Iterable[str]) -> bool:
    """Whether a phrase is one of these names, give or take a version."""
    bare = re.sub(r" v?\d[\d.]*$", "", phrase)
    return any(place.end() == len(bare) and not bare[: place.start()].strip("@") for place in _places(bare, spellings))


def says_replaced(subject: str, old: Iterable[str], new: Iterable[str]) -> bool:
    """Whether it says that one thing took the other's place, and not the other way round."""
    olds, news = (_places(subject, spellings) if replaces(subject) else [] for spellings in (old, new))
    return any(
        _FORWARDS.search(subject, left.end(), taken.start()) or _BACKWARDS.search(subject, taken.end(), left.start())
        for left in olds
        if not _MEMBER.match(subject, left.end())
        for taken in news
    )


def _places(subject: str, spellings: Iterable[str]) -> list[re.Match[str]]:
    text, places = subject[:_LONGEST].lower(), list[re.Match[str]]()
    for words in (re.findall(r"[^\W_]+", spelling.lower()) for spelling in spellings):
        if len("".join(words)) > 1 and words[0] in text:
            places += re.finditer(rf"(?<![\w-])_*{'[-_ ./]?'.join(words)}(?![\w-])", text)
    return places


def successor(subject: str) -> str:
    """What it says was taken up, in its own words. Empty if it does not say."""
    return next((found[1].rstrip(".") for form in _SUCCESSORS if (found := form.search(subject[:_LONGEST]))), "")
