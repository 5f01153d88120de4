"""The cautious rules: a sentence is kept only if its wording says outright that something is settled. English only."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from tenure.memory.sentences import migration_in
from tenure.model.facts import Kind
from tenure.sources.extraction.prose import Sentence, sentences

Voice = Literal["person", "author", "user", "agent"]
"""A person among people; the author of a change, who explains it; a user who instructs an agent; or that agent, which
can report a fix but decides nothing."""


class Claim(NamedTuple):
    kind: Kind
    quote: str
    """The source's own words, on one line."""
    line: int = 0
    """How many lines of the message come before it."""
    text: str = ""
    """The fact, if the quote cannot stand alone."""
    subject: str = ""
    """What it is about, if the same words said elsewhere would be another fact."""


_LONGEST_SENTENCE = 450
_LONGEST_QUOTE = 700
_MOST_CONTEXT = 2
_AGENTS = ("assistant", "agent", "claude", "codex", "copilot", "gemini", "ai", "bot")

_OPENING = re.compile(
    r"(?i)(?:(?:ok(?:ay)?|so|and|but|also|yes|yeah|no|nope|right|agreed|note|fyi|reminder|btw|well|finally|actually"
    r"|please"
    r"|for the record|in the end|as discussed|in general|remember|found it|(?:it )?turn(?:s|ed) out"
    r"|@[\w-]+)\b[,:!.]?(?: that)? (?:[-\u2014] )?)*"
)
_WE = r"(?:we|the team|the maintainers)(?:'ve| have| has| had)?(?: (?:all|now|just|finally|already|therefore|then))?"
_I_OR_WE = r"(?:i|we)(?:'ve| have| had)?(?: (?:also|first|already|initially|originally))?"
_REASON = re.compile(
    r"(?i)\b(?:because|since(?! then| \d)|so that|so (?:we|it|they|the)|in order to|to (?:avoid|prevent|keep|ensure)"
    r"|due to|otherwise)\b|, as (?!well|in |per |discussed|suggested|announced|requested|\w+ed\b)"
)
_BECAUSE = rf"(?=.*(?:{_REASON.pattern.removeprefix('(?i)')}))"
_FAILED = (
    r"(?:fail\w*|br(?:oke|eaks?)|crash\w*|dead-?lock\w*|leak\w*|h[au]ngs?|slow\w*|worse|flaky|too \w+|lost|dropped"
    r"|corrupt\w*|caused|timed out|(?:did|does|could|can)(?:n't| not|not|'t) (?:work|scale|help|handle|support|keep up)"
    r"|abandoned|reverted|rolled (?:it )?back|gave up|ran out)"
)
_TROUBLE = (
    r"(?:fail(?:s|ed|ing|ures?)?|crash\w*|br(?:oke|oken|eaks?|eaking)|dead-?lock\w*|leak\w*|h[au]ng(?:s|ing)?|bugs?"
    r"|\w*errors?|\w*exceptions?|panic\w*|segfault\w*|regression|corrupt\w*|race|flak\w+|time(?:d |s )?outs?"
    r"|overflow\w*"
    r"|incorrect\w*|wrong\w*|silently|infinite|threw|stale|lost|twice|slow\w*|outage|[45]\d\ds?)"
)
# After "always" or "never", only a verb's plain form gives an order.
_VERB = (
    r"(?:(?:prefer|render|register|filter|alter|embed|apply|rely|disable)\b|(?!\w+(?:[^e]ed|er|al|ing|ly|ble|[^s]s)\b))"
)
_NO_VERB = (
    r"(?!(?:mind|been|had|the|an?|true|false|good|nice|happy|glad|again|seen|saw|heard|knew|got|did|was|in|on)\b)"
)
_FORMERLY = r"(?:previously|before this (?:change|commit|fix|patch))\b"
_WENT_WRONG = r"(?:failed|crashed|broke|leaked|hung|deadlocked|threw|silently \w+ed)"
_CHANGED = r"(?:we|now|no longer|remov\w+|drop\w*|replac\w+|switch\w*|keeps?|kept|stays?|avoid\w*|disabl\w+|pinned)"
_CODE_NAME = r"(?-i:NAME|\w_\w|\w\(\)|[a-z][A-Z])"
_CHOICE = (
    r"(?:use|support|allow|accept|depend on|rely on|expose|store|keep|ship|require|mock|commit|log|call|import|run)"
)
_ADOPT = r"(?:us(?:e|ing)|adopt(?:ing)?|support(?:ing)?|(?:mov|migrat)(?:e|ing) to|switch(?:ing)? to)"
_NAMED = r"(?!(?:th(?:is|at|e|ese|ose|em)|it|any\w*)\b)"
"""What follows is called by its own name, and so can be understood away from the discussion."""

