"""A question as search reads it. Its punctuation only parts words: none of it is syntax."""

import re

from tenure.model.secrets import redact
from tenure.model.words import STOP_WORDS
from tenure.search.words import parts, stem, tokens, whole

_MOST_TERMS = 48
_MOST_NAMES = 4
_LONGEST = 4_000

# Every question opens so, and the model would look for passages that do too.
_OPENING = re.compile(r"(?i)^(?:how|where|what|which|when)(?: (?:do|does|is|are|can|should))?(?: (?:i|we|you))? ")
_FOR_REASONS = re.compile(
    r"(?i)\b(?:why|reasons?|rationale|decid\w+|decisions?|chose|policy|did|was|were|who|discuss\w*|agreed?)\b"
)
_FOR_CODE = re.compile(
    r"(?i)\b(?:where|implement\w*|defin(?:ed|es|ition)|(?:which|what) (?:function|method|class|file|module|code))\b"
)
_FOR_TESTS = re.compile(r"(?i)\b(?:tested|tests? (?:for|that|of|cases?|cover\w*)|(?:we|which|what) tests?)\b|\btest_")
_DOTTED = re.compile(r"(?>\w++(?:\.|::|#))*+\w++")


class Query:
    def __init__(self, text: str) -> None:
        self.text = " ".join(redact(text[:_LONGEST]).split())
        self.for_model = _OPENING.sub("", self.text).rstrip("?") or self.text
        dotted = _DOTTED.findall(self.text)
        self.is_name = len(dotted) == 1
        names = [re.sub("::|#", ".", name) for name in dotted if self.is_name or self._looks_like_code(name)]
        found = tokens(self.text)
        in_names = {part for name in names for token in tokens(name) for part in parts(token)}
        words = [part for token in found for part in parts(token)]
        telling = [word for word in words if word not in STOP_WORDS or word in in_names] or words
        terms = dict.fromkeys(filter(None, (*map(stem, telling), *map(whole, found))))
        self.terms = list(terms)[:_MOST_TERMS]
        self.names = list(dict.fromkeys(names))[:_MOST_NAMES] or ["_".join(telling[:_MOST_TERMS])]
        """What may be the name of a symbol. "Settle the invoice" may be `settle_invoice`."""
        self.is_word = len(words) == 1
        self._phrase = self.text.strip("\"'`?. ").casefold().split() if len(words) > 1 else []
        self.asks_for_reasons = _FOR_REASONS.search(self.text) is not None
        self.asks_for_code = not self.asks_for_reasons and _FOR_CODE.search(self.text) is not None
        self.asks_for_the_present = not self.asks_for_reasons and _OPENING.match(self.text) is not None
        self.asks_for_tests = _FOR_TESTS.search(self.text) is not None

    def is_quoted_in(self, text: str) -> bool:
        """Whether a text has the query word for word, as the source of an error message has."""
        if not self._phrase or not all(map((folded := text.casefold()).__contains__, self._phrase)):
            return False
        return " ".join(self._phrase) in " ".join(folded.split())

    def _looks_like_code(self, name: str) -> bool:
        return not name.isalnum() or len(parts(name)) > 1 or f"`{name}" in self.text or f"{name}(" in self.text
