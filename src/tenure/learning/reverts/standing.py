"""Find the reverts that still stand. A revert is no verdict: a change often comes back, with no link to it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

from tenure.languages import language_of
from tenure.learning.commits import messages
from tenure.learning.commits.code import Head, HeadFile, code_lines, form_of, names_in
from tenure.learning.reverts.claims import Claim, claim_of
from tenure.learning.source import History, Study
from tenure.model.facts import Evidence
from tenure.model.history import Commit
from tenure.model.lessons import Lesson, lesson_id
from tenure.model.times import shifted

_MOST_VERSIONS = 10
_MOST_NAMES = 5
_LONGEST_QUOTE = 100

_RECENT_DAYS = 730
_ALIKE = 0.6

_NO_APPROACH = re.compile(
    r"(?i)\b(?:accidental(?:ly)?|unintended|unintentional|unrelated|typos?|merge conflicts?"
    r"|(?:for|from) (?:testing|debugging)|investigate|dummy"
    r"|(?:debug(?:ging)?|temp|temporary|test|testing) (?:log|print|code|change|commit|statement|value)\w*)\b"
    r"|^(?:wip|te?mp|temporarily|debug(?:ging)?|test(?:ing)?|lint(?:ing)?|merge|bump|release|v?\d+\.\d+|chore)\b"
)
_NO_VERDICT = re.compile(
    r"(?i)\b(?:landed|merged|committed|pushed|included)\b[^.]{0,30}\b(?:accident|by mistake|prematurely|too early)"
    r"|\b(?:accidentally|mistakenly|inadvertently) (?:landed|merged|committed|pushed|included)|\bwrong branch"
    r"|\b(?:in|for|of) (?:this|another|a separate) (?:PR|pull request)\b"
)
_COMMONPLACE = re.compile(
    r"(?:\W|\b(?:return|else|try|finally|pass|break|continue|raise|None|null|undefined|[Tt]rue|[Ff]alse|self|this)\b)*"
)
_BECAUSE = re.compile(r'(?i),? ?\b(?:because|due to|since|as it) [^"]+$')
_PREAMBLE = re.compile(r"(?:import|from|logger)\b|\W")
_TOKEN = re.compile(r"\w{2,}")
_FILLER = re.compile(
    r"(?i)\b(?:the|a|an|to|of|in|for|my|some|all|this|that|it|back|last|previous|prior|recent|earlier|old|original|more"
    r"|changes?|commits?|stuff|things?|edits?|files?|code|fix(?:es)?|updates?|pr|again|rename|[0-9a-f]{7,})\b|[\W\d_]"
)

Fate = Literal["back", "holds", "unknown"]
"""Whether the reverted change is at HEAD again, or HEAD is as the revert left it, or the code has moved on."""


class _Revert(NamedTuple):
    commit: Commit
    claim: Claim
    files: Sequence[Mapping[str, Any]]
    moves: Sequence[Sequence[str]]
    targets: Sequence[Commit]
    """The commits that it names."""


def undone(history: History) -> dict[str, Commit]:
    """By the hash of each commit that is reverted by name, the revert, unless that was reverted in its turn."""
    return _undone(_reverts(history))


def standing(study: Study) -> list[Lesson]:
    """Of two reverts of the same thing, the later speaks."""
    head = Head(study)
    judged = (_judged(study.history, head, revert) for revert in _not_undone(study.history))
    return list({lesson.id: lesson for lesson in judged if lesson}.values())


def lines_gone(history: History) -> dict[str, dict[str, list[str]]]:
    """For the id that each revert's lesson would have. Whether it has one is not asked, which is most of the work."""

    @cache
    def forms_at_head(path: str) -> set[str]:
        return {line.form for line in code_lines(history.blob(history.blob_at_head(path)))}

    found = {}
    for revert in _not_undone(history):
        lines = {}
        for noted in revert.files:
            path = history.path_now(noted["path"], revert.commit.hash)
            telling = (line for line in noted["out"] if not _COMMONPLACE.fullmatch(line))
            if gone := [line for line in telling if form_of(line) not in forms_at_head(path)]:
                lines[path] = gone
        if lines and (tried := _tried(revert, None) or _tried(revert, _target(history, revert))):
            found[lesson_id("rejected", _subject(tried))] = lines
    return found


def _subject(tried: str) -> str:
    return f"revert {tried}"


def _not_undone(history: History) -> list[_Revert]:
    reverts = _reverts(history)
    reverted = _undone(reverts)
    return [revert for revert in reverts if revert.files and revert.commit.hash not in reverted]