# The first that matches gives the kind. An opening such as "OK, so" has been taken off.
_RULES: Sequence[tuple[Kind, str]] = (
    ("rejected", rf"\b{_WE} (?:decided (?:against|not to)|rejected|ruled out|gave up on|abandoned)\b"),
    ("rejected", rf"\bi (?:decided (?:against|not to)|rejected|ruled out)\b{_BECAUSE}"),
    ("rejected", rf"^{_I_OR_WE} (?:tried|evaluated|experimented with) (?!to ).*(?:[,;:]| but| and) .*\b{_FAILED}\b"),
    ("rejected", rf"^{_I_OR_WE} (?:tried|considered|evaluated|looked at) (?!to ).*\b(?:but|however)\b{_BECAUSE}"),
    ("rejected", rf"^(?:unfortunately,? )?we (?:can't|cannot|won't|will not) (?:just |ever )?{_CHOICE}\b{_BECAUSE}"),
    ("rejected", r"\b(?:does|did|will|wo)(?:n't| not) (?:work|help|scale)(?: for us| here)?,? because\b"),
    ("rejected", rf"^tried (?!to ).*(?:[,;:]| but| and) .*\b(?:{_FAILED}|made no difference)\b"),
    ("rejected", rf"^we(?:(?:'re| are) not going to| won't| will not) (?:be )?{_ADOPT} {_NAMED}"),
    (
        "rejected",
        rf"^(?:we(?:'re| are) not going with|let's not {_ADOPT}) {_NAMED}" rf"(?:{_BECAUSE}|.*[,;:] (?:it|they)\b)",
    ),
    (
        "rejected",
        rf"^{_I_OR_WE} (?:tried|considered|evaluated|looked at) .*\b(?:rejected|ruled it out|decided against)",
    ),
    ("rejected", r"^rejected:|\b(?:was|were) (?:rejected|ruled out) because"),
    ("decision", r"^(?:final )?(?:decision|decided|resolved|agreed)\**:"),
    ("decision", rf"\b(?:{_WE}|it was) (?:decided|agreed (?:to|on|that)|settled on|chose|opted|standardi[sz]ed on)\b"),
    ("decision", rf"^{_WE} (?:went with|picked|adopted)\b|^we(?:'re| are) (?:going|sticking|staying) with\b"),
    ("decision", rf"^(?:we(?:'ll| will)|let's) (?:go|stick|stay) with\b|^we(?:'ll| will) (?:use|keep)\b{_BECAUSE}"),
    (
        "decision",
        r"^we(?:'ll| will) use (?!th(?:is|at|e)\b|it\b).{2,40} (?:for|as) |^we(?:'re| are) moving from .+ to ",
    ),
    ("decision", rf"^(?:{_WE}|we(?:'re| are)) (?:switch|migrat|mov)(?:ed|ing) (?:over )?to {_NAMED}{_BECAUSE}"),
    (
        "decision",
        rf"^let's (?:use|adopt|switch to|standardi[sz]e on) {_NAMED}"
        rf"(?:[^,;]{{2,40}} for (?:the|all|our) |{_BECAUSE})",
    ),
    (
        "decision",
        rf"^we(?:'re| are) going to use {_NAMED}.{{2,40}} (?:for|as) "
        r"|^the (?:final )?decision (?:is|was) to\b",
    ),
    ("decision", r"^we(?:'ll| will) keep (?!th(?:is|at)\b|it\b).{2,60}(?: and not|, not| instead of| rather than) "),
    ("decision", rf"^we no longer (?:use|support) {_NAMED}"),
    ("decision", rf"^i(?:'ve| have)? (?:decided|chose|opted|went with)\b{_BECAUSE}"),
    ("decision", rf"^(?!i\b).*\b(?:deliberately|intentionally|on purpose|by design)\b{_BECAUSE}"),
    ("decision", rf"^we (?:now |only |don't |do not )?{_CHOICE}\b{_BECAUSE}"),
    ("decision", rf"\b(?:us(?:e|es|ed|ing)|keeps?|stor(?:e|es|ed)|now)\b.* (?:instead of|rather than)\b{_BECAUSE}"),
    (
        "decision",
        r"\b(?:is|are) (?:necessary|needed|required|important|kept|pinned|disabled),? (?:here )?(?:because|since)",
    ),
    (
        "decision",
        rf"^we (?:now )?(?:must(?! be careful)|need to|have to|avoid|pin|disable|don't want to"
        rf"|do not want to)\b{_BECAUSE}",
    ),
    (
        "decision",
        r"^the (?:main )?(?:reason|rationale) (?:for \w+ing|(?:why |that )?we|behind) .{3,100} is (?:that|to"
        r"|because)\b",
    ),
    (
        "fix",
        r"^(?:root cause|solution|(?-i:Fix|FIX)(?=.*\.$))\**:"
        r"|(?:^|\bthe )root cause (?:of .{1,80} )?(?:was|is|turned out)\b",
    ),
    ("fix", r"^the (?:fix|workaround) (?:for .{1,80} )?(?:was|is)(?: to\b|:| \w+ing\b)|^the solution was to\b"),
    ("fix", r"^(?:we |i )?(?:fix|fixed|solved|resolved|worked around)(?: (?:this|it|that|the .{1,60}))? by \w+ing\b"),
    ("fix", r"^the (?:\w+ )?(?:bug|problem|issue|cause|culprit) was(?::| (?:that|because|an?|the|in|NAME)\b)"),
    ("fix", rf"\b(?:{_TROUBLE}|this|it|problem|issue)\b.* (?:was|were|is|are) caused by\b"),
    ("fix", rf"^the (?:\S+ ){{0,3}}{_TROUBLE} (?:(?:came|was coming) from|(?:was|were) due to) "),
    ("fix", rf"^(?!i\b).*\b(?:caus(?:ed|ing)|(?:led|leading) to|result(?:ed|ing) in)\b.{{0,80}}\b{_TROUBLE}\b"),
    ("fix", rf"\b(?:{_WENT_WRONG}|(?:was|were) (?:failing|flaky))\b.* because\b"),
    ("fix", rf"\b{_TROUBLE}\b.* (?:happen|occur)\w* because\b|^{_FORMERLY}.{{25,}}\b{_TROUBLE}\b"),
    ("fix", rf"\b(?:results in|causes|leads to)\b.{{0,60}}\b{_TROUBLE}\b.* because\b"),
    ("fix", rf", (?:so|which) (?!we\b|i\b).{{0,160}}\b(?<! a )(?<!that )(?<!the ){_WENT_WRONG}\b"),
    ("fix", r"^\w+ing .{3,100} (?:fixed|solved|resolved) (?:it|the)\b"),
    (
        "convention",
        r"^the convention (?:here|in this \w+) is\b|^rule of thumb:|^we .* in this (?:repo\w*|code ?base)\W*$",
    ),
    ("convention", r"^(?:don't|do not) use (?!th(?:is|at|e)\b|it\b)[^,;]{2,40} for [^,;]{2,40}[,;] use\b"),
    ("convention", rf"^(?!i\b|you\b)[^,]{{3,60}} must(?! be careful| have)\b{_BECAUSE}"),
    ("decision", r"\b(?:deprecat(?:e|es|ed)|drop(?:s|ped)?)\b.{0,80} in favou?r of (?:the )?(?:NAME|\w+[._]\w)"),
    ("convention", r"^(?:convention|rule|policy)\**:|\b(?:our|the (?:team|project)'s) (?:convention|policy|rule) is\b"),
    ("convention", r"^(?:by convention|as a rule|from now on|going forward)\b|\b(?:from now on|going forward)\W*$"),
    (
        "convention",
        rf"^(?:in this (?:repo\w*|project|code ?base),? )?(?:we )?(?:should |must )?(?:always|never) {_NO_VERB}{_VERB}",
    ),
    ("convention", r"^in this (?:repo\w*|project|code ?base),? (?:we|all|use|don't|do not)\b"),
    ("convention", r"^(?:all|every|new) [^,]{1,60} must\b|^[^,]{3,60} must (?:always|never)\b"),
    ("convention", rf"^{_NAMED}(?!you\b)[\w -]{{2,40}}s should (?:always|never)\b"),
    ("convention", r"^we use [^,]{1,60}(?:, not|, never| instead of| rather than| everywhere| for (?:all|every))\b"),
    ("preference", r"^(?:we (?:generally |usually )?|i (?:always|generally|usually|strongly) )prefer\b"),
    (
        "preference",
        r"^i prefer (?!th(?:is|at|e)\b|it\b|NAME and)[^;]{1,60} (?:over|to|rather than|instead of) |^preference\**:",
    ),
    ("preference", rf"^i (?:personally )?prefer {_NAMED}(?!to |not |\w+ing |an? |your )[\w -]{{2,40}}s(?: btw)?\W*$"),
    ("preference", rf"^i(?:'d rather we (?:always )?use| like(?=.* better than )) {_NAMED}.{{2,40}} than "),
)
# Advice that goes beyond one line. From the author of a change, the same words only say what it does.
_ADVICE: Sequence[tuple[Kind, str]] = (
    ("convention", rf"^(?:don't|do not) (?:ever )?(?:use|call) {_NAMED}[^,;]{{2,40}} (?:for|without) {_NAMED}"),
    (
        "convention",
        rf"^use {_NAMED}[^,;]{{2,40}} (?:instead of|rather than) [^,;]{{2,40}} (?:in|for) {_NAMED}[\w ]+s\W*$",
    ),
    ("preference", rf"^prefer {_NAMED}[^,;]{{2,40}} over "),
)
# Said to an agent, these are standing orders. Said in a review, they are about one line.
_ORDERS: Sequence[tuple[Kind, str]] = (
    ("preference", r"^i (?:prefer|(?:don't|do not) like|hate|(?:always|never) want)\b"),
    ("convention", r"^(?:we )?(?:don't|do not|stop|avoid) (?:ever\b|us(?:e|ing)\b)|^we (?:only )?use\b"),
    ("convention", r"^(?:use|prefer) [^,]{1,60}(?:, not|, never| instead of| rather than| over| for (?:all|every))\b"),
    ("convention", r"^(?:make sure (?:to|you) |you (?:should|must) )(?:always|never)\b"),
)
# Whoever describes a change gives reasons for the record. In a reply, the same words are mostly one side of a debate.
_EXPLANATIONS: Sequence[tuple[Kind, str]] = (
    ("fix", rf"\b{_TROUBLE}\b.*(?:\bbecause\b|, so (?!that|we\b))|, so .*\b{_TROUBLE}\b"),
    (
        "fix",
        rf"\bcaus(?:ed|es|ing) (?:.{{0,80}}\b{_TROUBLE}\b|(?:issues|problems) wh)|\bcaus(?:ed|ing) .{{1,80}} to \w",
    ),
    ("fix", r"\b(?:incorrectly|erroneously|wrongly|(?<!than )(?<!of )silently) \w+(?:ed|ing|s)\b"),
    ("fix", r"\bfix(?:es|ed)? (?:an? |the )?(?:\S+ ){0,3}(?:bug|regression|crash|leak)\b.{0,50}\b(?:where|when)\b"),
    ("fix", r"^(?:this|that|it)(?: is|'s| was) because\b.{20}"),
    ("decision", rf"^(?!{_FORMERLY})(?:.*\b{_CHANGED}\b.*|(?=.*{_CODE_NAME}).{{15,}})\bbecause\b.{{20}}"),
    ("decision", r"(?:^|, )decided to\b|\bthe decision was to\b|\b(?:stays?|is|are) deliberately\b"),
)
_HEADINGS: Sequence[tuple[Kind, str]] = (
    ("decision", r"(?:key )?decisions?(?: made| taken)?|decided|agreed"),
    ("convention", r"conventions"),
)
_MORE_RULES = {"person": _ADVICE, "user": (*_ORDERS, *_ADVICE), "author": _EXPLANATIONS}

