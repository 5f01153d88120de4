"""After an edit: what `check` newly finds, and once a session the facts about the file. Otherwise silence."""

from collections import Counter
from collections.abc import Sequence

from tenure.checks.output import text_line
from tenure.checks.run import check_paths
from tenure.graph import open_graph
from tenure.hooks.hook import BusyError, Hook
from tenure.hooks.knowledge import listed, memory_of
from tenure.hooks.patience import impatient
from tenure.learning.deprecations.reading import has_marker_word
from tenure.memory.reader import Memory
from tenure.model.facts import IN_FORCE
from tenure.model.findings import Finding
from tenure.repo.files import MAX_FILE_BYTES

_MOST_FINDINGS = 8
_MOST_FACTS = 6
_FACTS_FETCHED = 30


def review(hook: Hook, changed: Sequence[str]) -> None:
    # An edit that could not be checked in time is checked with the next.
    hook.keep("unchecked", changed)
    may_deprecate = any(_may_deprecate(path, hook.place.peek(path, MAX_FILE_BYTES)) for path in changed)
    try:
        with (
            open_graph(hook.place.project(), impatient(hook.until)) as graph,
            memory_of(hook, graph, must_learn=may_deprecate) as memory,
        ):
            entries = hook.journal.entries(hook.session, "unchecked")
            paths, cited = list(dict.fromkeys([*changed, *(entry.text for entry in entries)])), set[str | None]()
            with hook.part():
                findings = _new(hook, paths, check_paths(memory, paths))
                cited = {finding.fact for finding in findings}
                _say(hook, "`tenure check` finds, after this edit:", list(map(text_line, findings)), _MOST_FINDINGS)
            hook.journal.remove(entries)
            _tell_facts(hook, memory, changed, cited)
    except BusyError:
        if hook.first_time("not checked"):
            hook.say("Tenure did not check this edit, because its index is not ready. `tenure index` builds it.")


def _may_deprecate(path: str, content: bytes) -> bool:
    """By a marker in code, or by the words of a document."""
    return has_marker_word(path, content) or b"deprecat" in content.lower()


def _new(hook: Hook, paths: Sequence[str], findings: Sequence[Finding]) -> list[Finding]:
    """Lines move, so a finding is known by what it says, and by how many say the same. One that returns is new."""
    seen = Counter[tuple[object, ...]]()
    named = []
    for finding in findings:
        seen[same := (finding.rule, finding.fact, finding.path, finding.message)] += 1
        named.append((finding, (*same, seen[same])))
    standing, places = {hook.key(*name) for _, name in named}, {hook.key(path) for path in paths}
    told = hook.journal.entries(hook.session, "told")
    hook.journal.remove(entry for entry in told if entry.detail in places and entry.text not in standing)
    return [finding for finding, name in named if hook.first_time(*name, detail=hook.key(finding.path))]


def _tell_facts(hook: Hook, memory: Memory, paths: Sequence[str], cited: set[str | None]) -> None:
    facts = [fact for fact in memory.about(paths, _FACTS_FETCHED, volunteered=True) if fact.status in IN_FORCE]
    facts = [fact for fact in facts if hook.first_time(fact.id) and fact.id not in cited]
    _say(hook, "Recorded about the code that was just edited:", listed(facts), _MOST_FACTS, "recall --about FILE")


def _say(hook: Hook, heading: str, lines: Sequence[str], most: int, rest: str = "check") -> None:
    more = [f"+{len(lines) - most} more: see `tenure {rest}`"] if len(lines) > most else []
    if lines:
        hook.say("\n".join([heading, *lines[:most], *more]))
