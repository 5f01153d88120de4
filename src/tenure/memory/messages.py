"""Tell apart two error messages that have the same wording and name different things."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tenure.model.regex import regex

_LETTER = r"[\w@<*{$./\\~-]"
_TOKEN = regex(
    rf"""(?P<quote>['"`\u2018\u201c])?(?P<word>(?:(?<!{_LETTER}){_LETTER}*)?[\w>*}}])(?P<after>['"`\u2019\u201d]?:?)"""
)
_NAMING = ("named", "found:")
_IDENTIFIER = regex(r"\w[_./\\]\w|[a-z][A-Z\d]")
# Numbers, hashes and placeholders differ from one run to the next without making it another error.
_ANYTHING = regex(r"[\d<*{$].*|(?:\D*\d){4}.*|x|xxx|foo|name")

Slot = tuple[str, ...]
"""The words around a place where a message names something."""


class Message:
    """The things that a text names, by where it names them."""

    def __init__(self, text: str) -> None:
        self._names: dict[Slot, set[str]] = defaultdict(set)
        self._words: set[str] = set()
        for line in text.splitlines():
            tokens = list(_TOKEN.finditer(line))
            words = [re.split(r"[/\\]", token["word"].casefold())[-1] for token in tokens]
            self._words.update(words)
            for at in range(1, len(tokens)):
                for slot in _slots(tokens, words, at):
                    self._names[slot].add(words[at])

    def is_other_than(self, recorded: "Message") -> bool:
        """Whether, in a place where both name something, this names what the recorded text never mentions."""
        for slot in self._names.keys() & recorded._names.keys():
            own, theirs = self._names[slot], recorded._names[slot]
            is_open = any(map(_ANYTHING.fullmatch, theirs)) or any(name[0].isdigit() for name in own)
            # `yaml.loader` is missing for the same reason as `yaml`.
            if not (is_open or own & recorded._words or _heads(own) & _heads(theirs)):
                return True
        return False

    @property
    def names_something(self) -> bool:
        return bool(self._names)


def _heads(names: set[str]) -> set[str]:
    return {name.partition(".")[0] or name for name in names}


def _slots(tokens: list[re.Match[str]], words: list[str], at: int) -> Iterator[Slot]:
    token, before = tokens[at], tokens[at - 1]
    follows_colon = before["after"].endswith(":")
    is_quoted = token["quote"] and token["after"].rstrip(":")
    if is_quoted or words[at - 1] + before["after"] in _NAMING or _IDENTIFIER.search(token["word"]):
        if words[at - 1].endswith(("error", "exception")) and follows_colon:
            yield (words[at - 1],)
        elif at > 1:
            yield words[at - 2], words[at - 1]
    if follows_colon and at + 2 < len(words):  # "ReferenceError: fetch is not defined"
        yield words[at - 1], "", words[at + 1], words[at + 2]
