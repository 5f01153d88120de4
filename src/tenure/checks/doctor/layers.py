"""Whether each of the four layers of memory works, and the search over them."""

from collections.abc import Iterator

from tenure.briefing.compose import compose
from tenure.checks.doctor.checkup import CannotTellError, Check, Checkup, Problem, problem_of
from tenure.model.errors import TenureError
from tenure.model.facts import plain
from tenure.model.nouns import counted
from tenure.repo.config import CONFIG, is_initialised, read_aliases
from tenure.repo.edits import probe_writing
from tenure.repo.project import user_folder
from tenure.search.state import search_state

_BRIEF_TOKENS = 1_000


def _initialised(checkup: Checkup) -> Iterator[Problem]:
    if not is_initialised(checkup.project):
        yield Problem(
            "warning", "What is remembered stays in this clone, and reaches no teammate.", "Run `tenure init`."
        )


def _config(checkup: Checkup) -> Iterator[Problem]:
    try:
        read_aliases(checkup.project)
    except TenureError as error:
        yield problem_of(error, path=CONFIG)


def _storage(checkup: Checkup) -> Iterator[Problem]:
    for folder in dict.fromkeys([checkup.project.tree_folder, checkup.project.clone_folder, user_folder()]):
        if cause := probe_writing(folder):
            is_users = folder == user_folder()
            remedy = "Make it a writable folder" + ", or set TENURE_HOME to one." * is_users + "." * (not is_users)
            yield Problem("warning" if is_users else "error", f"Cannot write to {folder}: {cause}.", remedy)


def _structural(checkup: Checkup) -> Iterator[Problem]:
    if isinstance(checkup.opened_graph, TenureError | OSError):
        yield problem_of(checkup.opened_graph)
    elif not any(checkup.graph.is_source(file.path) for file in checkup.graph.files()):
        yield Problem("warning", "The code graph is empty.", "`tenure index` says what it reads and what it left out.")


def _unread_source(checkup: Checkup) -> Iterator[Problem]:
    graph = checkup.graph
    gaps = [*graph.unread(), *((file.path, file.problem) for file in graph.files() if file.problem)]
    if gaps:
        what = f"{counted(len(gaps), 'source file')} could not be read in full; this one: {plain(str(gaps[0][1]))}."
        yield Problem("note", what, "`tenure index` lists them. Answers about them may have gaps.", gaps[0][0])


def _long_term(checkup: Checkup) -> Iterator[Problem]:
    opened = checkup.opened_memory
    if not isinstance(opened, TenureError | OSError):
        if not opened.count_in_force():
            yield Problem("note", "No fact is in force.", "Run `tenure learn`, or record one with `tenure remember`.")
    elif CONFIG in str(opened):
        raise CannotTellError(f"{CONFIG} cannot be read")
    else:
        yield problem_of(opened)


def _in_context(checkup: Checkup) -> Iterator[Problem]:
    has_facts = bool(checkup.memory.in_force(1))
    # Whatever keeps a brief from being made is raised here, and becomes the finding.
    compose(checkup.project, "", (), _BRIEF_TOKENS, checkup.progress, lambda message: None)
    if not has_facts and not any(manifest.commands for manifest in checkup.manifests):
        what = "The brief, from which each session starts, has neither a fact nor a command to give."
        yield Problem("note", what, "Record how the project is run, and its conventions, with `tenure remember`.")


def _session_store(checkup: Checkup) -> Iterator[Problem]:
    if (problem := checkup.sessions.problem) and CONFIG in problem and "TOML" in problem:
        raise CannotTellError(f"{CONFIG} cannot be read")
    if problem:
        yield Problem("warning", "Session memory has a fault.", problem)
    elif not checkup.sessions.recording:
        remedy = f"Remove `record = false` under [sessions] in {CONFIG}, and unset TENURE_SESSIONS and TENURE_HOOKS."
        yield Problem("note", "Sessions are not recorded, so nothing survives a compaction.", remedy)


def _search(checkup: Checkup) -> Iterator[Problem]:
    state = search_state(checkup.project)
    if state.model is None:
        raise CannotTellError("search by meaning is switched off")
    if not state.is_fetched:
        yield Problem("note", "Search matches words only: its model has not been fetched.", "Run `tenure embed`.")
    elif state.pending:
        what = f"{state.pending:,} of {counted(state.passages, 'passage')} cannot yet be found by meaning."
        yield Problem("note", what, "Run `tenure embed`.")


CHECKS = (
    Check("initialised", _initialised),
    Check("config", _config),
    Check("storage", _storage),
    Check("structural-memory", _structural),
    Check("unread-source", _unread_source),
    Check("long-term-memory", _long_term),
    Check("in-context-memory", _in_context),
    Check("session-memory", _session_store),
    Check("search-by-meaning", _search),
)
