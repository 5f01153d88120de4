"""Topics that are probably one, under two names. This only suggests: `merge` decides."""

import re
from functools import cached_property

from tenure.memory.vocabulary import Vocabulary

# Words that say what kind of thing was chosen, not what it was chosen for.
_GENERIC = """library framework tool tooling engine client runner provider vendor system choice default preferred type
name kind technology tech stack solution main primary current project backend strategy style convention policy"""
_SHORTEST_FOR_TYPOS = 6


class TwinKeys:
    """Two topics are likely twins if they share a key."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    @cached_property
    def _generic(self) -> frozenset[str]:
        return frozenset(self._vocabulary.words(_GENERIC))

    def of(self, topic: str) -> set[str]:
        words = {word for whole, parts in self._vocabulary.terms(topic) for word in parts or [whole]}
        keys = {" ".join(sorted(words - self._generic or words))} if words else set()
        letters = self._vocabulary.topic_key(topic)
        if letters.isalpha() and len(letters) >= _SHORTEST_FOR_TYPOS:
            keys.add("letters:" + letters[0] + "".join(sorted(letters)))  # swapped letters
            keys.add("skeleton:" + letters[0] + re.sub(r"[aeiou]|(.)(?=\1)", "", letters[1:]))  # vowels and doubles
        return keys
