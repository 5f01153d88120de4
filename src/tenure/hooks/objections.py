"""Say so when a prompt proposes what was rejected or deprecated. A weak match gets silence."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from tenure.hooks.hook import Hook
from tenure.hooks.knowledge import listed, memory_of
from tenure.hooks.proposals import Name, Proposal
from tenure.memory.anchors import looks_like_code
from tenure.memory.base import Base
from tenure.memory.projector import last_name
from tenure.memory.reader import Memory
from tenure.memory.recall import Question, answer
from tenure.memory.replacements import with_live_replacement
from tenure.memory.sentences import recommends
from tenure.memory.vocabulary import Vocabulary
from tenure.model.errors import TenureError
from tenure.model.facts import IN_FORCE, Fact
from tenure.model.lessons import LEARNED
from tenure.model.words import STOP_WORDS

_MOST = 3
_SPEAKS = (*IN_FORCE, "pending")
"""What failed on an abandoned branch is worth hearing too."""
_MOST_FETCHED = 200
_MOST_LOOKED_UP = 4
_MOST_REJECTIONS = 1_000
_LEADING = 3
"""So many terms at the start of a rejection are its subject, however the sentence goes on."""
# After one of these, a common word is the name of a thing, and does not just describe the next.
_SORTS = "library lib package module helper function class method client api framework decorator dependency directly"
_FOLLOWS = {*STOP_WORDS, *_SORTS.split(), ",", "(", "like", "rather", "everywhere"} - {
    "that",
    "which",
    "from",
    "who",
    "of",
}
# The words with which a rejection is told, as against those that say what was rejected.
_TELLING = """try tried attempt attempted consider considered evaluate evaluated reject rejected revert reverted abandon
abandoned decide decided against rule ruled out drop dropped roll rolled back use used using add added adding make
move switch approach idea option team work worked feat fix chore refactor perf introduce enable go went
proposal adopt"""
_REASON = (
    r"(?i)[;(]|[.:,]\s| [-\u2013\u2014] "
    r"|\b(?:because|but|since|due to|as it|so that|in favou?r|instead|and (?:it|we))\b"
)
_DECIDING = ("decision", "convention", "architecture")


class _Rejection(NamedTuple):
    fact: Fact
    terms: list[str]
    """What was tried, without why it failed."""
    names: list[str]
    """Those of the terms that name a product or some code."""


def object_to(hook: Hook, proposals: Sequence[Proposal]) -> None:
    with memory_of(hook) as memory:
        facts = objections(memory, proposals)
        facts = [fact for fact in facts if hook.first_time(fact.id, hook.call.text, hook.session.compactions)]
        lines = []
        for fact in facts:
            lines += [*listed([fact]), *(f"  In force {line}" for line in listed(_instead(memory, fact)))]
    if lines:
        hook.say(
            "\n".join(["The user's request seems to propose something that this project has turned down:", *lines])
        )


def objections(memory: Memory, proposals: Sequence[Proposal]) -> list[Fact]:
    found: dict[object, Fact] = {}
    for base in memory.bases:
        now = base.now()
        if not base.view.keyed(["kind:deprecation", "kind:rejected"], limit=1):
            continue
        telling = set(base.vocabulary.words(_TELLING))
        rejections = [
            _Rejection(record.at(now), *_approach(record.fact.text, base.vocabulary, telling))
            for record in base.keyed(["kind:rejected"], not_ended_at=now, limit=_MOST_REJECTIONS)
        ]
        for proposal in proposals:
            for fact in (*_named(base, proposal, now), *_described(rejections, proposal, base.vocabulary)):
                if fact.status in _SPEAKS and not _has_namesake(memory, fact, proposal):
                    # A written deprecation and a learned one may be about the same thing.
                    same = tuple(fact.about) if fact.kind == "deprecation" and fact.about else fact.id
                    if same not in found or found[same].origin == LEARNED:
                        found[same] = _with_replacement(base, fact, now)
    # A migration has said it already.
    former = () if found else (fact for proposal in proposals for fact in _former_choices(memory, proposal))
    return list((found or {fact.id: fact for fact in former}).values())[:_MOST]


def _former_choices(memory: Memory, proposal: Proposal) -> Iterator[Fact]:
    """A decision for the very thing that was superseded, if none in force is for it."""
    key = memory.project.vocabulary.key
    names = (written for name in proposal.names if name.cue != "place" for written, _ in _readings(name))
    for written in islice(names, _MOST_LOOKED_UP):
        found = answer(memory, Question(query=written, kinds=_DECIDING, history=True, limit=_MOST_FETCHED)).facts
        chosen = [each for each in found if key(each.value or "") == key(written) or recommends(each.text, [written])]
        if not any(each.status in IN_FORCE for each in chosen):
            yield from [each for each in chosen if each.status == "superseded" and each.kind != "convention"][:1]


def _has_namesake(memory: Memory, fact: Fact, proposal: Proposal) -> bool:
    """A bare name may just as well mean other code of that name, such as what the deprecated code was moved to."""
    if fact.kind != "deprecation" or not (symbols := [name.partition("(")[0] for name in fact.about if "::" in name]):
        return False
    leaf = last_name(symbols[0])
    if not any(name.words[0].strip("`()") == leaf for name in proposal.names if name.words):
        return False
    with suppress(TenureError):
        return any(each.id not in symbols and not each.is_test for each in memory.code.graph().named(leaf))
    return False


def _with_replacement(base: Base, fact: Fact, now: str) -> Fact:
    def in_force(keys: list[str]) -> list[Fact]:
        return [record.fact for record in base.keyed(keys, not_ended_at=now) if record.in_force(now)]

    return with_live_replacement(fact, base.vocabulary.key, in_force)


def _named(base: Base, proposal: Proposal, now: str) -> Iterator[Fact]:
    """The facts about a thing that the prompt names as the one to use."""
    key = base.vocabulary.key
    for name in proposal.names:
        for written, is_code in _readings(name):
            parts = written.split(".")
            keys = [f"about:{key(written)}", f"names:{key(written)}", f"called:{parts[-1]}", f"about:{key(parts[0])}"]
            for record in base.keyed(keys, not_ended_at=now, limit=_MOST_FETCHED):
                fact = record.at(now)
                subjects = [*fact.about, *([fact.value] if fact.kind == "rejected" and fact.value else [])]
                if fact.kind in ("deprecation", "rejected") and any(
                    _is_subject(fact, subject, written, is_code, name, proposal, base.vocabulary)
                    for subject in subjects
                ):
                    yield fact


def _readings(name: Name) -> Iterator[tuple[str, bool]]:
    """Each way to read the words as a name, and whether it is written as code."""
    for count in range(1, len(name.words) + 1):
        written = " ".join(name.words[:count])
        is_code = looks_like_code(written) or (count == 1 and written.endswith(("`", "()")))
        following = name.words[count].lower() if count < len(name.words) else ""
        is_word = count == 1 and written.islower() and not is_code
        # "The requests table" and "with requests that time out" are not about a library.
        if not (is_word and following and following not in _FOLLOWS and (name.is_definite or name.cue != "use")):
            yield written.strip("`").partition("(")[0], is_code or following in _SORTS.split()


def _is_subject(
    fact: Fact, subject: str, written: str, is_code: bool, name: Name, proposal: Proposal, vocabulary: Vocabulary
) -> bool:
    path, is_symbol, qualified = subject.partition("::")
    if not is_symbol and not re.search(r"\.(?:py|[cm]?[jt]sx?)$", path):
        return vocabulary.key(subject) in (vocabulary.key(written), vocabulary.key(written.partition(".")[0]))
    # A rejection is about the code where something was tried, and code is also named as the place to work in.
    if fact.kind == "rejected" or name.cue == "place":
        return False
    if not is_symbol:
        return written == path or (is_code and f"/{path}".rpartition(".")[0].endswith("/" + written.replace(".", "/")))
    qualified, _, parameter = qualified.rstrip(")").partition("(")
    if parameter and parameter not in re.findall(r"\w+", " ".join(proposal.words)):
        return False
    dotted = f".{path.rpartition('.')[0].removesuffix('/__init__').replace('/', '.')}.{qualified}"
    if "." in written or "::" in written:
        # A package may export it from its top, and a method is written after any object.
        owner, _, last = written.rpartition(".")
        is_own = owner.partition(".")[0] in path.split("/") or ("." in qualified and looks_like_code(last))
        return written == subject or dotted.endswith(f".{written}") or (is_own and dotted.endswith(f".{last}"))
    is_distinct = looks_like_code(written) or ("." not in qualified and (is_code or written[:1].isupper()))
    return is_distinct and dotted.endswith(f".{written}")


def _described(rejections: Sequence[_Rejection], proposal: Proposal, vocabulary: Vocabulary) -> Iterator[Fact]:
    """The rejections whose approach the prompt describes."""
    wanted = set(vocabulary.words(" ".join(proposal.words)))
    subjects = {whole for whole, _ in vocabulary.terms(" ".join(proposal.words))} - set(vocabulary.words(_TELLING))
    direct = {word for name in proposal.names for word in vocabulary.words(" ".join(name.words[:1]))}
    proper = set(vocabulary.words(" ".join(word for word in proposal.words[1:] if word[0].isupper())))
    for fact, terms, names in rejections:
        shared = [term for term in terms if term in wanted]
        if not shared or (names and names[0] not in wanted):
            continue
        if len(terms) == 1:
            is_strong = terms[0] in direct
        elif terms[0] in direct and (terms[0] in names or terms[0] in proper) and len(subjects - {*terms}) <= 1:
            is_strong = True  # It names the very thing, and no other purpose for it.
        elif shared[:_LEADING] == terms[:_LEADING]:
            is_strong = True
        elif names:
            is_strong = len(shared) >= 2 and len(shared) >= len(terms) * 0.4
        else:
            is_strong = len(shared) >= 2 and len(shared) >= len(terms) * (0.6 if terms[0] in wanted else 0.75)
        if is_strong:
            yield fact


def _approach(text: str, vocabulary: Vocabulary, telling: set[str]) -> tuple[list[str], list[str]]:
    text = re.sub(r"(?<=: )[\w./()-]+: ", "", text[:500])  # the label of a commit's subject
    for clause in re.split(_REASON, text):
        if re.match(r"(?i) ?(?:revert|go back|went back|roll back)(?:ed)? to ", clause):
            break  # This tells what the team returned to.
        terms = [whole for whole, _ in vocabulary.terms(clause) if whole not in telling and not whole.isdigit()]
        if terms:
            later = re.findall(r"(?<=[\w,] )[A-Z]\w+|`[^`]+`|\b\w+_\w+", clause)
            names = [whole for whole, _ in vocabulary.terms(" ".join(later)) if whole in terms]
            return list(dict.fromkeys(terms)), names
    return [], []


def _instead(memory: Memory, fact: Fact) -> list[Fact]:
    """What the team did instead, where the fact itself does not say."""
    if fact.replacement:
        return []
    if fact.status == "superseded":
        seen = set()
        while fact.superseded_by and fact.id not in seen:
            seen.add(fact.id)
            base, record = memory.find(fact.superseded_by)
            fact = record.at(base.now())
        return [fact] if fact.status in IN_FORCE else []
    if fact.topic:
        question = Question(topic=fact.topic, limit=2)
    else:
        purpose = re.search(r"(?i) (?:for|as) (.{3,100})", re.split(_REASON, fact.text)[0])
        # Any decision may be about the same file, but one that names the same product is likely the answer to it.
        products = " ".join(name for name in fact.about if not looks_like_code(name))
        question = Question(query=purpose[1] if purpose else products, kinds=_DECIDING, limit=3)
    found = answer(memory, question).facts if question.topic or question.query else []
    # What history tells in passing shares a word or two with almost anything.
    found = [each for each in found if fact.topic or each.origin != LEARNED or each.topic]
    return [each for each in found if each.status in IN_FORCE and each.id != fact.id and each.kind != "rejected"][:1]
