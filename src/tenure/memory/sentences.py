"""What a plain sentence states outright. The grammar is a short list of whole sentences, so that a negation, a question
or a plan matches none of it.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tenure.memory.evidence import IN_TEXT
from tenure.model.sentence_ends import CLAUSE, split_sentences

_BREAK = (
    r"because|since|due|as|for|in|on|at|so|after|to|but|and|or|with|when|where|while|if|unless|until|only|except|by|from"
    r"|across|within|inside|last|next|this|today|yesterday|tomorrow|now|instead|which|that|it|was|is|has|had|not|never"
    r"|no|nothing|nowhere|anything|everywhere|rather|will|would|should|may|might|could|temporarily|partly|partially"
    r"|any|anymore"
)
_WORD = rf"(?!(?:{_BREAK})\b(?![-./_]\w)|\d+ \w+ ago)(?:`[^`]{{1,200}}`|[\w@.][\w@./+#:-]{{0,200}}(?<![.:])(?:\(\))?)"
_OLD, _NEW = (rf"(?:the |using )?(?P<{role}>{_WORD}(?: {_WORD}){{0,3}})" for role in ("old", "new"))
_WE = r"(?:(?:we|i|the team|the project|this project|the repo|the codebase)(?:['\u2019]ve| have| has)? )?"
_DONE = rf"{_WE}(?:(?:just|now|finally|recently|already|fully|completely) )?"
_BEEN = r"(?:is|are|was|were|has been|have been)(?: now)?"
_STATEMENTS = tuple(
    rf"{statement}(?P<tail>(?:[ ,;:(].*)?)"
    for statement in (
        rf"{_DONE}(?:moved|migrated|switched|changed|ported)(?: over| away| back)?(?: (?P<object>[\w .-]{{1,60}}?))?"
        rf" (?:from|off) {_OLD}(?: over| back)? (?:to|onto) {_NEW}",
        rf"{_DONE}(?:moved|migrated|switched)(?: over| back)? to {_NEW} from {_OLD}",
        rf"{_DONE}(?:replaced|swapped)(?: out)? {_OLD} (?:with|by|for) {_NEW}",
        rf"{_DONE}(?:dropped|deprecated|retired|abandoned|ditched) {_OLD} in favou?r of {_NEW}",
        rf"{_OLD} {_BEEN} (?:replaced (?:by|with)|superseded by|(?:deprecated|dropped) in favou?r of) {_NEW}",
        rf"{_OLD} {_BEEN} deprecated[,;:.]? (?:so |please )?use {_NEW}(?: instead)?",
        rf"(?:we |always |please )?(?:now )?use {_NEW},? (?:instead of|rather than) {_OLD}",
        rf"(?:we |please )?(?:(?:don['\u2019]?t|do not|never|no longer) use|stop using|avoid) {_OLD}(?: any ?more)?"
        rf"(?:[,;:.]| ?[-\u2013\u2014]) ?(?:but |please |always |we )?(?:use|prefer) {_NEW}(?: instead)?",
        rf"{_OLD} (?:is|are|has been|have been)(?: now)? deprecated",
        rf"{_DONE}(?:deprecated|stopped using|no longer use) {_OLD}",
    )
)
_HINT = re.compile(
    r"(?i)\b(?:mov|migrat|switch|chang|port|replac|swapp|supersed|deprecat)ed\b|in favou?r|instead|rather"
    r"|\b(?:use|using|prefer)\b"
)
_UNSURE = re.compile(
    r"(?i)\?|\b(?:revert\w*|roll(?:ed|ing)? (?:it |that )?back|(?:moved|switched|went|going) back|undid|undone"
    r"|not (?:true|yet|really)|hypothetical\w*|maybe|perhaps|kidding)\b"
)
_NOT_A_NAME = re.compile(
    r"(?i)\b(?:if|whether|maybe|perhaps|once|suppose|assume|imagine|nobody|neither|none|think|we|they|i)\b"
)
_REASON = re.compile(
    r"(?i)(?:^|[ ,(])(?:because of|because|due to|owing to|so that|in order to|since(?! \d| \w+ \d{4})) "
)
_BENEFIT = re.compile(
    r"(?i)(?:for|to get|to gain) .*\b(?:support|speed|performance|reasons?|safety|security|simplicity)"
)
_WHEN = re.compile(
    r"(?i)\b(?:(?:on|in|since|as of) ((?:\d\d?(?:st|nd|rd|th)? )?(?:[a-z]{3,9}\.?,? )(?:\d\d?(?:st|nd|rd|th)?,? )?\d{4}"
    r"|\d{4}(?:-\d\d){0,2}|\d\d?[/.]\d\d?[/.]\d{2,4})|(yesterday|last (?:week|month|year|[a-z]{3,6}day)|\d+ \w+ ago))\b"
)
_FILLER = re.compile(r"(?i)\b(?:everywhere|today|now|see|in|across the (?:board|project|codebase))\b|[^\w\s]")
_REFERENCE = re.compile(
    r"\((?:(?i:see|cf|per|refs?)\b[^()]*|[A-Z]{2,5}[ -]?#?\d+)\)|[,;] (?i:see) [^()]*$|, not [\w.@/-]+(?=,|$)"
)
# A remark on the new thing gives a reason. Any other aside, such as "(billing service)", may limit the claim.
_REMARK = re.compile(
    r"(?i)(?:[,;:]? \(?which |(?:[,;:] (?:as )?| as | \(| [-\u2013\u2014]+ )(?=(?:it|its|they|much|far|more|less|fewer"
    r"|better|(?:\d+x )?(?:fast|small|simpl|saf|cheap|light|quick|easi|strict)er)\b))"
    r"(?!.*\b(?:only|except|unless|until|but|will|would|plan\w*|partly|so far)\b)"
)
_LONGEST_SENTENCE = 1_000


class Migration(NamedTuple):
    """A sentence's claim that one thing has replaced another."""

    old: str
    new: str
    """Empty if the old thing is deprecated and nothing takes its place."""
    why: str | None
    when: str | None
    qualifier: str
    """Words that may limit the claim, such as "in the billing service"."""


