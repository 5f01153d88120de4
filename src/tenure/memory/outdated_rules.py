"""A rule file may go on recommending what the project has since deprecated. Such a rule is never given unflagged."""

import re
from dataclasses import replace

from tenure.memory.anchors import Code
from tenure.memory.base import Base
from tenure.memory.scopes import covers, scope_key
from tenure.model.facts import Fact, plain
from tenure.model.lessons import LEARNED

_MOST_WORDS = 60
_MOST_FETCHED = 200


def flagged(fact: Fact, base: Base, code: Code, time: str) -> Fact:
    """The fact, `contested` if it is such a rule."""
    if (fact.origin, fact.kind, fact.status) != (LEARNED, "convention", "current") or fact.topic:
        return fact
    phrases = re.findall(r"[\w@][\w@./-]*\w", fact.text)[:_MOST_WORDS]
    words = {word for phrase in phrases for word in (phrase, *phrase.split("."))}
    keys = [key for word in sorted(words) for key in (f"about:{base.vocabulary.key(word)}", f"called:{word}")]
    for record in base.keyed(keys, not_ended_at=time, limit=_MOST_FETCHED):
        other = record.fact
        binds = other.kind == "deprecation" and covers(scope_key(other.scope), scope_key(fact.scope))
        for name in other.about if binds and record.in_force(time) else ():
            from tenure.memory.sentences import advises  # its patterns are slow to compile, and most reads need none

            spoken = name.rpartition("::")[2]
            if "(" not in name and advises(fact.text, [spoken]) and not _has_namesake(name, code):
                instead = f"; use {plain(other.replacement)}" if other.replacement else ""
                return replace(fact, status="contested", reason=f"{plain(spoken)} is deprecated ({other.id}){instead}")
    return fact


def _has_namesake(name: str, code: Code) -> bool:
    """A live one may be what the rule means, and may even be the replacement."""
    return "::" in name and any(each.id != name for each in code.graph().find(name.rpartition("::")[2]))
