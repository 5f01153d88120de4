"""Whether the copies of followed bases are fresh, and what was written to them has arrived. No server is asked."""

from collections.abc import Iterator
from contextlib import closing

from tenure.checks.doctor.checkup import Check, Checkup, Problem
from tenure.memory.followed import log_of
from tenure.memory.standing import standing_of
from tenure.model.errors import ProjectError
from tenure.model.facts import plain
from tenure.repo.access import find_access, is_exposed, token_path
from tenure.repo.config import CONFIG, read_config
from tenure.repo.follows import follows, unaccepted

_MOST_SHOWN = 5


def _followed_bases(checkup: Checkup) -> Iterator[Problem]:
    for address in unaccepted(checkup.project) if _has_sound_config(checkup) else ():
        what = f"The repository suggests following {address.url}."
        yield Problem("note", what, "If you trust that address, run `tenure follow`.", CONFIG)
    for follow in follows(checkup.project):
        with closing(log_of(follow)) as copy:
            standing = standing_of(follow, copy)
        if not find_access(follow.address):
            yield Problem(
                "error", f"There is no token for {follow.name}.", f"Run `tenure follow {follow.address.url}`."
            )
        if is_exposed(follow.address):
            remedy = f"Revoke it, and run `chmod 600 {token_path(follow.address)}`."
            yield Problem("error", f"Other users can read the token for {follow.name}.", remedy)
        staleness = standing.staleness(since=standing.feed.failed_at if standing.feed.failures else 0)
        if late := " ".join(filter(None, [staleness, standing.backlog()])):
            yield Problem("warning", f"{late} {standing.feed.problem}".strip(), "Run `tenure exchange`.")
        if standing.refused:
            yield Problem("error", standing.refusals(), "`tenure following` says why, and what to do.")


def _has_sound_config(checkup: Checkup) -> bool:
    """Another check reports one that cannot be read."""
    try:
        read_config(checkup.project)
    except ProjectError:
        return False
    return True


def _overridden(checkup: Checkup) -> Iterator[Problem]:
    memory, now = checkup.memory, checkup.memory.project.now()
    for base in memory.followed:
        topics = base.topics()
        records = {
            each.id: each for topic in memory.project.view.topics(now) for each in base.giving(topics, topic, now)
        }
        facts = [fact for fact in memory.present(base, records.values(), now) if fact.status == "overridden"]
        for fact in facts[:_MOST_SHOWN]:
            what = f"{base.name} has {plain(fact.topic or '')} = {plain(fact.value or '', 100)}, but {fact.reason}."
            yield Problem("note", what, "If that is not meant, end the project's with `tenure retire`.", fact=fact.id)


CHECKS = (Check("followed-bases", _followed_bases), Check("overridden-facts", _overridden))
