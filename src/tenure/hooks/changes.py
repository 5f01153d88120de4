"""What has changed in a project since a session was last heard from."""

from typing import NamedTuple

from tenure.briefing.budget import Section
from tenure.hooks.hook import Hook
from tenure.hooks.knowledge import listed
from tenure.hooks.patience import impatient
from tenure.hooks.wording import fitted
from tenure.memory.reader import open_memory
from tenure.memory.records import Record
from tenure.model.facts import ENDED, IN_FORCE, Fact, plain, quoted
from tenure.model.times import NEVER, instant_of
from tenure.repo.event_files import MEMORY_FOLDER
from tenure.repo.news import MOST_COMMITS, Arrived, arrived_since
from tenure.store.index_times import written_after

ROOM = 1_600
"""In bytes."""
_COMMITS_SHOWN = 5
_FILES_SHOWN = 10
_FACTS_SHOWN = 6
_MOST_EVENTS = 200


class Since(NamedTuple):
    time: float
    commit: str


def changes_since(hook: Hook, since: Since) -> str:
    """Call it when the index has just caught up. Empty if nothing has changed."""
    project, moment = hook.place.project(), int(since.time * 1e9)
    arrived = Arrived([], []) if since.commit == hook.session.head else arrived_since(project, since.commit)
    committed = [path for path in arrived.paths if not path.startswith(f"{MEMORY_FOLDER}/")]
    written = set(written_after(project.tree_cache / "index.db", moment)) - set(committed)
    edited = [path for path in sorted(written) if hook.place.changed_at(path) > moment]
    facts: list[Fact] = []
    with hook.part():
        facts = _changed_facts(hook, since, arrived)
    commits = [f"- {line.partition(' ')[0]} {quoted(line.partition(' ')[2], 100)}" for line in arrived.commits]
    more = "+{} or more: see `git log`" if len(commits) == MOST_COMMITS else "+{} more"
    sections = [
        Section("Commits:", commits[:_COMMITS_SHOWN], 2, more, len(commits[_COMMITS_SHOWN:])),
        Section("", [*_files("Files that commits changed", committed), *_files("Source files written", edited)], 2),
        Section("Memory:", listed(facts[:_FACTS_SHOWN], 150), 4, "+{} more: see `recall`", len(facts[_FACTS_SHOWN:])),
    ]
    text = fitted(sections, ROOM - 50).replace("\n\n", "\n")
    return text and f"## Changed since the last session\n{text}"


def _files(title: str, paths: list[str]) -> list[str]:
    more = [f"+{len(paths) - _FILES_SHOWN} more"] if len(paths) > _FILES_SHOWN else []
    return [f"{title}: {', '.join([*map(plain, paths[:_FILES_SHOWN]), *more])}"] if paths else []


def _changed_facts(hook: Hook, since: Since, arrived: Arrived) -> list[Fact]:
    """A teammate's fact may have been recorded long before it was pulled, so its file counts as well as its time."""
    pulled = [path.rpartition("/")[2].removesuffix(".json") for path in arrived.paths if path.startswith(MEMORY_FOLDER)]
    with open_memory(hook.place.project(), progress=impatient(hook.until)) as memory:
        base = memory.project
        rows = [*base.view.events_between(instant_of(since.time), NEVER), *base.view.events(pulled[:_MOST_EVENTS])]
        records: list[Record] = base.records({row.subject for row in rows[-_MOST_EVENTS:]})
        shown = sorted((each for each in records if not each.background), key=lambda each: each.start, reverse=True)
        facts = memory.present(base, shown, base.now(), check_code=False)
    return [fact for fact in facts if fact.status in (*IN_FORCE, *ENDED, "retracted")]
