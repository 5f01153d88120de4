"""What a commit's message says: its subject without the trimmings, its reason, and what it cites."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tenure.memory.evidence import citations_in
from tenure.model.facts import Evidence
from tenure.model.history import Commit
from tenure.model.lessons import cited
from tenure.model.sentence_ends import split_sentences

LONGEST_REASON = 400
_MOST_CITED = 4
_FEWEST_WORDS = 4
_MOST_STEPS = 3
_LONGEST_SUBJECT = 120

_PR_SUFFIX = re.compile(r"(?: ?\((?:pull request )?[#!]\d+\)| ?\[(?:skip ci|ci skip)\])\.?$")
_GIVES_REASON = re.compile(
    r"(?i)\b(?:because|so that|otherwise|in order to|due to|without (?:this|it)|previously|used to (?:be|require)"
    r"|(?:to|this|which) (?:avoid|prevent|ensure|stop|work around|reduce|improve|allow|let|keep|protect|comply)s?\b"
    r"|(?:^|, )since\b|since (?:it|they|we|the|this|there|that|an?|some|all|not)\b|as (?:it|they|we|this|there)\b"
    r"|so (?:we|it|they|the|users?|an?)\b|caus(?:ed|es|ing)|broke|breaks|(?:led|leads) to|result(?:ed|s) in"
    r"|(?:needed|required|necessary) (?:for|by|to|when)|workaround|the (?:reason|issue|problem) (?:is|was)"
    r"|turn(?:s|ed) out)|^(?:why|reason|rationale|motivation):"
)
_SUBJECT_REASON = re.compile(
    r"(?i)\S \S+ (?:because|so that|otherwise|in order to|due to|to (?:avoid|prevent|work around)"
    r"|(?:since|so) (?:it|they|we|the)|as (?:it|they|we)) \S"
)
# Such a sentence says what was done, and not why.
_DESCRIBES = re.compile(
    r"(?i)\W*(?:this (?:\w+ )?|i |we (?:have )?|now |only |always |just |also )?(?:add|updat|remov|renam|mov|fix|chang"
    r"|refactor|introduc|implement|replac|us|extract|clean|mak|made|switch|creat|delet|document|includ|improv|support"
    r"|unifi|simplif|rewr[io]t|extend|set|put|bump|drop|handl|rais|return|test|show|display|pass|let|allow|enabl"
    r"|convert|split|adjust|correct|merg|address|tweak|appl)(?:e|es|s|ed|ing|y|ies|ied|ped|ting)?\b"
    r"(?! (?:is|are|was|were|can|cannot|would|will|does|did|has|have)\b|(?: \w+)? (?:showed|shows|found|said|asked)\b)"
)
_STATEMENT = re.compile(
    r"(?i)[.!][)\"'`]?$|^(?:the|an?|our|we|it|they|some|with|when|if|requires)\b|n't\b"
    r"|\b(?:is|are|was|were|can|cannot|would|will|does|did|has|have|must|needs?)\b"
)
_NO_PROSE = re.compile(
    r"(?i)[a-z]+(?:-[a-z]+){1,4}: \S+$"
    r"|(?:refs?|closes|fixes|resolves|decision|deprecates|ticket|issue|branch|conflicts|jira|pr)\s?:"
    r"|--HG--|-{3,}|={3,}|#{1,6} |\(cherry[ -]picked"
    r"|this reverts commit \w+[.,]?(?: reversing)?$|changes made to \w{40}"
    r"|\W*(?:generated (?:with|by)|made with|see merge request)|[-*] \[[ x]\]|[|>$]|<!--"
)
_SUBJECT = re.compile(r"(?:feat|fix|chore|refactor|docs|test|perf|build|ci|style)(?:\([^()]*\))?!?: ")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,2}[.)]) +")
_FENCED = re.compile(r"(?ms)^ {0,3}```.*?(?:^ {0,3}```[^\n]*|\Z)")
_BEFORE_A_START = r"""(?=\s+[A-Z`"'(])"""
# Credits hold people's names, and references say nothing.
_ASIDE = re.compile(
    r"(?i)Traceback \(most|^(?:\w+ ){0,2}also\b.*\b(?:tests?|docs?|changelog|gitignore|ci)\b"
    r"|\b(?:thanks|thank you|kudos|credits? (?:to|goes)|(?:reported|suggested|contributed|patch) by)\b"
    r"|^\W*(?:backport of|follow[- ]up (?:to|of)|regression in [0-9a-f]{7}|reversing changes made)"
    r"|^(?:this )?revert(?:s|ed)? (?!.*\b(?:because|since|as|due to|which|until)\b).*\b[0-9a-f]{7,}\b"
)
_REFERENCE = re.compile(
    r"(?i)\(?\b(?:(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?|see(?: also)?|related to|reverts|fix for):? )"
    r"(?:(?:issue |[\w.-]+/[\w.-]+)?#\d+|https?://\S+)(?:,? (?:and )?#\d+)*\)?[.,]?"
)
_HANDLE = re.compile(r"(?i)\b(by|from|to|per|with|cc) @[\w-]+(?![\w/(-]|\.\w)")
_ISSUE = re.compile(r"(?i)\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?):? (?:issue )?(#\d{1,9})\b")
_WORD = re.compile(r"(?<!\S)[^\W\d_]{2,}[,.:;]?(?!\S)")


def title(subject: str) -> str:
    """Without the number that a squash adds."""
    while found := _PR_SUFFIX.search(subject):
        subject = subject[: found.start()]
    return subject.strip().removesuffix(".")


def has_reason(subject: str) -> bool:
    return len(subject) <= _LONGEST_SUBJECT and _SUBJECT_REASON.search(subject) is not None


def adds_to(subject: str, text: str) -> bool:
    """Whether a text is a statement, and says more than the subject does."""
    words = set(re.findall(r"\w{3,}", text.lower()))
    new = words.difference(re.findall(r"\w{3,}", subject.lower()))
    return 2 * len(new) > len(words) and _STATEMENT.search(text) is not None


class Reason(NamedTuple):
    text: str = ""
    is_explicit: bool = False
    """Whether the message has words such as "because"."""


def reason(body: str) -> Reason:
    """The sentences that say why: the opening, if it states how things are, or else those with words that give one."""
    steps = re.split(r"(?m)^(?=\* )", body)[1:] if body.startswith("* ") else []
    if len(steps) > _MOST_STEPS:
        return Reason()
    if _SUBJECT.match(body):
        return Reason()  # a squash of unrelated commits, whose next subject follows the first
    # Of a squash's steps, only the first is likely to speak of the whole.
    said = _blocks(steps[0] if steps else body)
    blocks = [(sentences, is_listed) for text, is_listed in said if (sentences := _sentences(text))]
    given = next(filter(None, (_giving_reason(sentences) for sentences, _ in blocks)), "")
    opening = next((sentences for sentences, is_listed in blocks if not is_listed), None)
    if opening and not _giving_reason(opening) and _states_a_fact(opening):
        text = _fitted(opening)
        return Reason(f"{text} {given}" if given and len(text + given) < LONGEST_REASON else text, bool(given))
    return Reason(given, bool(given))


def _states_a_fact(sentences: list[str]) -> bool:
    return not _DESCRIBES.match(sentences[0]) or any(each.startswith(("The ", "Our ")) for each in sentences)


def _giving_reason(sentences: list[str]) -> str:
    for at, sentence in enumerate(sentences):
        if _GIVES_REASON.search(sentence):
            # What comes before is what "this" or "otherwise" refers to.
            fitting = (start for start in range(at) if len(" ".join(sentences[start : at + 1])) < LONGEST_REASON)
            return _fitted(sentences[next(fitting, at) :])
    return ""


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + "…"


def evidence(commit: Commit) -> list[Evidence]:
    """The commit, its pull request, and the tickets and pages that it names."""
    message = f"{title(commit.subject)}\n{commit.body}"
    named = [Evidence("ticket", number) for number in _ISSUE.findall(message) if number[1:] != commit.pr]
    named += [Evidence(**each) for each in citations_in(message) if each["type"] in ("ticket", "url")]
    own = cited(commit)
    return own + [each for each in dict.fromkeys(named) if len(each.ref) < LONGEST_REASON][:_MOST_CITED]


def _blocks(body: str) -> Iterator[tuple[str, bool]]:
    """Each paragraph and each item of a list, on one line, and whether it is such an item."""
    lines: list[str] = []
    is_listed = False
    for line in [*_FENCED.sub("", body).split("\n"), ""]:
        text = line.strip()
        is_prose = text and not _NO_PROSE.match(text) and (lines or not line.startswith(("    ", "\t")))
        bullet = _BULLET.match(text)
        if lines and (bullet or not is_prose):
            yield " ".join(" ".join(lines).split()), is_listed
            lines = []
        if is_prose:
            is_listed = is_listed if lines else bool(bullet)
            lines.append(text[bullet.end() :] if bullet else text)


def _sentences(text: str) -> list[str]:
    said = split_sentences(text[:3000], when=_BEFORE_A_START)
    kept = (_REFERENCE.sub("", each).strip() for each in said if not _ASIDE.search(each))
    sentences = [_HANDLE.sub(r"\1 someone", each) for each in kept if _WORD.search(each)]
    return sentences if len(_WORD.findall(" ".join(sentences))) >= _FEWEST_WORDS else []


def _fitted(sentences: list[str]) -> str:
    text = sentences[0]
    for sentence in sentences[1:]:
        if len(text) + len(sentence) >= LONGEST_REASON:
            break
        text += f" {sentence}"
    return clipped(text, LONGEST_REASON)
