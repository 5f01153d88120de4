"""The thread of a session: what someone who took over its work would need, each list with its best first."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush

from tenure.model.sessions import Entry, Session
from tenure.sessions import cues
from tenure.sessions.outcomes import FAILED, PASSED
from tenure.store.session_journal import Journal

_KINDS = ("request", "instruction", "reply", "finding", "note", "read", "changed", "command", "error")
_MOST_INHERITED = 10
_RARITY = 3
"""How much it counts, against a cue's weight, that a sentence is unlike the others."""
_REPEATED = 0.2
"""What is left of the worth of a sentence that has no new word."""


@dataclass
class Thread:
    goal: str = ""
    requests: list[str] = field(default_factory=list)
    """Those after the goal, the latest first."""
    instructions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)
    failing: list[str] = field(default_factory=list)
    """Commands whose latest run failed, each with its error on a second line."""
    passing: list[str] = field(default_factory=list)
    last_reply: str = ""

    def has_work(self) -> bool:
        return bool(self.goal or self.notes or self.changed or self.instructions)


def thread_of(journal: Journal, session: Session) -> Thread:
    entries = _with_inherited(journal, session)
    of = {kind: [entry for entry in entries if entry.kind == kind] for kind in _KINDS}
    goal = next((entry.text for entry in of["request"] if cues.is_task(entry.text)), "")
    errors = {entry.detail: entry.text for entry in sorted(of["error"], key=lambda entry: entry.last)}
    commands = {entry.text: entry for entry in of["command"]}.values()
    changed = _latest(of["changed"])
    return Thread(
        goal=goal,
        requests=[text for text in _latest(of["request"]) if text != goal and cues.is_task(text)],
        instructions=_best(of["instruction"]),
        notes=_latest(of["note"]),
        findings=_best(of["finding"], least=2),
        changed=changed,
        read=[path for path in _latest(of["read"]) if path not in changed],
        failing=[errors.get(text, text) for text in _latest([entry for entry in commands if entry.detail == FAILED])],
        passing=_latest([entry for entry in commands if entry.detail == PASSED]),
        last_reply=next(iter(_latest(of["reply"])), ""),
    )


def _with_inherited(journal: Journal, session: Session) -> list[Entry]:
    """A session that only went on with the work that it was shown has that work's thread too."""
    entries = own = journal.entries(session, *_KINDS)
    for _ in range(_MOST_INHERITED):
        requests = (entry.text for entry in own if entry.kind == "request")
        opening = next((text for text in requests if cues.is_task(text) or cues.goes_on(text)), "")
        if cues.is_task(opening) or not (earlier := journal.numbered(session.follows)):
            break
        session, own = earlier, journal.entries(earlier, *_KINDS)
        entries = own + entries
    return entries


def _latest(entries: Sequence[Entry]) -> list[str]:
    ordered = sorted(entries, key=lambda entry: (entry.last, entry.number), reverse=True)
    return list(dict.fromkeys(entry.text for entry in ordered))


def _best(entries: Sequence[Entry], least: float = 0) -> list[str]:
    """By their cues and their rare words, and not by age: what was said early is what a compaction loses.

    A sentence counts for less the more of it the better ones have said, so that a refrain cannot crowd out the rest.
    """
    bags = [set(re.findall(r"[^\W\d_]{3,}", entry.text.lower())) or {entry.text} for entry in entries]
    counts = Counter(word for bag in bags for word in bag)
    worth = [
        entry.weight + _RARITY * sum(1 / counts[word] for word in bag) / len(bag)
        for entry, bag in zip(entries, bags, strict=True)
    ]
    waiting = sorted((-worth[at], -entry.last, at) for at, entry in enumerate(entries) if worth[at] >= least)
    said: set[str] = set()
    chosen = []
    while waiting:
        before, age, at = heappop(waiting)
        now = -worth[at] * (_REPEATED + (1 - _REPEATED) * len(bags[at] - said) / len(bags[at]))
        if now > before + 1e-9:
            heappush(waiting, (now, age, at))
        else:
            chosen.append(entries[at].text)
            said |= bags[at]
    return list(dict.fromkeys(chosen))
