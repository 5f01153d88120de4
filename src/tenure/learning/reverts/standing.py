"""Find the reverts that still stand. A revert is no verdict: a change often comes back, with no link to it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from tenure.languages import language_of
from tenure.learning.commits import messages
from tenure.learning.commits.code import Head, HeadFile, forms_in, forms_of
from tenure.learning.reverts.claims import Claim, claim_of
from tenure.learning.reverts.remains import Remains, fate_of, remains_in
from tenure.learning.source import History, Study
from tenure.model.history import Commit
from tenure.model.lessons import Lesson, cited, lesson_id
from tenure.model.times import shifted

_MOST_VERSIONS = 10
_MOST_NAMES = 5
_LONGEST_QUOTE = 100

_RECENT_DAYS = 730

_NO_APPROACH = re.compile(
    r"(?i)\b(?:accidental(?:ly)?|unintended|unintentional|unrelated|typos?|merge conflicts?"
    r"|(?:for|from) (?:testing|debugging)|investigate|dummy"
    r"|(?:debug(?:ging)?|temp|temporary|test|testing) (?:log|print|code|change|commit|statement|value)\w*)\b"
    r"|^(?:wip|te?mp|temporarily|debug(?:ging)?|test(?:ing)?|lint(?:ing)?|chore)\b"
    r"|^(?:merge (?:branch|remote|\S+ into)|(?:release |bump .*)?v?\d+\.\d+)\b"
)
_NO_VERDICT = re.compile(
    r"(?i)\b(?:landed|merged|committed|pushed|included)\b[^.]{0,30}\b(?:accident|by mistake|prematurely|too early)"
    r"|\b(?:accidentally|mistakenly|inadvertently) (?:landed|merged|committed|pushed|included)|\bwrong branch"
    r"|\b(?:in|for|of) (?:this|another|a separate) (?:PR|pull request)\b"
)
_COMMONPLACE = re.compile(
    r"(?:\W|\b(?:return|else|try|finally|pass|break|continue|raise|None|null|undefined|[Tt]rue|[Ff]alse|self|this)\b)*"
)
_UNDOING = re.compile(r"(?i)revert|undo(?!c)|roll_?back")
_PARTLY = re.compile(r"(?i)\bpart(?:ly|ial|ially) revert|\brevert(?:s|ed)? (?:partly|partially|(?:parts?|some) of)\b")
_AGAIN = re.compile(r"^re-?(?:land|apply|add|do)\W+")
_BECAUSE = re.compile(r'(?i),? ?\b(?:because|due to|since|as it) [^"]+$')
_PREAMBLE = re.compile(r"(?:import|from|logger)\b|\W")
_FILLER = re.compile(
    r"(?i)\b(?:the|a|an|to|of|in|for|my|some|all|this|that|it|back|last|previous|prior|recent|earlier|old|original|more"
    r"|changes?|commits?|stuff|things?|edits?|files?|code|fix(?:es)?|updates?|pr|again|rename|[0-9a-f]{7,})\b|[\W\d_]"
)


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
    def forms_at_head(path: str) -> set[bytes]:
        return set(forms_in(history.blob(history.blob_at_head(path))))

    found = {}
    for revert in _not_undone(history):
        lines = {}
        for noted in revert.files:
            path = history.path_now(noted["path"], revert.commit.hash)
            telling = [line for line in noted["out"] if not _COMMONPLACE.fullmatch(line)]
            formed = zip(telling, forms_of(telling), strict=True)
            if gone := [line for line, form in formed if form not in forms_at_head(path)]:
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
    files = [head.file(noted["path"], commit.hash) for noted in revert.files]
    compared = [file if file.exists else head.namesake(file) for file in files]
    remains = [remains_in(history, file, commit, noted) for noted, file in zip(revert.files, compared, strict=True)]
    fate = fate_of(remains)
    if fate == "back" or any(history.blob_at_head(old) for old, _ in revert.moves):
        return None
    deleted = [file for noted, file in zip(revert.files, files, strict=True) if noted["is_deleted"]]
    if deleted and deleted[0].exists:
        return None  # the largest was written again, however differently
    if fate == "unknown" and not any(language_of(file.path) for file in files):
        return None  # a setting or a version that has changed again
    target = _target(history, revert)
    if not (claim.is_sure or target) or _restores(claim, target) or _is_a_feature(revert):
        return None
    tried, why = _tried(revert, target), messages.reason(commit.body).text or _reason_in_subject(commit)
    if not tried or (_NO_VERDICT.search(why) if why else _NO_APPROACH.search(tried)):
        return None
    if target and any(_landed_again(history, file, commit, target) for file in files[:2]):
        return None
    # What never left its pull request was a step on the way, and no verdict of the project's.
    is_step = commit.pr is not None and (target.pr == commit.pr if target else f"#{commit.pr})" not in commit.subject)
    is_step &= not why
    places = Counter(
        name for file, left in zip(files, remains, strict=True) if file.exists for name in left.symbols or [file.path]
    )
    is_old = history.head is not None and commit.time < shifted(history.head.time, days=-_RECENT_DAYS)
    is_overtaken = not places or (fate == "unknown" and not why)
    return Lesson(
        kind="rejected",
        subject=_subject(tried),
        text=_text(tried, revert, remains, is_partial=_is_partial(history, revert, target)),
        why=why or None,
        about=[name for name, _ in places.most_common(_MOST_NAMES)] or [file.path for file in files[:_MOST_NAMES]],
        evidence=list(dict.fromkeys([*messages.evidence(commit), *cited(target)])),
        recorded_at=commit.time,
        background=(is_old and is_overtaken) or is_step,
        proposed=is_step and not revert.targets,
    )


def _reason_in_subject(commit: Commit) -> str:
    """A reason may be in the subject too, after what was reverted."""
    found = _BECAUSE.search(messages.title(commit.subject))
    return found[0].strip(" ,") if found else ""


def _target(history: History, revert: _Revert) -> Commit | None:
    """The commit that a revert names, or else the recent one that made the change which it undoes."""
    if revert.targets:
        return revert.targets[0]
    return history.commit(history.memo(f"target {revert.commit.hash}", "", lambda: _author(history, revert)))


def _author(history: History, revert: _Revert) -> str:
    for noted in revert.files[:2]:
        out, back = set(forms_of(noted["out"])), set(forms_of(noted["back"]))
        versions = history.versions(noted["path"])
        last = next((at for at, version in enumerate(versions) if version.commit.hash == revert.commit.hash), 0)
        for at in reversed(range(max(last - _MOST_VERSIONS, 0), last)):
            before = set(forms_in(history.blob(versions[at - 1].blob) if at else b""))
            if 2 * (len(out - before) + len(back & before)) > len(out) + len(back):
                # Deleting old lines is no revert, nor is rewriting them: the file must be as it was before.
                is_undone = 2 * len(back & before) >= len(back) and (at or noted["is_deleted"])
                return versions[at].commit.hash if is_undone else ""
    return ""


def _is_a_feature(revert: _Revert) -> bool:
    """Whether reverting is what the product does, as in "Revert button for drafts": the new code speaks of it too."""
    if revert.claim.is_quoted or revert.targets:
        return False
    words = (word for noted in revert.files for word in (noted["path"], *noted["names_back"]))
    return any(map(_UNDOING.search, words))


def _is_partial(history: History, revert: _Revert, target: Commit | None) -> bool:
    """Whether it says so, or leaves most of what the reverted commit wrote in the files that both touch."""

    def leaves_most(target: Commit) -> bool:
        written = left = 0
        for noted in revert.files[:2]:
            versions = history.versions(noted["path"])
            at = next((at for at, version in enumerate(versions) if version.commit.hash == target.hash), None)
            if at is not None:
                new = set(forms_in(history.blob(versions[at].blob)))
                new.difference_update(forms_in(history.blob(versions[at - 1].blob)) if at else ())
                written += len(new)
                left += len(new.intersection(forms_in(history.blob(noted["blob"]))))
        return 2 * left > written

    if _PARTLY.search(f"{revert.commit.subject}\n{revert.commit.body}"):
        return True
    return target is not None and bool(history.memo(f"partial {revert.commit.hash}", "", lambda: leaves_most(target)))


def _restores(claim: Claim, target: Commit | None) -> bool:
    """Whether it reverts a revert."""
    inner = claim_of(target) if target else None
    return bool(inner and inner.is_sure) or claim.tried.lower().startswith(("revert ", "undo "))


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


def _landed_again(history: History, file: HeadFile, revert: Commit, target: Commit) -> bool:
    """Whether a later commit to the file has the reverted commit's subject."""

    def has_landed() -> bool:
        commits = [version.commit for version in history.versions(file.path)]
        after = next((at + 1 for at, each in enumerate(commits) if each.hash == revert.hash), len(commits))
        later = {_AGAIN.sub("", messages.title(each.subject).lower()).strip('" ') for each in commits[after:]}
        return messages.title(target.subject).lower().strip('" ') in later

    return bool(file.memo(f"landed {revert.hash} {file.path}", has_landed))


def _text(tried: str, revert: _Revert, remains: Sequence[Remains], *, is_partial: bool) -> str:
    """A subject often hides what was tried, so the most telling line is quoted, but none that has come back."""
    label = "Reverted in part" if is_partial else "Tried and reverted"
    text = f"{'Went back' if tried == messages.title(revert.commit.subject) else label}: {tried}"
    for side, verb in (("out", "took out"), ("back", "put back")):
        lines = [
            (line, noted[f"names_{side}"])
            for noted, left in zip(revert.files, remains, strict=True)
            for at, line in enumerate(noted[side])
            if side == "back" or not (left.out[at] or (any(left.out) and _PREAMBLE.match(line)))
        ]
        if lines:
            line, _ = max(lines, key=lambda each: _telling(*each))
            return f"{text} (the revert {verb} `{messages.clipped(line, _LONGEST_QUOTE)}`)"
    return text


def _telling(line: str, own_names: Sequence[str]) -> tuple[bool, int, bool]:
    return not _PREAMBLE.match(line), min(sum(name in line for name in own_names), 2), "(" in line
