"""Whether the facts are settled, and reach the team."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from tenure.checks.doctor.checkup import Check, Checkup, Problem
from tenure.memory import codec
from tenure.memory.review import twin_topics
from tenure.memory.sharing import unshared_events
from tenure.model.errors import TenureError
from tenure.model.facts import plain, quoted
from tenure.model.findings import Level
from tenure.model.nouns import counted
from tenure.model.secrets import redact
from tenure.repo.edits import ignored
from tenure.repo.event_files import MEMORY_FOLDER, EventFiles, path_of
from tenure.repo.refs import position

_MOST_SHOWN = 5


def _event_files(checkup: Checkup) -> Iterator[Problem]:
    for problem in checkup.memory.project.view.problems()[:_MOST_SHOWN]:
        yield Problem("error", "A memory file cannot be read.", problem, problem.partition(" was skipped")[0])


def _with_status(level: Level, remedy: str, *statuses: str) -> Callable[[Checkup], Iterator[Problem]]:
    def check(checkup: Checkup) -> Iterator[Problem]:
        facts = [fact for fact in checkup.awaiting if fact.status in statuses]
        for fact in facts[:_MOST_SHOWN]:
            what = f"{quoted(fact.text, 100)} is {fact.status}: {fact.reason}."
            yield Problem(level, what, remedy.format(id=fact.id), fact=fact.id)
        if len(facts) > _MOST_SHOWN:
            yield Problem(level, f"So are {len(facts) - _MOST_SHOWN:,} more.", "`tenure review` lists them.")

    return check


def _unreviewed(checkup: Checkup) -> Iterator[Problem]:
    if count := sum(fact.status in ("proposed", "pending") for fact in checkup.awaiting):
        what = f"Proposed, or pending on another branch, and so not in force: {counted(count, 'fact')}."
        yield Problem("note", what, "Go through them with `tenure review`.")


def _twin_topics(checkup: Checkup) -> Iterator[Problem]:
    for pair in twin_topics(checkup.memory.project)[:_MOST_SHOWN]:
        what = f"The topics {plain(pair.topic)} and {plain(pair.other_topic)} may be one, with two values in force."
        yield Problem("note", what, "Merge or dismiss them with `tenure review`.")


def _unshared(checkup: Checkup) -> Iterator[Problem]:
    if count := len(unshared_events(base := checkup.memory.project)):
        remedy = "Run `tenure share`." if base.shares else "Run `tenure init`, then `tenure share`."
        yield Problem("warning", f"Only this clone has {counted(count, 'write')}.", remedy)


def _ignored(checkup: Checkup) -> Iterator[Problem]:
    checkup.need_git()
    if ignored(checkup.project, [path_of("any")]):
        remedy = f"`git check-ignore -v {path_of('any')}` shows the rule to remove."
        yield Problem("warning", "Git ignores the team's memory, so it is never committed.", remedy, MEMORY_FOLDER)


def _uncommitted(checkup: Checkup) -> Iterator[Problem]:
    checkup.need_git()
    files, head = EventFiles(checkup.project), position(checkup.project)[1]
    if count := len(files.stamps().keys() - (files.in_commit(head) if head else set())):
        what = f"Not committed yet: {counted(count, 'memory file')}."
        yield Problem("warning", what, f"Run `git add {MEMORY_FOLDER}`, and commit.", MEMORY_FOLDER)


def _secrets(checkup: Checkup) -> Iterator[Problem]:
    """Tenure masks what it writes, so these were edited by hand."""
    files = EventFiles(checkup.project)
    for name in sorted(files.stamps()):
        with suppress(TenureError, OSError, UnicodeError):
            content = codec.parsed(files.read(name, codec.LARGEST_EVENT).decode("utf-8-sig"))
            texts = [each for each in content.values() if isinstance(each, str)] if isinstance(content, dict) else []
            if any(redact(text) != text for text in texts):
                remedy = f"Revoke it, and run `tenure forget {plain(name)}`."
                yield Problem("error", "A memory file seems to hold a credential.", remedy, path_of(name))


CHECKS = (
    Check("memory-files", _event_files),
    Check(
        "contested-facts", _with_status("warning", "If it is the right one, run `tenure confirm {id}`.", "contested")
    ),
    Check("stale-facts", _with_status("warning", "Run `tenure confirm {id}` or `tenure retire {id}`.", "stale")),
    Check(
        "uncertain-facts", _with_status("warning", "Run `tenure confirm {id}`, or remember its new value.", "uncertain")
    ),
    Check("unreviewed-facts", _unreviewed),
    Check("twin-topics", _twin_topics),
    Check("unshared-facts", _unshared),
    Check("ignored-memory", _ignored),
    Check("uncommitted-memory", _uncommitted),
    Check("secrets-in-memory", _secrets),
)
