"""What a prompt asks to have used or done, as against what it asks about, forbids or wants removed."""

import re

from tenure.sessions.speech import sentences, spoken


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# The name after one of these is what is to be used.
_USES = _set(
    "use using reuse adopt introduce reintroduce add install import call calling try enable restore pick choose"
    " integrate prefer leverage invoke subclass extend setup create instantiate"
)
_MOVES = _set("switch switching move moving migrate migrating port convert change go going revert back return swap")
_PLACES = _set("store cache keep put save write rewrite run host implement build queue persist do redo reimplement")
_MEANS = _set("with via through")
_AGAINST = _set(
    "remove removing delete deleting drop dropping uninstall eliminate purge deprecate retire rid stop avoid ban"
    " disable don't dont never not no without shouldn't can't cannot won't undo rip strip ditch kill"
)
_REPLACES = _set("replace replacing swap substitute")
_LEAVES = _set("from off than")
# These open a question, a search or an account of things as they are.
_ENQUIRES = _set(
    "why what what's where where's who when which how is are was were does did has had isn't aren't explain describe"
    " find list show search grep locate count tell summarise summarize document review audit check look read inspect"
    " investigate debug fix compare understand remind the this that these those it it's there there's our my"
    " remember note record test mark warn flag"
)
_SUGGESTS = (
    *("how about", "what about", "what if", "why not", "why don't we", "why don't you", "is it ok to", "how do i"),
    *("is it okay to", "would it be", "wouldn't it be", "how can i", "how do we", "how can we", "do you think we"),
    *("is it a good idea to", "is it better to", "is it worth", "does it make sense to", "would it make sense to"),
    *("what do you think about", "what do you think of", "thinking of", "thinking about", "was thinking of"),
    *("was thinking about", "i'm thinking of", "i'm thinking about", "i'm going to", "we're going to", "how should i"),
)
_POLITE = _set(
    "please ok okay so now then next also and but just maybe perhaps hey great thanks yes yeah actually first finally"
    " can could would will should shall may might we you i let's lets let us me think want wanna need like i'd we'd"
    " i'll we'll to go ahead have must probably instead"
)
_RECOUNTS = _set("used tried had were was once still already currently previously decided dropped moved rejected know")
_RESUMES = _set("and then but so just please instead")
_FILLERS = _set(
    "a an the our that this some old good plain existing legacy same just up in on back again simple small new helper"
    " function library package class method module"
)
# "That calls X" and "tests for X" only point at a thing.
_POINTS = _set("that which who where why whether still")
_LONGEST = 20_000
_MOST = 40
_TOKEN = r"`[^`\n]{1,100}`|@?\w[\w./:@+#'-]{0,200}(?<![./:'-])(?:\(\))?|[,;:(]| - |[\u2013\u2014]"


class Name:
    """A place where a prompt names what is to be used."""

    def __init__(self, words: list[str], cue: str, is_definite: bool) -> None:
        self.words = words
        """The name is some of these, from the first on."""
        self.cue = cue
        """`use`, `means` ("with X") or `place` ("store it in X")."""
        self.is_definite = is_definite


class Proposal:
    """One sentence."""

    def __init__(self) -> None:
        self.words: list[str] = []
        """Those that say what is wanted."""
        self.names: list[Name] = []


def proposals_in(prompt: str) -> list[Proposal]:
    found = (_proposal(sentence) for sentence in sentences(spoken(prompt[:_LONGEST]).replace("\u2019", "'")))
    return [proposal for proposal in found if proposal.words][:_MOST]


def _proposal(sentence: str) -> Proposal:
    tokens = re.findall(_TOKEN, sentence)
    lowered = [token.lower() for token in tokens]
    proposal, at = Proposal(), 0
    while at < len(tokens):
        at, is_wanted = _opening(lowered, at)
        end = _clause_end(lowered, at)
        # "Fix the download using X" proposes X, though it asks for no new thing.
        if is_wanted or lowered[at : at + 1] in (["fix"], ["test"]):
            _read_clause(proposal, tokens[at:end], lowered[at:end], only_means=not is_wanted)
        at = end + (end == at)
    return proposal


