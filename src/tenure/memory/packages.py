"""The dependencies that the manifests declare, for facts that are tied to one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from tenure.memory.fold import OBSERVED
from tenure.memory.projector import PINNED, Seen
from tenure.model.events import PACKAGE, Event
from tenure.model.manifest import package_key
from tenure.repo import refs
from tenure.repo.project import Project
from tenure.store.projection import Projection

ANY_VERSION = "*"


class Packages:
    def __init__(self, project: Project) -> None:
        from tenure.graph.manifests import project_manifests

        manifests = project_manifests(project)
        declared: dict[str, set[str]] = defaultdict(set)
        for manifest in manifests:
            for dependency in manifest.dependencies:
                declared[dependency.name].add(dependency.version)
        self.versions = {name: " | ".join(sorted(filter(None, all_))) or ANY_VERSION for name, all_ in declared.items()}
        declaring = {dependency.path for manifest in manifests for dependency in manifest.dependencies}
        self.paths = sorted(declaring | {manifest.path for manifest in manifests})
        # Only a manifest that is there, and can be read, can say that a package is no longer wanted.
        self.is_complete = any(each.language for each in manifests) and not any(each.problems for each in manifests)
        self._by_key = {package_key(name): name for name in declared}

    def named(self, spellings: Iterable[str]) -> str | None:
        """The declared dependency that goes by any of these spellings."""
        return next((self._by_key[key] for key in sorted(map(package_key, spellings)) if key in self._by_key), None)


def observe(project: Project, view: Projection, read: Callable[[], Packages]) -> Mapping[str, Seen | None]:
    """The stand-in events that must change, so that each says how a tied package now differs from what was seen."""
    pinned: dict[str, set[str | None]] = defaultdict(set)
    for source in view.sources_starting(PINNED):
        name, _, version = source.removeprefix(PINNED).partition(" ")
        pinned[name].add(version or None)
    stored = {row.id: row for row in view.events_from(OBSERVED)}
    changes: dict[str, Seen | None] = dict.fromkeys(stored)
    for name, versions in pinned.items():
        packages = read()
        now, node = packages.versions.get(name), PACKAGE + name
        if now is None and not packages.is_complete:
            changes.pop(node, None)  # A manifest that is missing or half edited has not dropped anything.
        elif versions != {now}:
            event = Event(id=node, type=OBSERVED, recorded_at="", name=name, value=now)
            event.recorded_at = stored[node].recorded_at if node in stored else ""
            if node in stored and stored[node].body == event.packed():
                del changes[node]
            else:
                event.recorded_at = refs.last_mention_changed(project, name, packages.paths)
                changes[node] = Seen(event, OBSERVED)
    return changes
