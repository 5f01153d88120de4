"""Work out what `init` and `uninstall` have to write, before anything is written."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from tenure.agents import git_hooks
from tenure.agents.changes import Plan
from tenure.agents.client import AGENTS, Client
from tenure.agents.clients import CLIENTS, DEFAULT, in_use, named
from tenure.agents.parts import Block, Generated, Part, Starter
from tenure.agents.skill import skill
from tenure.model.errors import ProjectError
from tenure.repo.config import CONFIG
from tenure.repo.edits import ignored, names_in
from tenure.repo.event_files import MEMORY_FOLDER
from tenure.repo.git_hooks import hook_folders
from tenure.repo.project import Project

_CONFIG = """\
# Tenure's settings for this project. Commit this folder: `memory/` holds what the team has recorded.

# Other names for one thing, so that facts about it meet.
# [aliases]
# postgresql = ["pg", "the main db"]
"""
_KEEP = ".gitkeep"
TENURE_FILES = (Starter(CONFIG, _CONFIG), Starter(f"{MEMORY_FOLDER}/{_KEEP}", ""))

_MENTION = re.compile(r"""tenure-hook|tenure:(?:start|end|generated)|["'.]tenure["'\]]""")


def plan_setup(project: Project, clients: Sequence[Client], *, with_git_hooks: bool = True) -> Plan:
    """Raises if a client's settings cannot be changed safely. A skill or a git hook that cannot is only noted."""
    planned = Plan(project)
    planned.add(*TENURE_FILES)
    for client in clients:
        try:
            planned.add(*client.servers, client.hooks)
        except ProjectError as error:
            others = f" Or leave {client.title} out, by naming the others with --client." * (len(clients) > 1)
            raise ProjectError(error.problem, f"Nothing was changed. {error.remedy}{others}") from None
    for folder in dict.fromkeys(client.skills for client in clients):
        try:
            planned.add(skill(folder))
        except ProjectError as error:
            planned.notes.append(f"The skill was left out: {error.problem}")
    if with_git_hooks:
        add_git_hooks(planned)
    return planned


def ignored_note(planned: Plan) -> list[str]:
    """A sentence, if some of the files will not reach the team."""
    paths = sorted(ignored(planned.project, (change.path for change in planned.in_tree())))
    return [f"Git ignores {', '.join(paths)}: only this clone will have that."] if paths else []


def add_git_hooks(planned: Plan) -> list[git_hooks.GitHook]:
    """Gives the scripts that have the line, or will have."""
    try:
        folders = hook_folders(planned.project)
    except ProjectError as error:
        hooks, line = ", ".join(git_hooks.HOOKS), git_hooks.line_for("HOOK")
        planned.notes.append(f"{error.problem} No git hook was added. To have them, put this in {hooks}: {line}")
        return []
    scripts = []
    for folder in folders:
        for hook in git_hooks.HOOKS:
            try:
                planned.add(script := git_hooks.script_for(planned.project, folder, hook))
                scripts.append(script)
            except ProjectError as error:
                planned.notes.append(f"{error.problem} It was left alone: have it run `tenure-hook git {hook}`.")
    return scripts


def plan_removal(project: Project) -> Plan:
    """It needs no record of the set-up. A file that cannot be parsed is noted, and does not stop the others."""
    planned = Plan(project)
    by_file: dict[Path, list[Part]] = defaultdict(list)
    for part in _possible_parts(project):
        try:
            by_file[planned.change_of(part).file].append(part)
        except ProjectError:
            continue  # Tenure never writes to a file that it cannot read, or that is not the project's.
    for parts in by_file.values():
        change = planned.change_of(parts[0])
        try:
            planned.remove(parts)
        except ProjectError as error:
            if _MENTION.search(change.text or ""):
                planned.notes.append(f"{error} Then run `tenure uninstall` again.")
            continue
        if not isinstance(parts[0], Block) and _MENTION.search(change.text or ""):
            planned.notes.append(f"{change.path} still has a part for Tenure, which someone wrote or edited by hand.")
    return planned


def _possible_parts(project: Project) -> Iterator[Part]:
    yield Block(AGENTS)
    for client in CLIENTS.values():
        yield from (*client.servers, client.hooks, skill(client.skills), *map(Block, client.pointer_files))
    yield from generated_rules(project)
    yield from git_hooks.possible_scripts(project)
    # Any memory stays, with the settings by which it is read.
    if set(names_in(project, MEMORY_FOLDER)) <= {_KEEP}:
        yield from TENURE_FILES


def generated_rules(project: Project) -> list[Generated]:
    """Each rule file that `sync` may have written, as a part that is no longer wanted."""
    return [
        Generated(f"{folder}/{name}")
        for client in CLIENTS.values()
        for folder in (client.rules.folders if client.rules else ())
        for name in names_in(project, folder)
        if name.startswith("tenure")
    ]


def chosen_clients(project: Project, names: Sequence[str]) -> list[Client]:
    """Those that are named, or else those in use."""
    return named(names) or in_use(project) or [DEFAULT]
