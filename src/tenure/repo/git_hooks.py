"""Where git looks for this repository's hooks, and whether that place is the repository's own."""

import os
from pathlib import Path

from tenure.model.errors import ProjectError
from tenure.repo import git
from tenure.repo.project import Project

HUSKY = ".husky"


def hook_folders(project: Project) -> list[Path]:
    """Where a hook has to be in order to run, now and once husky is installed. Raises if others share the place."""
    if not project.common_dir:
        return []
    scope, configured = _configured(project)
    husky = project.root / HUSKY
    if configured is None:
        return [_own(project, project.common_dir / "hooks"), *([_own(project, husky)] if husky.is_dir() else [])]
    folder = project.root / configured
    if not configured or (scope in ("global", "system") and os.path.isabs(configured)):
        raise _not_ours(configured or "nowhere")
    # husky rewrites `_` on each install, and what it puts there runs the script of the same name one folder up.
    is_husky = folder.name == "_" and (folder.parent.name == HUSKY or (folder / "husky.sh").exists())
    return [_own(project, folder.parent if is_husky else folder)]


def possible_hook_folders(project: Project) -> list[Path]:
    """Each of the repository's own folders that may hold a hook from an earlier set-up."""
    folders = [project.root / HUSKY, *([project.common_dir / "hooks"] if project.common_dir else [])]
    if project.common_dir and (configured := _configured(project)[1]):
        folder = project.root / configured
        folders += [folder, folder.parent] if folder.name == "_" else [folder]
    return [real for real in dict.fromkeys(map(_real, folders)) if _is_own(project, real)]


def hook_file(project: Project, path: Path) -> Path:
    """Where a hook really is. Raises for a link to a script that may serve other hooks or other repositories."""
    real = _real(path)
    if not _is_own(project, real) or real.stem != path.stem:
        raise ProjectError(f"{shown(project, path)} is a link to {real}, which may have other uses.")
    return real


def is_switched_off(path: Path) -> bool:
    """Whether a hook is there, but would not be run. husky 9 runs its scripts through `sh`, whatever their mode."""
    is_for_husky = path.parent.name == HUSKY or (path.parent / "_" / "h").exists()
    return path.is_file() and not is_for_husky and not os.access(path, os.X_OK)


def is_in_git_folder(project: Project, path: Path) -> bool:
    return bool(project.common_dir and path.is_relative_to(project.common_dir))


def shown(project: Project, path: Path) -> str:
    """The path from the top of the project. In a linked working tree, a hook's starts with `..`."""
    try:
        return os.path.relpath(path, project.root).replace(os.sep, "/")
    except ValueError:  # on another drive
        return path.as_posix()


def _configured(project: Project) -> tuple[str, str | None]:
    """`core.hooksPath`, and the kind of file that sets it."""
    done = git.attempt(project.root, "config", "-z", "--show-scope", "--type=path", "--get-all", "core.hooksPath")
    fields = os.fsdecode(done.stdout).split("\0")
    # The last value is always Tenure's own, which keeps hooks from running.
    settings = [(scope, value) for scope, value in zip(fields[::2], fields[1::2], strict=False) if scope != "command"]
    return settings[-1] if settings else ("", None)


def _own(project: Project, folder: Path) -> Path:
    real = _real(folder)
    if not _is_own(project, real) or (real.exists() and not real.is_dir()):
        raise _not_ours(str(real))
    return real


def _is_own(project: Project, real: Path) -> bool:
    return real.is_relative_to(project.root) or is_in_git_folder(project, real)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _not_ours(folder: str) -> ProjectError:
    return ProjectError(f"Git takes its hooks from {folder}, which is not this repository's own folder.")
