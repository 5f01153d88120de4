"""Decide what each sign is about. In doubt it is about some use of its holder, and never about the whole of it."""

import re
from collections.abc import Iterator, Sequence

from tenure.languages.markers import docs, wording
from tenure.languages.markers.signs import FILE, Definition, MarkedSource, Sign, as_usage
from tenure.languages.markers.wording import Subject
from tenure.model.deprecations import SOME, Marker, wider
from tenure.model.regex import regex

_Target = tuple[Definition, str]
"""A definition and a usage."""

_MACHINERY = regex(r"warn|deprecat|^_*(?:wrapper|wrapped|inner|decorat\w+)$", re.IGNORECASE)
_IDENTIFIER = regex(r"[A-Za-z_$][\w$]*")
_TESTS_THE_TYPE = regex(r"\b(?:isinstance|issubclass|callable|instanceof|isArray)\b|typeof (?![^&|]*undefined)")
_IS_GIVEN = regex(r"\(?([\w$]+)(?: is not (?!True|False)[A-Z_]\w*| !==? (?:undefined|null))?\)?")
_LITERAL = r"""('[^'\\]{0,60}'|"[^"\\]{0,60}"|-?\d+)"""
_MOST_SUCCESSORS = 3
_CALLABLE = ("function", "constructor", "setter")


def markers(source: MarkedSource) -> list[Marker]:
    """One for each thing that the file deprecates, with the most helpful of the messages that speak of it."""
    found: dict[tuple[str, str], Marker] = {}
    for sign in source.signs():
        for (definition, usage), line, message in _aimed(sign, source):
            if not wording.is_denied(message):
                place = 0 if definition.kind == "served" else definition.line
                named = wording.successors(message)[:_MOST_SUCCESSORS]
                successors = tuple(_placed(each, definition, usage, message) for each in named)
                marker = Marker(definition.name, usage, line, place, wording.clipped(message), successors)
                found[marker[:2]] = max(found.get(marker[:2], marker), marker, key=_helpfulness)
    for name in {name for name, usage in found if usage}:
        overloads = [each.overload for each in source.definitions(name) if each.overload]
        if overloads and len(set(overloads)) == len(overloads) and all((name, each) in found for each in overloads):
            found.setdefault((name, ""), found[name, overloads[0]]._replace(usage=""))
    kept = [
        marker for marker in found.values() if not any((marker.name, each) in found for each in wider(marker.usage))
    ]
    return sorted(kept, key=lambda marker: (marker.line, marker))


def _placed(successor: str, definition: Definition, usage: str, message: str) -> str:
    """Say what only this file knows of a successor: that it is a parameter, or a member of the same class."""
    if usage and successor in definition.parameters:
        return f"({successor})"
    receiver, _, member = successor.rpartition(".")
    if not definition.owner or not receiver[:1].islower() or member == definition.leaf:
        return successor
    # As in "Use c.json() instead of c.jsonT()".
    is_sibling = re.search(rf"{re.escape(f'{receiver}.{definition.leaf}')}(?![\w$])", message)
    return f"{definition.owner}.{member}" if is_sibling and _IDENTIFIER.fullmatch(member) else successor


def _helpfulness(marker: Marker) -> tuple[bool, bool, bool]:
    return bool(marker.successors), bool(marker.message), "{" not in marker.message


def _aimed(sign: Sign, source: MarkedSource) -> Iterator[tuple[_Target, int, str]]:
    if sign.kind == "doc":
        for notice in docs.notices(sign.message, sign.holder.parameters):
            for target in _of_notice(notice._replace(entry=notice.entry or sign.parameter), sign.holder, source):
                yield target, sign.line + notice.offset, notice.message
        return
    message = wording.tidy(sign.message)
    if sign.parameter:
        targets = [(sign.holder, sign.parameter)]
    elif sign.kind == "tag":
        targets = _of_notice(docs.Notice("tag", message, "", 0), sign.holder, source)
    else:
        targets = _of_call(sign, wording.subject_of(message), source)
    for target in targets:
        yield target, sign.line, message


def _whole(holder: Definition, source: MarkedSource) -> _Target:
    """All that a mark on this one definition retires."""
    if holder.overload or holder.kind == "setter":
        return holder, holder.overload or SOME
    if holder.kind == "constructor":
        return next(iter(source.definitions(holder.owner)), holder), ""
    return holder, ""