def _reverts(history: History) -> list[_Revert]:
    reverts = []
    for commit, noted in history.notes("reverts"):
        claim = Claim(*noted["claim"])
        reverts.append(_Revert(commit, claim, noted["files"], noted["moves"], _named(history, commit, claim)))
    return reverts


def _named(history: History, commit: Commit, claim: Claim) -> list[Commit]:
    if named := [target for target in map(history.commit, claim.commits) if target]:
        return named
    alike = history.with_subject(claim.tried) if claim.is_quoted else ()
    if earlier := [each for each in alike if each.time <= commit.time and each.hash != commit.hash]:
        return earlier[-1:]
    merged = history.of_pull_request(claim.pr) if claim.pr and claim.pr != commit.pr else None
    return [merged] if merged and merged.time <= commit.time else []


def _undone(reverts: Sequence[_Revert]) -> dict[str, Commit]:
    reverted: dict[str, Commit] = {}
    for revert in reversed(reverts):
        if revert.commit.hash not in reverted:
            reverted |= {target.hash: revert.commit for target in revert.targets}
    return reverted


def _judged(history: History, head: Head, revert: _Revert) -> Lesson | None:
    commit, claim = revert.commit, revert.claim
    files = [(noted, head.file(noted["path"], commit.hash)) for noted in revert.files]
    fate = _fate(history, [(noted, file if file.exists else head.namesake(file)) for noted, file in files])
    if fate == "back" or any(history.blob_at_head(old) for old, _ in revert.moves):
        return None
    target = _target(history, revert)
    if not (claim.is_sure or target) or _restores(claim, target):
        return None
    tried, why = _tried(revert, target), messages.reason(commit.body).text or _reason_in_subject(commit)
    if not tried or (_NO_VERDICT.search(why) if why else _NO_APPROACH.search(tried)):
        return None
    if _landed_again(history, revert, target):
        return None
    present = [(noted, file) for noted, file in files if file.exists]
    if fate == "unknown" and not any(language_of(noted["path"]) for noted, _ in files):
        return None  # a setting or a version that has changed again
    # What never left its pull request was a step on the way, and no verdict of the project's.
    is_step = commit.pr is not None and (target.pr == commit.pr if target else f"#{commit.pr})" not in commit.subject)
    is_step &= not why
    is_old = history.head is not None and commit.time < shifted(history.head.time, days=-_RECENT_DAYS)
    is_overtaken = not present or (fate == "unknown" and not why)
    cited = [Evidence("commit", target.hash), *([Evidence("pr", target.pr)] if target.pr else [])] if target else []
    return Lesson(
        kind="rejected",
        subject=_subject(tried),
        text=_text(tried, revert),
        why=why or None,
        about=_about(present) or [file.path for _, file in files[:_MOST_NAMES]],
        evidence=list(dict.fromkeys([*messages.evidence(commit), *cited])),
        recorded_at=commit.time,
        background=(is_old and is_overtaken) or is_step,
        proposed=is_step and not revert.targets,
    )


def _reason_in_subject(commit: Commit) -> str:
    """A reason may be in the subject too, after what was reverted."""
    found = _BECAUSE.search(messages.title(commit.subject))
    return found[0].strip(" ,") if found else ""


def _fate(history: History, files: Sequence[tuple[Mapping[str, Any], HeadFile]]) -> Fate:
    def share(side: str) -> float | None:
        """How much of one side of the revert HEAD has; None if that side is empty."""
        found: list[bool] = []
        for noted, file in files:
            if side.startswith("names"):
                names = names_in(file.lines) if noted[side] else set()
                found += [name in names for name in noted[side]]
            else:
                found += [form_of(line) in file.forms for line in noted[side]]
        return sum(found) / len(found) if found else None

    out, back, names_out, names_back = map(share, ("out", "back", "names_out", "names_back"))
    if (out or 0) >= 0.5 or 2 * sum(_reworded(history, *each) for each in files) >= max(
        1, sum(len(noted["out"]) for noted, _ in files)
    ):
        return "back"
    # A change that comes back reworded still brings its names with it.
    if (names_out or 0) >= 0.5 and (back or 0) < 0.5:
        return "back"
    if (back or 0) >= 0.5 or (names_back or 0) >= 0.5:
        return "holds"
    is_in_place = any(file.find(keys) for noted, file in files for keys in noted["before"])
    if out is None and back is not None and is_in_place:
        return "back"  # a removal, made again
    return "holds" if back is None and out is not None and is_in_place else "unknown"


