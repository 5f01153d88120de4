"""After a failed command, offer the fix that was recorded for that very error."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from tenure.hooks.hook import Hook
from tenure.hooks.knowledge import listed, memory_of
from tenure.memory.reader import Memory
from tenure.memory.recall import Question, answer
from tenure.memory.vocabulary import Vocabulary
from tenure.model.facts import IN_FORCE, Fact

_MOST = 2
_SHORTEST_QUOTATION = 3
_LONG_QUOTATION = 5
_ERROR_CODE = r"\b(?:ERR|E)_?[A-Z][A-Z\d_]{7,}\b"


def offer_fix(hook: Hook, command: str, errors: Sequence[str]) -> None:
    with memory_of(hook) as memory:
        fixes = fixes_for(memory, errors)
    if fixes := [fix for fix in fixes if hook.first_time(fix.id, command, hook.session.compactions)]:
        hook.say("\n".join(["This project has met that error before:", *listed(fixes, width=1000)]))


def fixes_for(memory: Memory, errors: Sequence[str]) -> list[Fact]:
    if not any(base.view.keyed(["kind:fix"], limit=1) for base in memory.bases):
        return []
    found = {
        fact.id: fact
        for line in errors
        for fact in answer(memory, Question(query=line, kinds=["fix"], limit=5)).facts
        if fact.status in (*IN_FORCE, "pending") and _quotes(fact, line, memory.project.vocabulary)
    }
    return list(found.values())[:_MOST]


def _quotes(fix: Fact, line: str, vocabulary: Vocabulary) -> bool:
    """Sharing words is enough for someone who asked, but not for someone who did not."""
    said = " ".join([fix.text, fix.why or "", *fix.also])
    if any(code in said for code in re.findall(_ERROR_CODE, line)):
        return True
    # What comes before the error's name says where it happened.
    line = re.sub(r"^.*?(?=\b\w{0,80}(?:Error|Exception|error)\b[^:]{0,20}:)", "", line)
    error, recorded = ([term for term, _ in vocabulary.terms(text) if not term.isdigit()] for text in (line, said))
    runs = SequenceMatcher(None, error, recorded, autojunk=False).get_matching_blocks()
    longest, shared = max(run.size for run in runs), sum(run.size for run in runs)
    is_most = longest >= 2 and shared >= min(len(error), _SHORTEST_QUOTATION) and shared > len(error) / 2
    return is_most or longest >= _LONG_QUOTATION
