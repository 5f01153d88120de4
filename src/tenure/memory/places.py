"""Where memory is kept. This is quick to import, for callers that can skip memory when there is none."""

import os
from pathlib import Path

from tenure.repo.project import TENURE_FOLDER, Project, user_folder

LOG = "memory.db"
PROJECTION = "facts.db"


def personal_folder() -> Path:
    return user_folder() / "personal"


def may_have_memory(project: Project) -> bool:
    """False only if nothing was ever remembered for this project, or by this user."""
    places = (project.clone_folder / LOG, project.root / TENURE_FOLDER, personal_folder() / LOG)
    return any(map(os.path.exists, places))