def migration_in(text: str) -> Migration | None:
    text = " ".join(text.split())
    if len(text) > _LONGEST_SENTENCE or not _HINT.search(text):
        return None
    opening = re.match(r"(?i)(?:(?:decision|note|update|fyi): )?((?:on|in|since|as of) [^,]{4,30}, )?", text)
    assert opening
    sentences = split_sentences(text[opening.end() :], when=r"(?<!\?)(?= [A-Z(])(?! Use )")
    for statement in _STATEMENTS:
        match = re.fullmatch(statement, sentences[0].rstrip(".! "), re.IGNORECASE)
        if match and not _NOT_A_NAME.search(f"{match['old']} {match.groupdict().get('new', '')}"):
            afterwards = IN_TEXT.sub("", text[opening.end() + match.start("tail") :])
            found = _migration(match, opening[1] or "")
            # With no replacement to mark it, a longer phrase is more often a remark than a name.
            is_remark = not found.new and (found.qualifier or found.old.count(" ") > 1)
            return None if is_remark or _UNSURE.search(afterwards) else found
    return None


def _migration(match: re.Match[str], opening: str) -> Migration:
    tail = re.sub(r" ?\([\s,;]*(?:see[\s,;]*)?\)", "", IN_TEXT.sub("", match["tail"]))
    tail = _REFERENCE.sub("", tail)
    limits, *reason = _REASON.split(tail, maxsplit=1)
    if remark := _REMARK.search(limits):
        limits, reason = limits[: remark.start()], [f"{'it ' if 'which' in remark[0] else ''}{tail[remark.end() :]}"]
    if not reason and (benefit := _BENEFIT.search(limits)):
        limits, reason = limits[: benefit.start()], [limits[benefit.start() :]]
    limits = f"{opening} {limits}"
    when = _WHEN.search(limits)
    qualifier = _FILLER.sub(" ", f"{match.groupdict().get('object') or ''} {_WHEN.sub('', limits)}")
    why = re.sub(r",? (?:see|in)$", "", reason[0].strip(" ,;.")) if reason else None
    if why and why.count(")") > why.count("("):
        why = why.removesuffix(")")
    old, new = (match.groupdict().get(name, "").strip("`").removesuffix("()") for name in ("old", "new"))
    return Migration(old, new, why, when and (when[1] or when[2]), " ".join(qualifier.split()))


_CHOSEN = (
    r"use|uses|using|prefer|prefers|chose|choose|adopt|adopted|picked|standardi[sz]ed? on|go with|went with|stick with"
    r"|rely on|relies on|(?:go|goes) through|(?:done|made|sent|stored|kept|built|written|run|runs) (?:with|in|on|via)"
)
_NEGATED = re.compile(
    r"(?i)\b(?:not|never|no|avoid|stop|stopped|without|used to|instead of|than|if|whether|could|might|tried)\b"
    r"|n['\u2019]t"
)
_NOT_A_MEANS = re.compile(
    r"(?i)\b(?:careful|care|beware|compatib\w+|compar\w+|confus\w+|conflict\w*|deal\w*|issues?|problems?|when|where"
    r"|that|which|remove|replace|migrate|rewrite|delete|still|old)\b"
)
_AFTER_NAME = (
    r"(?=$|[.,;:!)](?:\s|$)| \("
    r"| (?:for|to|in|as|when|everywhere|because|over|instead|rather|with|on|only|library|package|module|\d+)\b)"
)


_MEMBER = r"(?:\.(?!(?:txt|py|js|ts|json|md|ya?ml|toml|lock|io|com|org|net)\b)[A-Za-z_]\w*)"


def is_member(name: str, spellings: Iterable[str]) -> bool:
    """Whether a name is that of a part of the thing, as `requests.Session` is of requests."""
    names = "|".join(map(re.escape, spellings))
    return re.fullmatch(rf"(?i)(?:{names}){_MEMBER}+(?:\(\))?", name) is not None


def recommends(text: str, spellings: Iterable[str]) -> bool:
    """Whether a text tells its reader to use the thing, rather than just mentioning it."""
    return _is_chosen(text, spellings, _CHOSEN)


def advises(rule: str, spellings: Iterable[str]) -> bool:
    """Likewise for a text that is known to be an order, such as "Format dates with moment"."""
    if re.search("(?i)deprecated|legacy", rule):
        return False
    means = "" if _NOT_A_MEANS.search(rule) else r"|call|import|with|via|through"
    return _is_chosen(rule, spellings, _CHOSEN + means)


def _is_chosen(text: str, spellings: Iterable[str], verbs: str) -> bool:
    names = "|".join(re.escape(spelling) for spelling in spellings)
    name = rf"(?:the |an? )?`?(?:{names}){_MEMBER}*(?:\([^()]{{0,80}}\))?`?"
    chosen = rf"\b(?:{verbs}) (?:only )?{name}{_AFTER_NAME}"
    named = (
        rf"^{name} is (?:our|the (?:standard|default|preferred))\b|^(?:our|the) [\w ]{{1,40}} is {name}{_AFTER_NAME}"
    )
    for clause in split_sentences(" ".join(text.split()), also=CLAUSE):
        match = re.search(f"{chosen}|{named}", clause, re.IGNORECASE)
        if match and not clause.endswith("?") and not _NEGATED.search(clause[: match.end()]):
            return True
    return False
