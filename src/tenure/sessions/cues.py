"""Which sentences are worth keeping in front of a model. These only rank: every message stays searchable."""

import re

from tenure.sessions.speech import words


def _phrases(listed: str) -> tuple[str, ...]:
    return tuple(f" {phrase.strip()} " for phrase in listed.split(","))


_CORRECTS = _phrases(
    "no, nope, actually, wrong, that's wrong, that is wrong, that's not, that is not, not like that, i said,"
    " i told you, i meant, i asked, stop, wait, undo, revert that, correction"
)
_BINDS = _phrases(
    "always, never, don't, do not, dont, must, mustn't, from now on, make sure, remember, important, under no,"
    " going forward, constraint, requirement, rule, be sure to, not allowed"
)
_STEERS = _phrases(
    "should, shouldn't, avoid, prefer, instead, rather than, only, keep, leave, stick, use, without, has to, have to,"
    " needs to, no new, we don't, ensure, be careful"
)
_DISCOVERS = _phrases(
    "root cause, finding, findings, found, discovered, turns out, turned out, the cause, caused by, the bug, culprit,"
    " the problem is, the issue is, the reason, gotcha, learned, key insight, conclusion, noticed, confirmed,"
    " ruled out, decided, the fix is, note that, important, traced"
)
_EXPLAINS = _phrases(
    "because, due to, fails, breaks, silently, only when, only if, doesn't, does not, never, must, cannot, can't,"
    " instead of, so that, which means, race, deadlock, leak, leaks, wrong, requires, depends on, actually, twice"
)
_NARRATES = _phrases(
    "i'll, i will, let me, let's, now i, now let, next, i'm going, i am going, i'm now, i need to, first, done, ok,"
    " okay, sure, great, perfect, would you, do you, here's, here is, looking, checking, running, reading, working"
)
_EMPTY_HANDED = _phrases("found nothing, found no, nothing new, nothing unusual, nothing notable, nothing of note")
_GOES_ON = _phrases(
    "continue, carry on, go on, keep going, pick up, resume, proceed, go ahead, where were we, finish it, finish that,"
    " finish the rest, left off"
)
_OPENING_WORDS = 5
_SHORTEST_FINDING = 5
_SHORTEST_UNCUED = 7
_SHORTEST_TASK = 3


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def _has(spaced: str, phrases: tuple[str, ...]) -> bool:
    return any(phrase in spaced for phrase in phrases)


def is_correction(sentence: str) -> bool:
    spaced = _spaced(sentence)
    return spaced.startswith(_CORRECTS) and spaced.count(" ") > _SHORTEST_TASK


def binding(sentence: str) -> int:
    """How surely a user's sentence says how the work is to be done: 0 to 2."""
    spaced = _spaced(sentence)
    if sentence.endswith("?") or spaced.count(" ") <= 2 or _has(spaced, _phrases("don't know, don't understand")):
        return 0
    return 2 if is_correction(sentence) or _has(spaced, _BINDS) else int(_has(spaced, _STEERS))


def telling(sentence: str) -> int:
    """How surely a sentence states something that was found out: 0 to 5, or -1 if it only says what is being done."""
    spaced = _spaced(sentence)
    if sentence.endswith(("?", ":")) or spaced.count(" ") <= _SHORTEST_FINDING or _has(spaced, _EMPTY_HANDED):
        return -1
    weight = 3 * _has(spaced, _DISCOVERS) + _has(spaced, _EXPLAINS)
    if weight < 3 and spaced.startswith(_NARRATES):
        return weight or -1
    weight += bool(re.search(r"`|\w[_/(]\w|\w\.[a-z]|[a-z][A-Z]", sentence))
    return weight or -(spaced.count(" ") <= _SHORTEST_UNCUED)


def is_task(request: str) -> bool:
    """Whether a request sets a goal, and does not just greet, agree, or ask to go on."""
    found = words(request[:1000])
    is_long = len(found) >= _SHORTEST_TASK or (len(request) > 8 and not request.isascii())
    return is_long and not goes_on(request)


def goes_on(request: str) -> bool:
    found = words(request[:1000])
    return _has(f" {' '.join(found[:_OPENING_WORDS])} ", _GOES_ON) or " left off " in f" {' '.join(found)} "
