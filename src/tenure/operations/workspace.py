"""What an operation runs against."""

from collections.abc import Callable
from dataclasses import dataclass

from tenure.model.progress import Progress, silent
from tenure.operations.declare import Role
from tenure.repo.project import Project


@dataclass
class Workspace:
    """One request's view of a project. The surface supplies the ways to reach its user."""

    project: Project
    progress: Progress = silent
    warn: Callable[[str], None] = lambda message: None
    confirm: Callable[[str], bool] | None = None
    """Asks a yes-or-no question. None where nobody can answer."""
    role: Role = "admin"
    """That of a server's caller, for a permission that depends on a request's content."""