def _reworded(history: History, noted: Mapping[str, Any], file: HeadFile) -> int:
    """How many of the lines that were taken out have a likeness that was written since."""
    if not (noted["out"] and file.exists):
        return 0
    then = {line.form for line in code_lines(history.blob(noted["blob"]))}
    newer = [set(_TOKEN.findall(line.text)) for line in file.lines if line.form not in then]
    restored = [set(_TOKEN.findall(line)) for line in noted["back"]]

    def likeness(words: set[str], others: set[str]) -> float:
        return len(words & others) / len(words | others)

    taken = [words for line in noted["out"] if len(words := set(_TOKEN.findall(line))) > 3]
    return sum(
        any(
            (alike := likeness(words, new)) >= _ALIKE and all(likeness(new, old) < alike for old in restored)
            for new in newer
        )
        for words in taken
    )


def _target(history: History, revert: _Revert) -> Commit | None:
    """The commit that a revert names, or else the recent one that made the change which it undoes."""
    if revert.targets:
        return revert.targets[0]
    for noted in revert.files[:2]:
        out, back = set(map(form_of, noted["out"])), set(map(form_of, noted["back"]))
        versions = history.versions(noted["path"])
        last = next((at for at, version in enumerate(versions) if version.commit.hash == revert.commit.hash), 0)
        for at in reversed(range(max(last - _MOST_VERSIONS, 0), last)):
            before = {line.form for line in code_lines(history.blob(versions[at - 1].blob))} if at else set()
            if 2 * (len(out - before) + len(back & before)) > len(out) + len(back):
                # Deleting old lines is no revert, nor is rewriting them: the file must be as it was before.
                return (
                    versions[at].commit if 2 * len(back & before) >= len(back) and (at or noted["is_deleted"]) else None
                )
    return None


def _restores(claim: Claim, target: Commit | None) -> bool:
    """Whether it reverts a revert."""
    inner = claim_of(target) if target else None
    return bool(inner and inner.is_sure) or claim.tried.lower().startswith("revert ")


def _tried(revert: _Revert, target: Commit | None) -> str:
    """The change in words, from the revert if it has any, and else from the commit that it undoes."""
    claim = revert.claim
    subject = target.subject if target else ""
    if target and subject.startswith(("Merge pull request", "Merge branch")):
        subject = target.body.partition("\n")[0]
    own = "" if claim.tried.startswith("Merge pull request") else claim.tried
    own = own if claim.is_quoted else _BECAUSE.sub("", own)
    # "Revert to X" names what was kept.
    if not claim.is_quoted and re.match(r"(?i)(?:back )?to\b", own):
        return messages.title(revert.commit.subject) if _FILLER.sub("", own) else ""
    return next((messages.title(each) for each in (own, subject) if _FILLER.sub("", each)), "")


def _landed_again(history: History, revert: _Revert, target: Commit | None) -> bool:
    """Whether a later commit to the same code has the reverted commit's subject."""
    if target is None:
        return False
    tried = messages.title(target.subject).lower()
    for noted in revert.files[:2]:
        commits = [each.commit for each in history.versions(history.path_now(noted["path"], revert.commit.hash))]
        after = next((at + 1 for at, each in enumerate(commits) if each.hash == revert.commit.hash), len(commits))
        again = rf"(?:re-?(?:land|apply|add|do)\W+)?{re.escape(tried)}\W*"
        if any(re.fullmatch(again, messages.title(each.subject).lower()) for each in commits[after:]):
            return True
    return False


def _text(tried: str, revert: _Revert) -> str:
    """A subject often hides what was tried, so the most telling line is quoted."""
    text = f"{'Went back' if tried == messages.title(revert.commit.subject) else 'Tried and reverted'}: {tried}"
    for side, verb in (("out", "took out"), ("back", "put back")):
        lines = [(line, noted[f"names_{side}"]) for noted in revert.files for line in noted[side]]
        if lines:
            line, _ = max(lines, key=lambda each: _telling(*each))
            return f"{text} (the revert {verb} `{messages.clipped(line, _LONGEST_QUOTE)}`)"
    return text


def _telling(line: str, own_names: Sequence[str]) -> tuple[bool, int, bool]:
    return not _PREAMBLE.match(line), min(sum(name in line for name in own_names), 2), "(" in line


def _about(files: Sequence[tuple[Mapping[str, Any], HeadFile]]) -> list[str]:
    names = Counter(name for noted, file in files for name in _places(noted, file))
    return [name for name, _ in names.most_common(_MOST_NAMES)]


def _places(noted: Mapping[str, Any], file: HeadFile) -> Iterator[str]:
    numbers = (file.find(keys) for keys in noted["at"])
    symbols = [symbol.id for number in numbers if number and (symbol := file.symbol_at(number))]
    yield from symbols or [file.path]
