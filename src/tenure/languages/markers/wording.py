"""What a deprecation notice says, in whichever language's markup it is written."""

import re
from typing import NamedTuple

from tenure.model.regex import regex
from tenure.model.sentence_ends import CLAUSE, split_sentences

MAX_MESSAGE = 400

_NAME = r"[A-Za-z_$][\w$]*"
_DOTTED = rf"{_NAME}(?:(?:\.|#|::){_NAME})*"
_MARKUP = (
    (regex(r"\{@(?:link(?:code|plain)?|code|see)\s+((?>\([^(){}]*\)|[^\s|}])++)[^}]*\}"), r"`\1`"),
    (regex(r"\{(?:#|\.(?=\w))(\w+[?!]?)\}"), r"`\1`"),  # YARD
    (regex(r"\{([A-Z][\w:]*+)#(\w+[?!]?)\}"), r"`\1.\2`"),
    (regex(r"\[\[([^\]\[|]++)[^\]\[]*\]\]"), r"`\1`"),
    (regex(r"\[([^\]\[]+)\]\((?:https?:|[#./])[^)]*\)"), r"\1"),
    (regex(r"(?::\w+){1,2}:`(?:[^`<]*<)?[~.!]*+([^`>]++)>?`"), r"`\1`"),
    (regex(rf"(?<=\w )\[[`*]?({_DOTTED})`?\](?![(\[:])"), r"`\1`"),
    (regex(r"``+|</?(?:code|tt)>"), "`"),
    (regex(r"\*\*(\w[^*]*)\*\*"), r"\1"),
)
_QUOTED = regex(r"""`[^`]+`|(?<![\w=(])'[^'\s][^']*'(?!\w)|(?<![\w=(])"[^"\s][^"]*"(?!\w)""")
_VERB = r"(?:is|are|was|were|has|have|will|got)\b(?: (?:be|been|being|now|also|considered|soon|due to|all|both))*"
_ENDING = r"(?:deprecated|obsolete|renamed|moved|removed|replaced|superseded|dropped|going away|no longer|not be supp)"
_PREDICATE = regex(rf"\s(?:{_VERB} (?:pending deprecation|{_ENDING})|deprecated\b(?! [a-z]+ (?:is|are)\b))", re.I)
_STATEMENT = regex(r"\s(?:is|are|has been|have been|was|were)(?: (?:now|also|considered|being))* deprecated", re.I)
_LABEL = regex(r"^\W*(?:deprecat\w+(?: ?warning| notice)?|warning|note|todo)\s*[:\]!-]\s*|^\[[^\]]*\]:?\s*", re.I)
_NAMED_FIRST = regex(rf"^`?({_DOTTED}(?:\(.*?\))?)`?: ")
_DENIED = regex(r"\((?:not|isn't) (?:\w+ )?deprecated\)|^(?:this is )?(?:not|no longer) (?:\w+ )?deprecated", re.I)
_OPENS = regex(
    r"^[\W_]*(?:DEPRECATED\b|[Dd]eprecated(?:\s*$|\s*[-:.,;!()\]*\u2013\u2014]| (?:since|as of|in|alias|use|please)\b))"
)
_RETIRES = regex(r"deprecat|remov|obsolete|no longer|go(?:es|ing)? away|instead|renamed|moved", re.I)
_WORD = regex(rf"\{{[^{{}}]*\}}|\.?{_DOTTED}(?:\(\))?|[^\s,`'\"():]+")

_ARTICLES = {"the", "a", "an", "and", "or", "of", "in", "on", "to", "for", "with", "its", "both", "s", "class's"}
_USING = {"use", "using", "usage", "call", "calling", "access", "accessing", "importing", "import", "imported"}
_GIVING = {"passing", "providing", "specifying", "supplying", "setting"}
_PARAMETERS = {"parameter", "param", "argument", "arg", "kwarg", "keyword", "option", "flag"}
_MEMBERS = {"attribute", "property", "properties", "field", "method", "classmethod", "member", "prop", "getter"}
_THINGS = {
    "function",
    "class",
    "classes",
    "module",
    "package",
    "decorator",
    "helper",
    "api",
    "type",
    "constant",
    "name",
}
_THINGS |= {"interface", "alias", "mixin", "hook", "component", "variable", "file", "object", "middleware", "exception"}
_THINGS |= {"constructor", "endpoint"}
_ITSELF = {"this", "it"}

_LEADS_TO = regex(
    r"\b(?:in favou?r of|(?:replaced|superseded) (?:by|with)|(?:renamed|moved|merged)(?: (?:to|into|as))?"
    r"|alias (?:for|of|to)"
    r"|(?:switch|migrate|move|change|upgrade) to|now (?:called|named)|replace (?:it |this )?with|available (?:as|in)"
    r"|(?<!not )(?<!n't )(?<!never )(?<!longer )(?<!the )"
    r"(?<!always )(?<!will )(?:use|prefer)(?! of\b| with\b)|consider using"
    r"|(?P<weak>call|pass|set|try|import(?: it)?(?: from| as)?|access(?: via)?"
    r"|(?:^|(?<=[.:;,] ))(?:raise|throw|return|subclass|extend)"
    r"|override|implement|customi[sz]e|construct|see|check|using))[:,]? ",
    re.IGNORECASE,
)
_FILLER = regex(r"(?:(?:the|an?|new|top-level|built-?in|standard|either|just|method|function|class|its|\w+'s) )*", re.I)
_WRITTEN = regex(r"\.?[@\w$](?:[\w$]|[./#:-]+(?=[\w$])|\([^()]*\)|=\w)*")
_CLOSES = regex(
    r"(?: (?:npm )?(?P<sort>module|package|library|function|method|option|parameter|argument|attribute|property)\b"
    r"| instead\b| directly\b|\s*[.,;]?\s*$|[.;] )"
)
_PLAIN_WORDS = {"it", "this", "that", "them", "one", "instead", "directly", "in", "from", "to", "and", "something"}
_CODE_LIKE = regex(r"[_$.(/#]|[a-z][A-Z]|^[A-Z]\w*[A-Z]\w*[a-z]")


