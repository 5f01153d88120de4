"""From the payloads of GitHub's webhook to a resource.

Each delivery tells of a part of a pull request: its description, a review or a comment. The latest version of each
part is kept, so the same deliveries give the same resource in any order, however often each comes.
"""

import json
import re
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any, NamedTuple

from tenure.model.errors import InvalidInputError
from tenure.model.resources import Resource, resource_id
from tenure.model.times import shown
from tenure.sources.cleaning import clean, clean_text
from tenure.sources.formats.fields import at, text_at, time_of
from tenure.sources.github import threads
from tenure.sources.github.hosts import Repository, repository_at
from tenure.sources.github.threads import Json

_DESCRIPTION = "pull_request"
_REMARKS = {"issue_comment": "comment", "pull_request_review": "review", "pull_request_review_comment": "comment"}
"""By event, the payload's field that has the remark. In the order of `threads.Details`."""
EVENTS = (_DESCRIPTION, *_REMARKS)

_READ = """number title body state html_url created_at updated_at submitted_at closed_at merged_at merge_commit_sha
id in_reply_to_id path line original_line author_association"""
_READ_WITHIN = {"user": ("login", "type"), "head": ("ref", "sha")}
_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")


class Delivery(NamedTuple):
    repository: Repository
    number: int
    parts: dict[str, Json]

    @property
    def resource(self) -> str:
        return resource_id(threads.key_of(self.repository, {"number": self.number}))


def delivered(event: str, payload: Any) -> Delivery | None:
    """None for a comment on an issue."""
    field = "issue" if event == "issue_comment" else "pull_request"
    thread, action = at(payload, field), text_at(payload, "action")
    repository = repository_at(text_at(payload, "repository", "html_url"))
    number, changed = _number(payload, field, "number"), time_of(at(thread, "updated_at"))
    if not repository or not changed:
        raise _lacking(f"{field}.updated_at" if repository else "repository.html_url")
    if field == "issue" and not thread.get("pull_request"):
        return None
    parts = {} if field == "issue" else {_DESCRIPTION: _part(thread, changed, is_final=bool(thread.get("merged_at")))}
    own = _DESCRIPTION
    if within := _REMARKS.get(event):
        own, remark = f"{event} {_number(payload, within, 'id')}", payload[within]
        # A review has no time of change of its own.
        time = time_of(remark.get("updated_at")) or changed
        parts[own] = _part({} if action == "deleted" else remark, time, is_final=action == "deleted")
    if action == "edited":
        parts[own]["was"] = _digest(clean_text(text_at(payload, "changes", "body", "from")))
    return Delivery(repository, number, parts)


def is_newer(part: Json, held: Json | None) -> bool:
    if not held:
        return True
    # Times are in whole seconds. Within one, an edit comes after the text that it says it replaced.
    new, old = (
        (
            each["is_final"],
            each["time"],
            each.get("was") == _digest(other["item"]["body"]),
            "was" in each,
            _digest(each),
        )
        for each, other in ((part, held), (held, part))
    )
    return new > old


def merged(repository: Repository, parts: Mapping[str, Json]) -> Resource | None:
    """As `ingest` would make it, but for the files and the earlier commits, which no payload lists."""
    if not (item := at(parts, _DESCRIPTION, "item")) or not item["merged_at"]:
        return None
    remarks = sorted((int(name.split()[1]), name.split()[0], part) for name, part in parts.items() if " " in name)
    talk = ([part["item"] for _, kind, part in remarks if kind == event] for event in _REMARKS)
    comments, reviews, review_comments = talk
    details = threads.Details(comments, reviews, review_comments, [item["head"]], [])
    item = item | {"number": int(item["number"]), "updated_at": shown(max(part["time"] for part in parts.values()))}
    return clean(threads.pull_request(repository, item, details, is_own=True))


def insiders(parts: Mapping[str, Json]) -> set[str]:
    """The logins of those who may write to the repository, or belong to its organisation."""
    items = (part["item"] for part in parts.values())
    return {item["user"]["login"] for item in items if item["author_association"] in _INSIDERS}


def _part(given: Json, time: str, *, is_final: bool) -> Json:
    """Only what is read later, and no secret. Nothing undoes a merge or a deletion, which are final."""
    item: Json = {name: clean_text(text_at(given, name)) for name in _READ.split()}
    for name, fields in _READ_WITHIN.items():
        item[name] = {field: clean_text(text_at(given, name, field)) for field in fields}
    # The webhook writes a review's state in small letters, and the API in capitals.
    item["state"] = item["state"].upper()
    return {"item": item, "time": time, "is_final": is_final}


def _number(payload: Any, *path: str) -> int:
    if not re.fullmatch(r"[0-9]{1,19}", written := text_at(payload, *path)):
        raise _lacking(".".join(path))
    return int(written)


def _lacking(field: str) -> InvalidInputError:
    return InvalidInputError(
        f"The payload has no usable `{field}`.", "Send it as GitHub does, with its X-GitHub-Event."
    )


def _digest(value: object) -> str:
    return blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=8).hexdigest()
