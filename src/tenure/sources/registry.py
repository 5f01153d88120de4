"""From what the user typed to a source."""

import re
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from tenure.model.errors import InvalidInputError, TenureError
from tenure.model.resources import Resource
from tenure.repo.project import Project
from tenure.repo.user_config import user_settings
from tenure.sources import paths
from tenure.sources.visit import Item, Source, Visit

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINTS = "tenure.sources"

SCHEMES = {"github": "github.source", "https": "github.source", "http": "github.source", "mcp": "mcp_servers"}
"""Each with its module, which has `source(project, written)`."""


def source_for(project: Project, written: str) -> Source:
    # One letter is a drive.
    match = re.fullmatch(r"(?s)([A-Za-z][\w-]+)(:.*)?", written)
    if not match or (paths.exists(project, written) and written != "github"):
        return paths.source(project, written)
    scheme = match[1].lower()
    if scheme in SCHEMES:
        found: Source = import_module(f"tenure.sources.{SCHEMES[scheme]}").source(project, written)
        return found
    from importlib.metadata import entry_points

    installed = {point.name.lower(): point for point in entry_points(group=ENTRY_POINTS)}
    if scheme in installed:
        target = (match[2] or "")[1:]
        return Source(f"{scheme}:{target}", lambda visit: _plugged_in(installed[scheme], target, visit))
    if match[2]:
        known = ", ".join(f"{name}:" for name in sorted({"github", "mcp", *installed}))
        raise InvalidInputError(f"There is no such file, and no source called {scheme}.", f"There are: {known}")
    return paths.source(project, written)


def _plugged_in(point: "EntryPoint", target: str, visit: Visit) -> Iterator[Item]:
    visit.target, visit.settings = target, user_settings("sources").table(point.name).values
    try:
        for item in point.load()(visit):
            if not isinstance(item, Item):
                raise TypeError(f"it gave a {type(item).__name__}, not a Content, Resource or Skipped")
            if isinstance(item, Resource) and not all(isinstance(each.text, str) for each in item.sections):
                raise TypeError(f"the text of a section of {item.name} is not a str")
            yield item
    except TenureError:
        raise
    except Exception as error:
        raise TenureError(f"The source {point.value} failed: {type(error).__name__}: {error}.") from error