_UNSETTLED = re.compile(
    r"(?i)\b(?:maybe|perhaps|possibly|probably|presumably|likely|might|may|could(?!n't| not)|would\w*|if|unless|whether"
    r"|suppose|imagine|seem\w*|think|thought|guess|suspect|believe|wonder\w*|hope\w*|assum\w+|sure(?! to| you)|unsure"
    r"|suggest\w*|propos\w+|consider|said|says|claim\w*|afai\w+|iiuc|imh?o|not yet|ideally|alternatively|once we"
    r"|until we|before we|when we|should(?! always| never)|shouldn't|can(?!'t|not)|let me)\b|\w'd\b"
)
_PASSING = re.compile(
    r"(?i)\?\s|[?:][^\w?:]*$|\b(?:nit|n?ack|utack|lgtm|thanks?|sorry|todo|rebas\w+|squash\w*|force.push\w*|typo"
    r"|follow.?up|(?:separate|another|next|future) (?:pr|pull request)|for now|for the moment|right now|this time"
    r"|today(?!'s)|tomorrow|tonight|temporar\w+|for this (?:task|one|test|change)|i'll|i will|kidding|lol|haha|jk|lunch"
    r"|meet(?:ing)? (?:at|on|again)|unrelated|incidentally|postpone|reschedule|(?:above|below)(?! \d)|your)\b"
)
# What "I" did is a story, and what "you" should do a request. The rest is about the change's form, not its content.
_ASIDE = re.compile(
    r"(?i)\b(?:i|me|my|you|imh?o|breaking change|backwards.compatible|the tests?|this test|diff|commits|already)\b"
    r"|^(?:\(|but\b)"
)
_TAKEN_BACK = re.compile(
    r"(?i)\W*(?:just kidding|jk\b|(?:actually|wait),? (?:no\b|scratch)|scratch that|never ?mind"
    r"|.{0,12}(?:not |un)related)"
)
_POINTS_BACK = re.compile(
    rf"{_OPENING.pattern}(?:(?:nb: )?(?:this|that|it|these|those|they)\b|instead,"
    r"|the (?:fix|workaround|solution|root cause|bug|problem|issue|cause|culprit) (?:was|is)"
    r"|(?:we |i )?(?:fix|fixed|solved|resolved)(?: this| it| that)? by|\W*fix\W*:)"
)
_CURE = re.compile(
    r"(?i)(?:now|instead|to (?:fix|correct|solve) this|the (?:fix|solution)|solve"
    r"|this (?:commit |change |PR )?fixes)\b.{20}"
)
_VAGUE = re.compile(
    r"(?i)(?<!(?:but|and) rejected )(?<!(?:but|and) decided against )\b(?:it|this|that|these|those|them|here|there)\W*$"
    r"|\b(?:this|that) (?:one|approach|way|option|layout|case)\b"
    r"|\b(?:do|make|keep|use|of|tried(?: \w+ing)?) (?:it|this|that)\b"
)
_PLAIN_WORD = re.compile(
    r"a|about|after|against|agreed|all|also|always|an|and|any|are|as|at|be|because|been|but|by|can|decided|decision"
    r"|did|do|does|don|for|from|go|going|had|has|have|i|in|is|it|its|just|let|ll|never|no|not|now|of|ok|on|one|or"
    r"|our|please|re|s|should|so|t|than|that|the|their|them|then|there|these|they|this|those|to|too|us|use|ve|was|we"
    r"|were|what|which|will|with|yes|you"
)
_FEWEST_WORDS = 2