def _of_notice(notice: docs.Notice, holder: Definition, source: MarkedSource) -> list[_Target]:
    subject = wording.subject_of(notice.message)
    if notice.entry:
        own = not subject or all(name == notice.entry for name in subject.names)
        part = _part(notice.entry, "", holder, source)
        if part is None or (notice.entry.lower() == "deprecated" and notice.kind != "directive"):
            return []
        if own or notice.kind in ("tag", "opening"):
            return [part]
        return [(part[0], f"{notice.entry}={SOME}")] if part[1] and notice.kind == "directive" else []
    if subject and (named := _named(subject, holder, source, anywhere=holder.kind == "module")):
        return named if notice.kind != "tag" or subject.sort == "parameter" else [_whole(holder, source)]
    is_itself = not subject or (not subject.names and not subject.is_given and subject.sort != "parameter")
    if notice.kind == "tag":
        # A constructor that is not to be called says nothing against its class.
        return [(holder, "") if holder.kind == "constructor" and not holder.overload else _whole(holder, source)]
    if notice.kind == "statement":
        is_itself = is_itself and bool(subject and subject.sort) and notice.message.lower().startswith("this ")
        return [_whole(holder, source)] if is_itself else []
    if notice.kind == "opening":
        return [_whole(holder, source)]
    if is_itself and not (subject is None and _speaks_of_a_part(notice.message, holder, source)):
        return [_whole(holder, source)]
    return [(holder, SOME)] if holder.name else []


def _speaks_of_a_part(message: str, holder: Definition, source: MarkedSource) -> bool:
    """Whether a directive that says of nothing that it is deprecated opens with a parameter or with some use."""
    opening = re.match(r"(?:The |Use `[^`]+` instead of )?`([\w$]+)`", message)
    if opening and opening[1] != holder.leaf:
        return _part(opening[1], "", holder, source) is not None
    return re.match(r"(?:Passing|Setting|Support for|Providing|Specifying)\b", message) is not None


def _part(name: str, sort: str, holder: Definition, source: MarkedSource) -> _Target | None:
    """The parameter or the member of this name."""
    if holder.kind in _CALLABLE:
        return (holder, name) if name in holder.parameters else None
    constructor = next(iter(source.definitions(f"{holder.name}.")), None) if holder.kind == "class" else None
    if constructor and name in constructor.parameters and sort != "member":
        return constructor, name
    member = source.definitions(f"{holder.name}.{name}") if holder.name and sort != "parameter" else ()
    return (member[0], "") if member else None


def _is_called(definition_name: str, written: str) -> bool:
    """Whether a written name, which may start with a module's or a variable's, can mean a definition."""
    *owner, leaf = definition_name.split(".")
    *before, last = written.split(".")
    is_other_class = (
        bool(owner and before) and before[-1][:1].isupper() and not owner[-1].lower().endswith(before[-1].lower())
    )
    return last.lstrip("_") == leaf.lstrip("_") != "" and not (is_other_class and owner[-1][:1].isupper())


def _named(
    subject: Subject, holder: Definition, source: MarkedSource, conditions: str = "", anywhere: bool = False
) -> list[_Target]:
    """What a subject names, if it holds nothing but names that are found here."""
    own = [holder.name, holder.owner] if holder.kind in _CALLABLE else [holder.name]
    names = [name for name in subject.names if not re.search(r"__(?:name|class|qualname)__", name)]
    if subject.sort == "parameter" or subject.is_given:
        others = [name for name in names if name in holder.parameters or not any(_is_called(o, name) for o in own)]
    else:
        others = [name for name in names if not any(_is_called(each, name) for each in own)]
    if not others:
        if subject.sort == "parameter" or subject.is_given or not subject.names:
            return []
        is_holder = any(_is_called(holder.name, name) for name in names)
        if is_holder or holder.kind == "constructor":
            return [_whole(holder, source)]
        owners = source.definitions(holder.owner) if names and not (conditions or subject.sort or subject.call) else ()
        return [(each, "") for each in owners if each.kind == "class"]
    found = [_other(name, subject, holder, source, conditions, anywhere) for name in others]
    return [each for each in found if each] if all(found) and not subject.call else []