class Subject(NamedTuple):
    """What a notice says is deprecated."""

    names: tuple[str, ...] = ()
    """Its words, less those that only say what sort of thing it is."""
    sort: str = ""
    """`parameter`, `member`, `thing`, or empty if it does not say."""
    is_given: bool = False
    """Whether it is the passing or setting of those names."""
    call: str = ""
    """The arguments, if it is written as a call that has some."""


def tidy(text: str) -> str:
    """On one line, with each kind of link and code markup as backticks."""
    text = " ".join(text[: MAX_MESSAGE * 8].split())
    for pattern, plain in _MARKUP:
        text = pattern.sub(plain, text)
    return text


def clipped(text: str) -> str:
    return text if len(text) <= MAX_MESSAGE else text[: MAX_MESSAGE - 1].rstrip() + "…"


def sentences(text: str) -> list[str]:
    return split_sentences(text, also=CLAUSE)


def is_denied(message: str) -> bool:
    """Some projects use the tag only to make editors discourage a name, and say so."""
    return _DENIED.search(message) is not None


def opens_as_notice(sentence: str) -> bool:
    """True of "Deprecated: use x", and false of "Deprecated options are skipped"."""
    return _OPENS.match(sentence) is not None


def retires(message: str, name: str) -> bool:
    """Whether a message that names no subject tells the reader to leave something, and not to turn to this name."""
    if re.search(rf"(?<![\w$]){re.escape(name)}\b(?:\(\))?`? instead of", message):
        return False
    return not message or _RETIRES.search(message) is not None or bool(successors(message))


def states_deprecation(sentence: str) -> bool:
    return _STATEMENT.search(sentence) is not None


def subject_of(message: str) -> Subject | None:
    """None if the message names nothing, as in "Use x instead"."""
    said = sentences(_LABEL.sub("", message))
    if first := _NAMED_FIRST.match(said[0]):
        rest = said[0][first.end() :]
        # In `save: passing x is deprecated`, the first name only says where.
        found = _STATEMENT.search(rest)
        return _subject(rest[: found.start()] if found and not rest.lower().startswith("this ") else first[1])
    for sentence in said[:3]:
        if found := _PREDICATE.search(sentence):
            # After "Use x instead", a later sentence is as likely to be about the successor or the reason.
            is_about_it = sentence is said[0] or states_deprecation(sentence)
            return _subject(sentence[: found.start()]) if is_about_it else None
    return None


def _subject(phrase: str) -> Subject:
    call = re.search(r"(?<=[\w$])\(((?:[^()]|\([^()]*\))+)\)", phrase)
    if call:
        phrase = phrase.replace(call[0], "")
    quoted = {word for span in _QUOTED.findall(phrase) for word in _WORD.findall(span)}
    names, sort, is_given = [], "", False
    for word in _WORD.findall(phrase):
        lower = word.lower()
        forms = {lower, lower.removesuffix("s")}
        if word in quoted:
            names.append(word)
        elif forms & _PARAMETERS:
            sort = "parameter"
        elif forms & _MEMBERS:
            sort = "member" if sort != "parameter" else sort
        elif forms & _THINGS:
            sort = sort or "thing"
        elif lower in _GIVING:
            is_given = True
        elif lower not in _ARTICLES and lower not in _USING and lower not in _ITSELF:
            names.append(word)
    names = [re.sub("#|::", ".", name).removesuffix("()").strip(".") for name in names]
    return Subject(tuple(filter(None, names)), sort, is_given, call[1] if call else "")


def successors(message: str) -> list[str]:
    """What a notice says to use instead, as it is written there, the likeliest first."""
    found: list[tuple[int, str]] = []
    for lead in _LEADS_TO.finditer(message):
        filler = _FILLER.match(message, lead.end())
        start = filler.end() if filler else lead.end()
        written = _QUOTED.match(message, start) or _WRITTEN.match(message, start)
        if not written:
            continue
        is_quoted, rest = written.re.pattern == _QUOTED.pattern, message[written.end() :]
        name = written[0][1:-1] if is_quoted else written[0]
        is_code = is_quoted or _CODE_LIKE.search(name)
        if "://" in name or "{" in name + rest[:1] or name[0].isdigit() or name.lower() in _PLAIN_WORDS:
            continue
        if lead["weak"] and not (is_code and "instead" in sentences(rest)[0]):
            continue
        closes = _CLOSES.match(rest)
        if is_code or (
            closes and (start == lead.end() or (closes["sort"] and " a " not in message[lead.start() : start]))
        ):
            found.append((bool(lead["weak"]) + (not is_code), name.removesuffix("()")))
    return [name for _, name in sorted(found, key=lambda each: each[0])]
