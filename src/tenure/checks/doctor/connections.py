"""Whether the agents and git can reach Tenure."""

import re
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from tenure.agents.changes import Plan
from tenure.agents.client import Client
from tenure.agents.clients import in_use
from tenure.agents.setup import add_git_hooks
from tenure.agents.skill import skill
from tenure.briefing.wording import one_line, some
from tenure.checks.doctor.checkup import CannotTellError, Check, Checkup, Problem, problem_of
from tenure.checks.doctor.round_trip import mcp_failure
from tenure.model.errors import ProjectError
from tenure.model.facts import quoted
from tenure.model.nouns import counted
from tenure.model.times import day
from tenure.repo.edits import exists_in, ignored, read_settings
from tenure.repo.git_hooks import is_switched_off

_ABSOLUTE = re.compile(r"/|~|[A-Za-z]:[\\/]")


def _init(client: Client) -> str:
    return f"Run `tenure init --client {client.name}`."


def _on_path(checkup: Checkup) -> Iterator[Problem]:
    if missing := [name for name in ("tenure", "tenure-hook") if not shutil.which(name)]:
        what = f"Not on PATH, where the clients look: {', '.join(missing)}."
        yield Problem("warning", what, "Install Tenure with `pipx` or `uv tool`, or add its folder to PATH.")


def _settings(checkup: Checkup) -> Iterator[Problem]:
    for part in (part for client in checkup.clients for part in (*client.servers, client.hooks)):
        try:
            part.added(read_settings(checkup.project, part.path))
        except ProjectError as error:
            yield problem_of(error, path=part.path)


def _entries(checkup: Checkup) -> Iterator[tuple[Client, str, object]]:
    """Each client's entry for the server, in each file that can be read."""
    for client in checkup.clients:
        for server in client.servers:
            with suppress(ProjectError):
                yield client, server.path, server.present(read_settings(checkup.project, server.path))


def _servers(checkup: Checkup) -> Iterator[Problem]:
    if not in_use(checkup.project):
        yield Problem("warning", "No agent is connected.", "Run `tenure init --client NAME`.")
        return
    for client, path, entry in _entries(checkup):
        if entry is None:
            yield Problem("warning", f"{client.title} has no tenure server.", _init(client), path)
        elif not isinstance(entry, dict) or not any(entry.get(key) for key in ("command", "url", "httpUrl")):
            what = f"The tenure server has no command, so {client.title} cannot start it."
            yield Problem("error", what, f"Delete the entry. {_init(client)}", path)
        elif entry.get("enabled") is False or entry.get("disabled") is True:
            yield Problem("warning", f"The tenure server is switched off for {client.title}.", "Switch it on.", path)


def _portable(checkup: Checkup) -> Iterator[Problem]:
    for _, path, entry in _entries(checkup):
        if isinstance(entry, dict):
            arguments = entry["args"] if isinstance(entry.get("args"), list) else []
            words = [word for word in (entry.get("command"), entry.get("cwd"), *arguments) if isinstance(word, str)]
            if (word := next(filter(_ABSOLUTE.match, words), None)) and not ignored(checkup.project, [path]):
                what = f"The tenure server is started with {quoted(word, 80)}, which teammates will not have."
                yield Problem("warning", what, "Put `tenure` on PATH, delete the entry, and run `tenure init`.", path)


def _round_trip(checkup: Checkup) -> Iterator[Problem]:
    checkup.memory.count_in_force()  # Otherwise it fails for a reason that is already reported.
    if failure := mcp_failure(checkup.project):
        what = f"The MCP server did not answer a call: {quoted(one_line(failure, 300))}."
        yield Problem("error", what, "Run `tenure mcp` to see its error, and reinstall Tenure if a module is at fault.")


def _client_hooks(checkup: Checkup) -> Iterator[Problem]:
    for client in checkup.clients:
        hooks = client.hooks
        with suppress(ProjectError):
            saved = read_settings(checkup.project, hooks.path)
            if missing := hooks.missing(saved):
                yield Problem(
                    "warning", f"{client.title} has no hook for {some(missing, 3)}.", _init(client), hooks.path
                )
            elif switch := hooks.switched_off_by(saved):
                yield Problem("warning", f"{client.title} runs no hooks.", f"Remove `{switch}`.", hooks.path)


def _hooks_heard(checkup: Checkup) -> Iterator[Problem]:
    if not checkup.sessions.recording:
        raise CannotTellError("sessions are not recorded")
    hooked = []
    for client in checkup.clients:
        with suppress(ProjectError):
            hooked += [] if client.hooks.missing(read_settings(checkup.project, client.hooks.path)) else [client]
    if not hooked:
        raise CannotTellError("no client has the hooks")
    # One is enough: the other clients may be teammates'.
    if not checkup.sessions.last_heard:
        remedy = " ".join(f"Start {client.title}, and {client.first_run}." for client in hooked[:2])
        yield Problem("note", "No agent's hook has fired in this clone lately.", remedy)


def _hook_failures(checkup: Checkup) -> Iterator[Problem]:
    failures = checkup.sessions.failures
    counts = Counter((failure.client, failure.event) for failure in failures)
    for (client, event), last in {(failure.client, failure.event): failure for failure in failures}.items():
        what = (
            f"The hook {one_line(f'{client} {event}', 60)} failed {counted(counts[client, event], 'time')} this week,"
            f" last on {day(last.time)}: {quoted(one_line(last.message, 200))}."
        )
        yield Problem("warning", what, f"See {checkup.sessions.log}, and delete it once the cause is mended.")


def _skills(checkup: Checkup) -> Iterator[Problem]:
    for client in checkup.clients:
        if not exists_in(checkup.project.root, path := skill(client.skills).path):
            yield Problem("note", f"{client.title} has no skill on when to remember and recall.", _init(client), path)


def _git_hooks(checkup: Checkup) -> Iterator[Problem]:
    checkup.need_git()
    plan = Plan(checkup.project)
    scripts = add_git_hooks(plan)
    if missing := [change.path for change in plan.changes]:
        what = f"Tenure's line is not in {some(missing, 4)}, so the first answer after a commit or a merge is slower."
        yield Problem("note", what, "Run `tenure init`.")
    for script in (script for script in scripts if is_switched_off(script.file)):
        yield Problem("note", "Git skips this hook, as it is not executable.", "Run `chmod +x` on it.", script.path)
    yield from (Problem("note", "A git hook cannot be added.", note) for note in plan.notes)


CHECKS = (
    Check("on-path", _on_path),
    Check("client-settings", _settings),
    Check("mcp-config", _servers),
    Check("portable-config", _portable),
    Check("mcp-round-trip", _round_trip),
    Check("client-hooks", _client_hooks),
    Check("hooks-heard", _hooks_heard),
    Check("hook-failures", _hook_failures),
    Check("skill", _skills),
    Check("git-hooks", _git_hooks),
)
