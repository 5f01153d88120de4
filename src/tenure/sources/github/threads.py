"""From GitHub's JSON to a resource."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from tenure.memory.evidence import citations_in
from tenure.model.facts import Evidence
from tenure.model.resources import Resource, Section
from tenure.sources.formats.fields import text_at, time_of
from tenure.sources.github.hosts import Repository

Json = dict[str, Any]

_CLOSES = re.compile(r"(?i)\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd])?|resolve[sd]?):? +(?:\S+/issues/(?=\d)|#)(\d+)\b")
_TEMPLATE = re.compile(r"(?s)<!--.*?(?:-->|\Z)")


class Details(NamedTuple):
    """What a pull request has besides its description, each under the path that lists it."""

    comments: Sequence[Json]
    reviews: Sequence[Json]
    review_comments: Sequence[Json]
    commits: Sequence[Json]
    files: Sequence[Json]


def key_of(repository: Repository, item: Json) -> str:
    return f"{repository}#{text_at(item, 'number')}"


def issue(repository: Repository, item: Json, comments: Sequence[Json], *, is_own: bool) -> Resource:
    number = text_at(item, "number")
    return Resource(
        **_common(repository, item),
        kind="ticket",
        state=text_at(item, "state_reason").replace("_", " ") or text_at(item, "state"),
        # Issues and pull requests share their numbers, and a bare #12 is recorded as a pull request.
        cited_as=[*([Evidence("ticket", f"#{number}")] if is_own else []), *_names(repository, item, is_own)],
        sections=[_description(item), *_said(comments)],
    )


def pull_request(repository: Repository, item: Json, details: Details, *, is_own: bool) -> Resource:
    is_merged = bool(item.get("merged_at"))
    # Until it is merged, `merge_commit_sha` is only a trial merge.
    hashes = [text_at(item, "merge_commit_sha") if is_merged else "", *(text_at(x, "sha") for x in details.commits)]
    commits = [Evidence("commit", each) for each in dict.fromkeys(hashes) if each]
    files = [Evidence("file", name) for each in details.files if (name := text_at(each, "filename"))]
    reviews = (each for each in details.reviews if each.get("state") != "PENDING")
    remarks = [[each] for each in _said([*details.comments, *reviews])]
    in_order = sorted([*remarks, *_threads(details.review_comments)], key=lambda thread: thread[0].time or "")
    return Resource(
        **_common(repository, item),
        kind="pull_request",
        state="merged" if is_merged else text_at(item, "state"),
        closed_at=None if is_merged or _is_bot(item) else time_of(item.get("closed_at")),
        cited_as=[*_names(repository, item, is_own), *(commits if is_merged else [])],
        links=[*_tickets(item, details.commits), *commits, *files],
        sections=[_description(item), *(section for thread in in_order for section in thread)],
    )


def _common(repository: Repository, item: Json) -> dict[str, Any]:
    return {
        "name": f"{repository.path}#{text_at(item, 'number')}",
        "key": key_of(repository, item),
        "title": text_at(item, "title"),
        "url": text_at(item, "html_url") or None,
        "time": time_of(item.get("updated_at")),
        "stamp": text_at(item, "updated_at"),
    }


def _names(repository: Repository, item: Json, is_own: bool) -> list[Evidence]:
    number, url = text_at(item, "number"), text_at(item, "html_url")
    names = (("pr", number if is_own else ""), ("pr", f"{repository.path}#{number}"), ("url", url))
    return [Evidence(kind, ref) for kind, ref in names if ref]


def _tickets(item: Json, commits: Sequence[Json]) -> list[Evidence]:
    branch = re.sub(r"([A-Z][A-Z0-9]+-\d+)[-_]?|/", r" \1 ", text_at(item, "head", "ref"))
    texts = (text_at(item, "title"), _body(item), branch, *(text_at(each, "commit", "message") for each in commits))
    text = "\n".join(texts)
    keys = [each["ref"] for each in citations_in(text) if each["type"] == "ticket"]
    keys += re.findall(r"/browse/([A-Z][A-Z0-9]+-\d+)", text)
    return [Evidence("ticket", ref) for ref in dict.fromkeys([*keys, *(f"#{n}" for n in _CLOSES.findall(text))])]


def _description(item: Json) -> Section:
    return _section(item)._replace(text=_body(item) or text_at(item, "title"))


def _body(message: Json) -> str:
    return _TEMPLATE.sub("", text_at(message, "body")).strip()


def _is_bot(message: Json) -> bool:
    return text_at(message, "user", "type") == "Bot"


def _said(messages: Iterable[Json], heading: str = "") -> list[Section]:
    return [_section(each, heading) for each in messages if _body(each) and not _is_bot(each)]


def _section(message: Json, heading: str = "") -> Section:
    return Section(
        _body(message),
        heading,
        url=text_at(message, "html_url") or None,
        author=text_at(message, "user", "login") or None,
        time=time_of(message.get("submitted_at") or message.get("created_at")),
    )


def _threads(comments: Sequence[Json]) -> Iterator[list[Section]]:
    """Each review thread, under the file and line that it is about. A reply names its thread's first comment."""
    threads: dict[str, list[Json]] = {}
    for comment in sorted(comments, key=lambda each: text_at(each, "created_at")):
        threads.setdefault(text_at(comment, "in_reply_to_id") or text_at(comment, "id"), []).append(comment)
    for thread in threads.values():
        line = text_at(thread[0], "line") or text_at(thread[0], "original_line")
        if said := _said(thread, f"{text_at(thread[0], 'path')}:{line}".rstrip(":")):
            yield said