def _other(
    written: str, subject: Subject, holder: Definition, source: MarkedSource, conditions: str, anywhere: bool
) -> _Target | None:
    name = written.rpartition(".")[2]
    if not _IDENTIFIER.fullmatch(name):
        return None
    if part := _part(name, subject.sort, holder, source):
        return None if subject.is_given and not part[1] else part
    taken = "|".join(re.escape(each.lstrip("*")) for each in holder.parameters if each.lstrip("*"))
    key = (
        rf"""["']{re.escape(name)}["'] in (?:{taken})\b|\b(?:{taken})(?:\??\.|\[["']|\.\w+\(["']){re.escape(name)}\b"""
    )
    if taken and re.search(key, conditions):
        return holder, name
    takes_any = any(each.startswith("**") for each in holder.parameters) and subject.sort in ("", "parameter")
    # Unless the message calls it a parameter, it must be what is tested, and not a type that is tested for.
    if takes_any and re.search(("" if subject.sort else r"(?:^|; )") + rf"\b{re.escape(name)}\b", conditions):
        return holder, name
    if subject.is_given or subject.sort == "parameter":
        return None
    is_member = (
        subject.sort == "member"
        or written == f"{holder.owner}.{name}"
        or re.search(rf"\b(?:self|this|cls)\.{re.escape(name)}\b", conditions)
    )
    if is_member and holder.owner and (member := source.definitions(f"{holder.owner}.{name}")):
        return (member[0], "") if _is_called(member[0].name, written) else None
    elsewhere = source.definitions(name) if anywhere and "." not in written else ()
    return (elsewhere[0], "") if elsewhere else None


def _of_call(sign: Sign, subject: Subject | None, source: MarkedSource) -> list[_Target]:
    holder, conditions = sign.holder, " ; ".join(sign.conditions)
    if holder.kind == "served":
        return [(holder, "")]
    words = set(_IDENTIFIER.findall(conditions))
    tested = [name for name in (each.lstrip("*") for each in holder.parameters) if name in words]
    depends_on_the_call = bool(tested) or bool(words & {"arguments", "self", "this", "cls"})
    named = _named(subject, holder, source, conditions) if subject else []
    itself = _whole(holder, source)
    if named == [itself] and subject:
        if not conditions or not (depends_on_the_call or subject.call):
            return named
        is_plain = not subject.call and not tested and "arguments" not in words
        if is_plain and re.search(r"(?i)warn|deprecat|\btype\(self\)|__class__", conditions):
            return named
    elif named:
        if _TESTS_THE_TYPE.search(conditions):
            return [(each, f"{usage}={SOME}" if usage in tested else usage) for each, usage in named]
        return named
    is_vague = subject is None or not (subject.names or subject.is_given or subject.sort == "parameter")
    if holder.kind == "module":
        is_module = is_vague or (subject is not None and len(subject.names) == 1 and not subject.is_given)
        names_a_definition = subject is not None and any(source.definitions(name) for name in subject.names)
        says_so = sign.kind == "warning" or (subject is not None and subject.sort == "thing")
        return [itself] if is_module and says_so and not conditions and not names_a_definition else []
    if (
        _MACHINERY.search(holder.leaf)
        or any("deprecat" in name.lower() for name in tested)
        or not _has_words(sign.message, holder)
    ):
        return []
    if not conditions and (wording.retires(sign.message, holder.leaf) if is_vague else _opens_with(subject, itself[0])):
        return [(FILE, "")] if re.match(r"(?i)this (?:module|file|package)\b", sign.message) else [itself]
    if sign.kind == "log" and not tested:
        return []
    given = _IS_GIVEN.fullmatch(conditions)
    if given and given[1] in holder.parameters and given[1] in _IDENTIFIER.findall(sign.message):
        return [(holder, given[1])]
    return [(holder, _usage(subject, [name for name in tested if name in holder.parameters], sign.conditions))]


def _opens_with(subject: Subject | None, definition: Definition) -> bool:
    """As in "The Pool connection manager is deprecated"."""
    is_plain = subject is not None and not (subject.is_given or subject.call or subject.sort == "parameter")
    return bool(is_plain and subject and _is_called(definition.name, subject.names[0]) and definition.kind == "class")


def _has_words(message: str, holder: Definition) -> bool:
    """False if what it reports is only known at run time, as in a function that reports on behalf of others."""
    opening = re.match(
        r"(?:The |the )?[`'\"]?\{([^{}]*)\}[`'\"]?(?:\(\))?(?:$| (?:\w+ )?(?:is|are|has|was)\b)", message
    )
    return not opening or (holder.kind == "constructor" and "__name__" in opening[1])


def _usage(subject: Subject | None, tested: Sequence[str], conditions: Sequence[str]) -> str:
    if subject and subject.call and "{" not in subject.call:
        return as_usage(subject.call)
    # A test of something that a parameter holds may have little to do with the value that was passed.
    direct = [name for name in tested if re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", " ".join(conditions))]
    mentioned = [name for name in tested if subject and name in subject.names] or direct
    if len(mentioned) != 1:
        return SOME
    equal = re.fullmatch(rf"\(?{re.escape(mentioned[0])} ===? {_LITERAL}\)?", conditions[0])
    return f"{mentioned[0]}={equal[1].replace(chr(34), chr(39)) if equal else SOME}"
