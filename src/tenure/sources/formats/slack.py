"""A Slack export, zipped or unpacked. A thread is one resource, and so is the rest of a channel's day."""

import html
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, TypeVar
from zipfile import ZipFile

from tenure.model.errors import InvalidInputError, TenureError
from tenure.model.graph import Skipped
from tenure.model.resources import Resource, Section
from tenure.model.times import day
from tenure.sources.content import Content
from tenure.sources.formats import archives
from tenure.sources.formats.fields import objects_at, parsed, text_at, time_of

LARGEST_EXPANDED = 1_000_000_000

_LARGEST_DAY = 100_000_000
_DAY = re.compile(r"(?<![^/])([^/]+)/\d{4}-\d\d-\d\d\.json", re.IGNORECASE)
_SAID = ("", "thread_broadcast", "file_share", "me_message")
"""The subtypes of what a person wrote. The others are bots, joins and changes of topic."""
_MARKUP = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")

Place = TypeVar("Place")


def read(content: Content) -> Iterator[Resource | Skipped]:
    with archives.opened(content.bytes, LARGEST_EXPANDED) as archive:
        names = {name.replace("\\", "/"): name for name in archive.namelist() if not name.startswith("__MACOSX/")}
        roots = export_roots(names)
        if not roots and content.is_named:
            raise InvalidInputError(
                "It is not a Slack export: it has no channels.json beside folders of days.",
                "Unpack any other archive, and name its folder.",
            )
        for root in roots:
            members = {name[len(root) :]: stored for name, stored in names.items() if name.startswith(root)}

            yield from read_export(content.name, members, partial(_expanded, archive), content.private)


def _expanded(archive: ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > _LARGEST_DAY:
        raise InvalidInputError(f"It expands past the limit of {_LARGEST_DAY // 1_000_000} MB for one file.")
    try:
        return archives.member(archive, name)
    except archives.DAMAGE as error:
        raise InvalidInputError(f"It is damaged: {error}.") from None


def export_roots(paths: Collection[str]) -> list[str]:
    """The folders, each ending in `/` or empty, that hold an export."""
    with_days = {path[: match.start()] for path in paths if (match := _DAY.search(path)) and match.end() == len(path)}
    return sorted(root for root in with_days if f"{root}channels.json" in paths)


def read_export(
    file: str, names: Mapping[str, Place], read: Callable[[Place], bytes], private: bool
) -> Iterator[Resource | Skipped]:
    """`names` has each file of the export, with the place from which `read` gets it."""
    problems: list[Skipped] = []

    def listed(*members: str) -> Iterator[dict[str, Any]]:
        for name in members:
            try:
                yield from objects_at(parsed(Content(name, read(names[name])).text)) if name in names else ()
            except TenureError as error:
                problems.append(Skipped(file, f"{name}: {error}"))

    people = {text_at(each, "id"): _person(each) for each in listed("org_users.json", "users.json")}
    public = {text_at(each, "name"): text_at(each, "id") for each in listed("channels.json")}
    days: dict[str, list[str]] = {}
    for name in sorted(names):
        if match := _DAY.fullmatch(name):
            days.setdefault(match[1], []).append(name)
    for channel, members in days.items():
        if private or channel in public:
            yield from _conversations(file, channel, public.get(channel) or channel, listed(*members), people)
    yield from problems
    if left_out := 0 if private else len(days.keys() - public):
        yield Skipped(
            file, f"Private channels and direct messages ({left_out}) are left out. To take them, give `private`."
        )


def is_message(record: dict[str, Any]) -> bool:
    return record.get("type") == "message" and "ts" in record


def read_messages(file: str, messages: Iterable[dict[str, Any]]) -> Iterator[Resource]:
    """One day's file, alone."""
    return _conversations(file, ["", *file.split("/")][-2] or "slack", file, messages, {})


def _person(user: dict[str, Any]) -> str:
    return text_at(user, "profile", "display_name") or text_at(user, "real_name") or text_at(user, "name")


def _conversations(
    file: str, channel: str, channel_id: str, messages: Iterable[dict[str, Any]], people: Mapping[str, str]
) -> Iterator[Resource]:
    groups: dict[str, dict[str, Section]] = {}
    for message in messages:
        time, user = time_of(message.get("ts")), text_at(message, "user")
        if time and text_at(message, "subtype") in _SAID and "bot_id" not in message:
            author = people.get(user) or text_at(message, "user_profile", "real_name") or user
            said = Section(_plain(text_at(message, "text"), people), author=author, time=time)
            # A reply is in the file of its own day, which need not be its thread's.
            groups.setdefault(text_at(message, "thread_ts") or day(time), {})[text_at(message, "ts")] = said
    for group, said_at in groups.items():
        sections = sorted(said_at.values(), key=lambda section: section.time or "")
        yield Resource(
            name=f"slack:{channel}/{group}",
            key=f"slack:{channel_id}/{group}",
            kind="chat",
            title=f"#{channel}, {day(sections[0].time or '')}",
            file=file,
            time=sections[-1].time,
            sections=sections,
        )


def _plain(text: str, people: Mapping[str, str]) -> str:
    def spelt(match: re.Match[str]) -> str:
        sign, target, label = match.groups("")
        if sign:
            return f"{'#' if sign == '#' else '@'}{(label or people.get(target) or target).removeprefix('@')}"
        return f"{label} ({target})" if label and label not in target else target

    return re.sub(r"&(?:amp|lt|gt);", lambda entity: html.unescape(entity[0]), _MARKUP.sub(spelt, text))