def claims_in(text: str, voice: Voice = "person") -> list[Claim]:
    """What one message states outright. Each quote is a stretch of the text, with its spacing tidied."""
    return list(_claims(text, list(sentences(text)), voice))


def _claims(text: str, said: Sequence[Sentence], voice: Voice) -> Iterator[Claim]:
    speakers = {sentence.speaker.lower() for sentence in said} - {""}
    kinds = [_kind(each.text, _voice(each, voice, speakers), _listed_as(each)) for each in said]
    line = counted = free = 0
    for at, kind in enumerate(kinds):
        if not kind or at < free or (at + 1 < len(said) and _TAKEN_BACK.match(said[at + 1].text)):
            continue
        first = last = at
        while first > max(free, at - _MOST_CONTEXT) and _leans(said[first]) and _is_context(said, first - 1):
            first -= 1
        if kind != "fix" and first == at and _leans(said[at]):
            continue
        # A cause and its cure are one fact.
        while kind == "fix" and last + 1 < len(said) and said[last + 1].follows:
            if kinds[last + 1] != "fix" and not _is_cure(said[last + 1]):
                break
            if said[last + 1].end - said[first].start > _LONGEST_QUOTE:
                break
            last += 1
        free = last + 1
        if said[last].end - said[first].start > _LONGEST_QUOTE:
            first = at
        quote = " ".join(each.text for each in said[first:free])
        line, counted = line + text.count("\n", counted, said[first].start), said[first].start
        yield Claim(kind, quote, line)


