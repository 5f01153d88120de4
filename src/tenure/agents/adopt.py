"""Work out how a prototype moves into a repository, and then move it. Neither side loses a byte."""

import os
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tenure.agents import adopt_memory
from tenure.agents.adopt_secrets import has_private_key, screened, variables_in
from tenure.agents.blocks import appended
from tenure.agents.changes import Plan
from tenure.agents.setup import TENURE_FILES
from tenure.graph import Graph
from tenure.model.errors import InvalidInputError, ProjectError
from tenure.model.graph import Skipped
from tenure.model.progress import Progress
from tenure.repo import sandbox as files
from tenure.repo.config import CONFIG, read_aliases
from tenure.repo.edits import ignored, read_settings, write_settings
from tenure.repo.project import Project

_EXAMPLE = ".env.example"


class Copy(NamedTuple):
    path: str
    """In the sandbox."""
    target: Path
    text: str | None
    """What it is written with, if that is not the file's own content."""
    is_there: bool


@dataclass
class Adoption:
    """Everything is read and decided when this is made. Only `carry_out` writes."""

    sandbox: Project
    folder: Path
    repository: Project | None
    """None if one is to be created."""
    memory: adopt_memory.Carried
    left_out: list[Skipped]
    copies: list[Copy] = field(default_factory=list)
    masked: list[str] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)

    def carry_out(self, progress: Progress, warn: Callable[[str], None]) -> Project:
        project = self.repository or files.create_repository(self.folder)
        for done, each in enumerate(self.copies):
            progress("Copying", done, len(self.copies))
            if not each.is_there:
                files.copy(self.sandbox.root / each.path, each.text, each.target)
        if self.memory.events:
            plan = Plan(project)
            plan.add(*TENURE_FILES)
            plan.write()
            adopt_memory.write_memory(self.memory, project, warn)
        adopt_memory.copy_records(self.sandbox, project)
        try:
            self._ignore_what_was_left_out(project)
        except ProjectError as error:
            warn(f"What was left out was not added to .gitignore. {error}")
        return project

    def _ignore_what_was_left_out(self, project: Project) -> None:
        """It will be back as soon as the project is run again."""
        prefix = self.folder.relative_to(project.root).as_posix()
        # Asked about a file inside it, git does not need the folder to exist.
        asked = {
            posixpath.normpath(f"{prefix}/{each.path}{'x' * each.path.endswith('/')}"): each
            for each in self.left_out
            if each.reason in (files.SECRET, files.BUILT, files.IGNORED) and each.path.isprintable()
        }
        covered = ignored(project, asked)
        patterns = dict.fromkeys(_pattern(each) for path, each in asked.items() if path not in covered)
        if patterns:
            path = posixpath.normpath(f"{prefix}/.gitignore")
            write_settings(project, path, appended(read_settings(project, path) or "", list(patterns)))


def _pattern(left_out: Skipped) -> str:
    name = left_out.path.rstrip("/").rpartition("/")[2]
    if name in ("__pycache__", "node_modules", ".DS_Store"):
        return name + "/" * left_out.path.endswith("/")
    return "/" + re.sub(r"[\[\]*?\\ ]", r"\\\g<0>", left_out.path)


def plan_adoption(source: Path, destination: Path, progress: Progress) -> Adoption:
    sandbox, folder = files.sandbox_project(source), Path(os.path.realpath(destination))
    if folder.is_relative_to(sandbox.root):
        raise InvalidInputError(f"{folder} is the sandbox, or is inside it.", "Name a folder outside the sandbox.")
    repository = files.repository_around(folder)
    project = repository or Project(folder)
    if repository:
        read_aliases(repository)  # Its memory could not be opened once the files are copied.
    paths, left_out = files.survey(sandbox)
    memory = adopt_memory.read_memory(sandbox, "/".join(folder.relative_to(project.root).parts))
    if not paths and not memory.events:
        raise InvalidInputError(f"There is nothing to bring from {sandbox.root}.", "Name the prototype's folder.")
    adoption = Adoption(sandbox, folder, repository, memory, [*left_out, *memory.unreadable])
    for done, path in enumerate(paths):
        progress("Looking for secrets", done, len(paths))
        _plan_file(adoption, project, path)
    _plan_example(adoption, project, paths)
    adoption.left_out.sort()
    return adoption


def _plan_file(adoption: Adoption, project: Project, path: str) -> None:
    source = adoption.sandbox.root / path
    if (text := files.text_of(source)) is None:
        adoption.doubtful += [path] * files.is_unsearched_text(source)
        text = ""
    if has_private_key(text):
        adoption.left_out.append(Skipped(path, "it holds a private key"))
        return
    safe, masked, doubtful = screened(text, is_test=Graph.is_test(path))
    adoption.masked += (f"{path}:{line}" for line in masked)
    adoption.doubtful += (f"{path}:{line}" for line in doubtful)
    # A repository has one settings file, at its top.
    _place(
        adoption, project, path, (project.root if path == CONFIG else adoption.folder) / path, safe if masked else None
    )


def _plan_example(adoption: Adoption, project: Project, paths: list[str]) -> None:
    """The names in an env file are no secret, and nobody can run the project without them."""
    by_example: dict[str, list[str]] = {}
    for path in (each.path for each in adoption.left_out if re.search(r"(?:^|/)\.env(?:\.[^/]+)?$", each.path)):
        names = variables_in(files.text_of(adoption.sandbox.root / path) or "")
        by_example.setdefault(posixpath.join(posixpath.dirname(path), _EXAMPLE), []).extend(names)
        adoption.variables += (name for name in names if name not in adoption.variables)
    for example, names in by_example.items():
        if names and example not in paths:
            text = "".join(f"{name}=\n" for name in dict.fromkeys(names))
            _place(adoption, project, example, adoption.folder / example, text)


def _place(adoption: Adoption, project: Project, path: str, wanted: Path, text: str | None) -> None:
    files.check_way(project, wanted)
    source = adoption.sandbox.root / path
    for target in files.free_names(wanted):
        # The sandbox may itself have a file with the name that a conflict would take.
        if target != wanted and os.path.lexists(source.with_name(target.name)):
            continue
        if (is_there := files.is_copy(source, text, target)) or not os.path.lexists(target):
            adoption.copies.append(Copy(path, target, text, is_there))
            return
    raise ProjectError(f"{wanted} differs from the sandbox's, and there is no free name beside it.", "Move it aside.")
