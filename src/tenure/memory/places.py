"""Where memory is kept. This is quick to import, for callers that can skip memory when there is none."""

import os
from pathlib import Path

from tenure.repo.config import may_follow
from tenure.repo.project import TENURE_FOLDER, Project, user_folder

LOG = "memory.db"
PROJECTION = "facts.db"
LESSONS = "learned.db"


def personal_folder() -> Path:
    return user_folder() / "personal"


def may_have_memory(project: Project) -> bool:
    """False only if nothing was ever remembered or learned for this project, or remembered by this user, and it
    follows no base."""
    folder = project.root / TENURE_FOLDER
    logs = (project.clone_folder / LOG, folder / "local" / LOG, personal_folder() / LOG)
    if any(map(os.path.exists, (*logs, project.tree_cache / LESSONS))) or may_follow(project):
        return True
    try:
        with os.scandir(folder / "memory") as entries:
            return any(not entry.name.startswith(".") for entry in entries)
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
