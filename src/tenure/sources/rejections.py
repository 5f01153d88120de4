"""A pull request that was closed unmerged, with a reason, is an approach that was rejected."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from tenure.memory.projector import CITES
from tenure.memory.reader import Memory
from tenure.memory.revise import retract
from tenure.model.facts import Evidence, Fact
from tenure.model.resources import Resource, Section
from tenure.model.times import shifted
from tenure.sources.extraction.keep import keep
from tenure.sources.extraction.prose import Sentence, sentences
from tenure.sources.extraction.rules import Claim

_LAST_MESSAGES = 3
_LONGEST_QUOTE = 600
_FEWEST_WORDS = 6

# The change went on elsewhere or lapsed, so nobody said no to it.
_HOUSEKEEPING = re.compile(
    r"(?i)\b(?:super[sc]eded|dup(?:e|licate)(?: of|\W*$)|obsolete|outdated|(?:is|as|gone|went) stale|inactiv\w+"
    r"|lack of (?:activity|interest|response|progress|support|time)|no (?:activity|response|time|longer needed)"
    r"|by mistake|my (?:fault|bad)|accident\w*|wrong (?:branch|repo\w*|base)|up for grabs|never ?mind|the noise"
    r"|(?:merged|landed|applied|included|fixed|implemented|done|picked(?: up)?) (?:in|as|via|by|into|with)"
    r" \W?(?:#|https?:|[0-9a-f]{7}|pr\b|master|main)"
    r"|(?:been|was|already) (?:merged|fixed)|cherry.?pick\w*|(?:open|opened|opening) (?:a new|another)|took care)"
    r"|\b(?:in favou?r of|replaced by|continued in|moved to) (?:the )?(?:pr |pull request )?\W?(?:#|https?:)"
)
_VERDICT = re.compile(
    r"(?i)\b(?:nack|reject\w*|declin\w+|won'?t ?fix|out of scope|not worth|isn't worth|decided (?:against|not)"
    r"|(?:we|i)(?:'re| are|'m| am)? (?:won't|will not|don't want|do not want|not going to|can't accept|cannot accept)"
    r"|(?:we|i)(?:'d| would) rather not|not (?:merging|taking|accepting)|clos(?:e|ed|ing)\b.*\b(?:because|since|as)\b)"
)
_CLOSING = re.compile(r"(?i)\bclos(?:e|ed|ing)\b")
_OBJECTION = re.compile(
    r"(?i)\b(?:not|no|never|cannot|too|against|worse|harder|slow\w*|breaks?|broke|unnecessary|already|because|since"
    r"|rather|prefer|stay\w*|stick\w*|inferior|regress\w+|adds|doubles|conflicts with|incompatible)\b|n't"
)
_COURTESY = re.compile(
    r"(?i)\?[^\w?]*$|\b(?:feel free|fwiw|for reference|hesitate|happy to|let me know|ping me|reopen|appreciate)\b"
    r"|^\W*(?:@\S+ |and )?(?:thanks?|thank you|sorry|hi|hello|hey)\b(?!.*(?:\b(?:but|however|closing)\b|[:;\u2014]))"
)


def settle(memory: Memory, pull_requests: Sequence[Resource]) -> Iterator[Fact]:
    """Propose the rejections among these, and withdraw the proposal for any that was reopened."""
    for each in pull_requests:
        citing = memory.project.keyed(f"{CITES}{name.type}:{name.ref}" for name in each.cited_as[:1])
        earlier = [record for record in citing if _is_rejection_of(each, record.fact)]
        if not each.closed_at:
            for record in (record for record in earlier if record.standing == "proposed"):
                retract(memory, record.id, "its pull request was reopened")
        elif not earlier and (found := reason_for(each)):
            quote, message = found
            claim = Claim("rejected", quote, text=f"Rejected \u201c{each.title}\u201d: {quote}", subject=each.name)
            tickets = [link for link in each.links if link.type == "ticket"][:3]
            place = [Evidence("url", url)] if (url := message.url or each.url) else []
            yield from keep(memory, [claim], [*each.cited_as[:1], *tickets, *place], each.closed_at).new


def _is_rejection_of(pull_request: Resource, fact: Fact) -> bool:
    """Two repositories may share a number, so the address must agree too."""
    threads = {each.ref.partition("#")[0] for each in fact.evidence if each.type == "url"}
    return bool(fact.quote) and fact.text.startswith("Rejected ") and pull_request.url in (None, *threads)


def reason_for(pull_request: Resource) -> tuple[str, Section] | None:
    """The words that say why, and their message. An objection counts if it came with the closing; a verdict, always."""
    assert pull_request.closed_at
    earliest, latest = shifted(pull_request.closed_at, days=-1), shifted(pull_request.closed_at, hours=1)
    messages = sorted((each for each in pull_request.sections[1:] if not each.heading), key=lambda x: x.time or "")
    last = [each for each in messages if (each.time or "") <= latest][-_LAST_MESSAGES:]
    for message in reversed(last):
        said = list(sentences(message.text))
        if _HOUSEKEEPING.search(" ".join(each.text for each in said)):
            return None
        is_last_word = message is last[-1] and message.author != pull_request.sections[0].author
        is_closing = (message.time or "") >= earliest and (is_last_word or _CLOSING.search(message.text))
        for quote in _stretches(said):
            words = quote.replace("\u2019", "'")
            if _VERDICT.search(words) or (is_closing and _OBJECTION.search(words)):
                return quote, message
    return None


def _stretches(said: Sequence[Sentence]) -> Iterator[str]:
    """The runs of sentences that are more than courtesy, each cut at a sentence's end if it is long."""
    for is_courtesy, run in groupby(said, lambda sentence: bool(_COURTESY.search(sentence.text))):
        quote = ""
        for sentence in () if is_courtesy else run:
            if (quote and not sentence.follows) or len(quote) + len(sentence.text) > _LONGEST_QUOTE:
                break
            quote = f"{quote} {sentence.text}".strip()
        if len(re.findall(r"(?<!\S)[^\W\d]\S*", quote)) >= _FEWEST_WORDS:
            yield quote
