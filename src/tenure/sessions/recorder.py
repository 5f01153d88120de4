"""Write down what happens in a session. All text passes through here, to be redacted and cut to size."""

import time
from itertools import pairwise

from tenure.model.secrets import is_secret_file, redact
from tenure.model.sessions import Entry, Session
from tenure.model.text import clipped, storable
from tenure.sessions.speech import sentences, spoken
from tenure.store.session_journal import Journal

LONGEST_NOTE = 10_000

# For each kind of entry: how many a session keeps, and how long one may be.
LIMITS = {
    "request": (400, 4_000),
    "instruction": (300, 400),
    "reply": (400, 4_000),
    "finding": (600, 400),
    "note": (200, LONGEST_NOTE),
    "summary": (3, 12_000),
    "read": (300, 500),
    "changed": (500, 500),
    "command": (300, 400),
    "error": (100, 600),
    "answer": (100, 1_500),
    # What the hooks keep for themselves: what has been said once, what waits to be said, and edits not yet checked.
    "told": (2_000, 100),
    "waiting": (5, 3_000),
    "unchecked": (100, 500),
}
_LONGEST_DETAIL = 400
_LONGEST_READ = 40_000
"""How much of one message is searched for instructions and findings."""
_MARGIN = 4_000
"""Text is redacted this far past where it is cut, so that no cut leaves half of a secret unrecognised."""
_MOST_PICKED = 30
_FOUNDING_REQUESTS, _FOUNDING_WEIGHT = 10, 3
"""The first requests set the goal, so they outlast the others."""


class Recorder:
    """With `is_on` false, nothing that was said or done is kept."""

    def __init__(self, journal: Journal, session: Session, is_on: bool = True) -> None:
        self.journal = journal
        self.session = session
        self.is_on = is_on
        self.time: float | None = None
        """When it happened, if that was not just now. What is told late never renews an entry."""
        self._added: list[Entry] = []

    def request(self, text: str) -> None:
        from tenure.sessions import cues

        if text := self._message(text):
            said = list(sentences(text))
            # "No, that is wrong." is followed by what is right.
            after = {second for first, second in pairwise(said) if cues.is_correction(first)}
            weights = {each: 2 if each in after else cues.binding(each) for each in said}
            self._add("request", text, weight=max(weights.values(), default=0))
            self._pick("instruction", weights, 1)
            self._pick("finding", {each: cues.telling(each) for each in said if not weights[each]}, 3)

    def reply(self, text: str) -> None:
        from tenure.sessions import cues

        if text := self._message(text):
            self._add("reply", text)
            self._pick("finding", {each: cues.telling(each) for each in sentences(text)}, 0)

    def summary(self, text: str) -> None:
        """What the client kept through a compaction. It repeats injected text, so nothing is taken from it."""
        self._add("summary", self._message(text))

    def note(self, id: str, text: str) -> str:
        """Gives the text as it is kept."""
        self._add("note", text := _safe(text, LONGEST_NOTE), id)
        return text

    def files(self, kind: str, paths: list[str]) -> None:
        for path in paths:
            self._add(kind, path)

    def command(self, command: str, outcome: str, error: str = "") -> None:
        if self.is_on:
            self._add("command", shown := _safe(command, LIMITS["command"][1]), outcome)
            # What a command printed from a file of secrets may have no shape to be known by.
            if error and not any(is_secret_file(word.strip("'\";")) for word in shown.split()):
                self._add("error", f"{clipped(' '.join(shown.split()), 150)}\n{_safe(error, 450)}", shown)

    def answer(self, question: str, text: str) -> None:
        if self.is_on:
            self._add("answer", _safe(text, LIMITS["answer"][1]), _safe(question, _LONGEST_DETAIL))

    def save(self) -> None:
        """The lock is held only now, when the slow work is done."""
        added, self._added = self._added, []
        with self.journal:
            for entry in added:
                if entry.kind == "request" and self.journal.count(self.session, "request") < _FOUNDING_REQUESTS:
                    entry.weight = _FOUNDING_WEIGHT
                self.journal.add(self.session, entry, renew=self.time is None)
            self.journal.trim(self.session, {entry.kind: LIMITS[entry.kind][0] for entry in added})

    def _message(self, text: str) -> str:
        return _safe(spoken(text), _LONGEST_READ) if self.is_on and text else ""

    def _pick(self, kind: str, weights: dict[str, int], least: int) -> None:
        best = set(sorted(weights, key=lambda sentence: -weights[sentence])[:_MOST_PICKED])
        for sentence, weight in weights.items():
            if weight >= least and sentence in best:
                self._add(kind, sentence, weight=weight)

    def _add(self, kind: str, text: str, detail: str = "", weight: int = 0) -> None:
        if text and self.is_on:
            now = self.time or time.time()
            self._added.append(Entry(kind, clipped(text, LIMITS[kind][1]), detail, weight, now, now))


def _safe(text: str, most: int) -> str:
    return clipped(redact(storable(text[: most + _MARGIN])), most).strip()