def _voice(sentence: Sentence, voice: Voice, speakers: set[str]) -> Voice:
    """A pasted conversation says who speaks, as `User:` and `Assistant:`."""
    if voice in ("user", "agent") or len(speakers) < 2:
        return voice
    if speakers.isdisjoint(_AGENTS):
        return "person"
    return "agent" if sentence.speaker.lower() in _AGENTS else "user"


def _listed_as(sentence: Sentence) -> Kind | None:
    """Minutes list what was settled under a heading that says so."""
    return next((kind for kind, heading in _HEADINGS if re.fullmatch(heading, sentence.listed_under, re.I)), None)


def _leans(sentence: Sentence) -> bool:
    """Whether it makes sense only after the sentence before it."""
    return bool(_POINTS_BACK.match(sentence.text) or _VAGUE.search(_REASON.split(sentence.text)[0]))


def _is_cure(sentence: Sentence) -> bool:
    return bool(_CURE.match(sentence.text)) and not _PASSING.search(sentence.text)


def _is_context(said: Sequence[Sentence], at: int) -> bool:
    return said[at + 1].follows and len(said[at].text.split()) > 3 and not _PASSING.search(said[at].text)


def _kind(sentence: str, voice: Voice, listed_as: Kind | None) -> Kind | None:
    if len(sentence) > _LONGEST_SENTENCE:
        return None
    # What stands in quotes or code marks is mentioned, not said.
    words = re.sub(r'`[^`]*`|"[^"]*"|\u201c[^\u201d]*\u201d|https?://\S+', "NAME", sentence)
    words = words.replace("\u2019", "'").lstrip("*_")
    # Manners, and the "your" of a standing rule, do not make a remark a passing one.
    words = re.sub(r"(?i)^thanks(?: all| everyone| folks)?, (?=we\b)", "", words)
    words = words.replace(" your ", " the ") if re.match(r"(?i)(?:please )?(?:always|never) ", words) else words
    # A reason may speak of what would happen, and a rule have a condition; the claim itself may not.
    claim = _REASON.split(words)[0]
    if re.match(r"(?i)(?:please |we )?(?:always|never|decided)\b", claim):
        claim = re.split(r" (?:if|unless|whether) ", claim)[0]
    if re.match(rf"(?i){_FORMERLY}", claim):
        claim = claim.replace(" would ", " ")
    claim = re.sub(r"(?i)\bi'd rather we\b", "", claim)
    if _PASSING.search(words) or _UNSETTLED.search(claim):
        return None
    telling = {word for word in re.findall(r"\w+", words.lower()) if not _PLAIN_WORD.fullmatch(word)}
    if len(telling) < (1 if re.search(r"NAME|\b(?:use|with|on|against|chose) ", words) else _FEWEST_WORDS):
        return None
    is_aside = voice == "author" and _ASIDE.search(words)
    rules = (*_RULES, *(() if is_aside else _MORE_RULES.get(voice, ())))
    said = words[_OPENING.match(words).end() :]  # type: ignore[union-attr]
    kind = next((kind for kind, rule in rules if re.search(rule, said, re.IGNORECASE)), listed_as)
    if voice == "agent":
        return kind if kind in ("fix", "rejected") else None
    is_announced = voice == "user" or re.match(r"(?i)we\b|.* (?:is|are|been) (?:now )?deprecated\b", words)
    return "deprecation" if is_announced and migration_in(sentence) else kind
