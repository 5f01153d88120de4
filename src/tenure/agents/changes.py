"""From parts to changed files: all of it is worked out first, and only then written."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from tenure.agents.git_hooks import GitHook
from tenure.agents.parts import Part
from tenure.agents.receipt import Receipt
from tenure.model.errors import ProjectError
from tenure.repo import edits
from tenure.repo.git_hooks import is_in_git_folder, shown
from tenure.repo.project import Project, make_private_folder
from tenure.store.turns import in_turn


@dataclass
class Change:
    """One file, before and after. None stands for no file."""

    path: str
    file: Path
    """Where it really is."""
    saved: str | None
    text: str | None
    parts: list[Part] = field(default_factory=list)

    @property
    def verb(self) -> Literal["create", "update", "delete"]:
        return "create" if self.saved is None else "delete" if self.text is None else "update"

    def without_parts(self, text: str | None) -> str | None:
        for part in reversed(self.parts):
            text = None if text is None else part.removed(text)
        return text


class Plan:
    """Two paths that lead to one file, through a link, share one change."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.notes: list[str] = []
        """What was left undone, and why."""
        self._changes: dict[Path, Change] = {}
        self._receipt = Receipt(project)

    @property
    def changes(self) -> list[Change]:
        return [change for change in self._changes.values() if change.text != change.saved]

    def in_tree(self) -> list[Change]:
        """The changes that can be committed."""
        return [change for change in self.changes if not is_in_git_folder(self.project, change.file)]

    def in_git_folder(self) -> list[Change]:
        return [change for change in self.changes if is_in_git_folder(self.project, change.file)]

    def change_of(self, part: Part) -> Change:
        """The file that a part goes into, as planned so far. Raises if it cannot be read, or is not the project's."""
        file = part.file if isinstance(part, GitHook) else edits.settings_path(self.project, part.path)
        if file not in self._changes:
            saved = edits.read_exactly(file, part.path)
            self._changes[file] = Change(part.path, file, saved, saved)
        return self._changes[file]

    def add(self, *parts: Part) -> None:
        for part in parts:
            change = self.change_of(part)
            change.text = part.added(change.text)
            change.parts.append(part)

    def remove(self, parts: Sequence[Part]) -> None:
        """Take these parts, which are all in one file, out of it."""
        change = self.change_of(parts[0])
        change.parts = list(parts)
        if (bare := change.without_parts(change.text)) != change.text:
            change.text = self._receipt.restored(self._name(change.file), bare)

    def leave(self, changes: Iterable[Change]) -> None:
        for change in changes:
            change.text = change.saved

    def write(self) -> None:
        """Add the parts. The receipt comes first, so that even a run that is cut short can be undone."""
        if self.changes:
            with self._alone():
                self._note()
                self._apply()

    def undo(self) -> None:
        """Remove the parts."""
        with self._alone() if self.changes else nullcontext():
            self._apply()
            if not self.notes:
                self._receipt.discard()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Another command, or an editor, may have written since the plan was made."""
        with in_turn(make_private_folder(self.project.clone_cache) / "setup.lock"):
            for change in self.changes:
                if edits.read_exactly(change.file, change.path) not in (change.saved, change.text):
                    raise ProjectError(f"{change.path} was changed meanwhile.", "Nothing was written. Run this again.")
            self._receipt = Receipt(self.project)
            yield

    def _note(self) -> None:
        for change in self.changes:
            if change.without_parts(change.saved) == change.saved:
                self._receipt.note(self._name(change.file), change.saved, change.without_parts(change.text))
            self._receipt.folders |= set(map(self._name, edits.missing_folders(change.file)))
        self._receipt.save()

    def _apply(self) -> None:
        for change in self.changes:
            if change.text is None:
                self._delete(change.file)
        for change in self.changes:
            if change.text is not None:
                is_script = any(isinstance(part, GitHook) for part in change.parts)
                edits.write_exactly(change.file, change.text, executable=is_script)

    def _delete(self, file: Path) -> None:
        def may_go(folder: Path) -> bool:
            if self._receipt.knows(self._name(file)):
                return self._name(folder) in self._receipt.folders
            return folder != self.project.root and not is_in_git_folder(self.project, folder)

        edits.delete(file, may_go)

    def _name(self, path: Path) -> str:
        return shown(self.project, path)
