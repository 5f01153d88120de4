"""Which files can use each other, where a repository holds several projects that are built apart."""

from posixpath import commonpath, dirname

from tenure.graph.link.memo import Memo
from tenure.graph.link.units import Unit, Units
from tenure.graph.link.values import PLACE, Values
from tenure.languages.language import ProjectRules


class Projects:
    def __init__(self, units: Units, memo: Memo) -> None:
        self._units = units
        self.of = memo.remembering(self._project, 0, "")
        self._known_reference = memo.remembering(self._refers_to, 0, True)
        self._known_use = memo.remembering(self._may_use, 0, True)

    def usable(self, unit: Unit, found: Values) -> Values:
        """What `Names` found, less what is in projects that the file cannot see."""
        if not (found and unit.language.projects) or not (project := self.of(unit)):
            return found
        hidden = [each for each in found if each.kind == PLACE and not self._known_use(project, each.origin)]
        return found.difference(hidden) if hidden else found

    def _project(self, unit: Unit) -> str:
        rules = unit.language.projects
        return rules().project_of(unit.path, self._units) if rules and unit.is_file else ""

    def _may_use(self, project: str, unit: Unit) -> bool:
        other, rules = self.of(unit), unit.language.projects
        if rules is None or other in ("", project) or self._known_reference(rules(), (project, other)):
            return True
        return rules().borrows(project, unit.path, self._units)

    def _refers_to(self, rules: ProjectRules, projects: tuple[str, str]) -> bool:
        return rules.refers_to(*projects, self._units)


def nearness(unit: Unit, other: Unit) -> int:
    return len(commonpath([dirname(unit.path), dirname(other.path)]))