def _opening(words: list[str], at: int) -> tuple[int, bool]:
    """Where a clause begins after its courtesies, and whether it asks for something to be done."""
    start = at
    while at < len(words):
        ahead = " ".join(words[at : at + 6]) + " "
        if suggestion := next((each for each in _SUGGESTS if ahead.startswith(f"{each} ")), ""):
            at += suggestion.count(" ") + 1
            if suggestion.endswith(("about", " of")):
                words[at - 1] = "use"
                return at - 1, True
            return at, True
        if words[at] in ("would", "could") and words[at + 2 : at + 3] in (["work"], ["help"], ["fit"]):
            words[at] = "use"
            return at, True
        is_going = words[at] == "go" and words[at + 1 : at + 2] != ["ahead"]
        if is_going or (words[at] not in _POLITE and words[at][-1].isalnum()) or words[at][0] == "`":
            break
        if words[at].endswith(")"):
            break
        at += 1
    if at >= len(words):
        return at, False
    first, before = words[at], words[start:at]
    # "We use X" and "do we use X" say or ask how things are.
    is_statement = before[-1:] in (["we"], ["i"]) and not {"can", "could", "should", "shall", "think"} & set(before)
    is_question = first == "do" and words[at + 1 : at + 2] in (["we"], ["you"], ["i"], ["they"])
    is_advice = first in ("the", "this", "it", "our") and not {"should", "must", "could"}.isdisjoint(words[at : at + 6])
    is_plain = not (first in _ENQUIRES or first in _RECOUNTS or is_question)
    return at, is_advice or (is_plain and (not is_statement or first in ("suggest", "propose", "recommend")))


def _clause_end(words: list[str], start: int) -> int:
    for at in range(start + 1, len(words)):
        following = words[at + 1] if at + 1 < len(words) else ""
        is_order = following in _USES or following in _MOVES or following in _AGAINST or following in _REPLACES
        if words[at] in (";", ":", " - ", "\u2013", "\u2014") or words[at] in ("let's", "lets", "please"):
            return at
        is_break = words[at] == "," or words[at] in _RESUMES
        if is_break and (is_order or following in _PLACES or (words[at] == "," and following in _POLITE)):
            return at
    return len(words)


def _read_clause(proposal: Proposal, tokens: list[str], words: list[str], only_means: bool) -> None:
    is_wanted = not only_means
    turns_at: tuple[str, ...] = ("using",) if only_means else ()  # the words after which things are wanted again
    is_moving = is_placing = False
    for at, word in enumerate(words):
        before, following, cue = words[at - 1] if at else "", "".join(words[at + 1 : at + 2]), ""
        is_undoing = word == "revert" and following not in ("to", "back")
        # A "soft delete" removes nothing.
        is_noun = word in ("delete", "drop") and at and before not in _POLITE and not before.endswith("ly")
        if (
            (word in _AGAINST and not is_noun)
            or is_undoing
            or word in ("because", "since")
            or (word in _POINTS and before not in _USES)
        ):
            is_wanted = False
            turns_at = ("favour", "favor") if word in _AGAINST else ("to",) if is_moving else ()
            turns_at += ("using",) if word == "that" and following not in ("is", "are", "was", "were", "keep") else ()
        elif word in _REPLACES and is_wanted and following != "to":
            is_wanted, turns_at = False, ("with", "by", "for")
        elif is_wanted and (word in _LEAVES or (before, word) == ("instead", "of")):
            is_wanted, turns_at = False, ("to", "onto", ",", "using", "with", "via")
        elif word in turns_at and not is_wanted:
            is_wanted, cue = True, "use" if is_moving or word != "to" else ""
        elif is_wanted:
            is_back = word == "back" and before == "bring"
            if (
                word in _USES
                or is_back
                or (word in ("to", "onto", "with") and is_moving)
                or (before, word) == ("set", "up")
            ):
                cue = "" if before in ("the", "a", "each", "every", "any", "this", "its") else "use"
            elif word in _MEANS or (word == "on" and before in ("rely", "based", "depend")):
                cue = "means"
            elif word in ("in", "on", "into") and (is_placing or before in ("pull", "bring")):
                cue = "place"
            elif word in ("would", "might") and at and following in ("be", "work", "fit", "help"):
                proposal.names.append(Name([tokens[at - 1]], "use", False))
            is_moving, is_placing = is_moving or word in _MOVES, is_placing or word in _PLACES
            proposal.words.append(tokens[at])
        if cue:
            start = at + 1 + (word in ("favour", "favor"))
            while start < len(words) - 1 and words[start] in _FILLERS:
                start += 1
            proposal.names.append(Name(tokens[start : start + 4], cue, "the" in words[at:start]))
