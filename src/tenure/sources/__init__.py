"""Where resources come from. A source of your own needs only the names here: see docs/sources.md."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Content", "Evidence", "Resource", "Section", "Skipped", "Visit"]

if TYPE_CHECKING:
    from tenure.model.facts import Evidence
    from tenure.model.graph import Skipped
    from tenure.model.resources import Resource, Section
    from tenure.sources.content import Content
    from tenure.sources.visit import Visit
else:
    # Every search and some hooks import this package, and need none of these.

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'tenure.sources' has no attribute {name!r}")
        home = "model.facts" if name == "Evidence" else "model.resources" if name == "Section" else "sources.visit"
        return getattr(import_module(f"tenure.{home}"), name)
