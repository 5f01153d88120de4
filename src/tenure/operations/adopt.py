"""`adopt`: turn a throw-away prototype into a project."""

from collections.abc import Sequence
from dataclasses import dataclass
from os.path import expanduser
from pathlib import Path

from tenure.model.facts import printable
from tenure.model.graph import Skipped
from tenure.model.nouns import counted
from tenure.operations.declare import argument, operation, option
from tenure.operations.workspace import Workspace

_SHOWN = 8


@dataclass(frozen=True)
class AdoptRequest:
    """Bring a prototype into a git repository, with its tests, design tokens, memory and convention files.

    Secrets and build output are left out, and it says what is missing. The sandbox is not changed, no file is
    overwritten, and nothing is committed.
    """

    sandbox: str = argument("The prototype's folder.")
    dest: str = argument("A repository, or a folder in one. Anywhere else, a new repository is created.")
    dry_run: bool = option("Only say what would happen.", False)


@dataclass(frozen=True)
class Gap:
    """Something that the project lacks."""

    what: str
    remedy: str


@dataclass(frozen=True)
class Conflict:
    """The destination had another file at `path`, so the sandbox's is at `saved_as`."""

    path: str
    saved_as: str


@dataclass(frozen=True)
class AdoptResult:
    """Paths are relative to the sandbox, and so to the destination."""

    dest: str
    applied: bool
    created_repository: bool
    files: list[str]
    tests: list[str]
    tokens: list[str]
    conventions: list[str]
    facts: int
    unshared: int
    """The facts that had no file in the sandbox, and have none here."""
    left_out: list[Skipped]
    masked: list[str]
    """Each `path:line` where a credential was replaced by [REDACTED]."""
    doubtful: list[str]
    """Each `path:line` that may hold one, and each `path` that could not be searched. They are copied as they are."""
    conflicts: list[Conflict]
    missing: list[Gap]

    def render(self) -> str:
        kinds = [(self.tests, "test file"), (self.tokens, "token file"), (self.conventions, "convention file")]
        among = ", ".join(counted(len(paths), noun) for paths, noun in kinds if paths)
        verb = "Brought" if self.applied else "Nothing was changed. adopt would bring"
        files = counted(len(self.files), "file") + f" ({among})" * bool(among)
        place = "the new repository " * self.created_repository + self.dest
        lines = [f"{verb} {files} and {counted(self.facts, 'fact')} into {place}."]
        for reason in dict.fromkeys(each.reason for each in self.left_out):
            lines += _listed(f"Left out ({reason})", [each.path for each in self.left_out if each.reason == reason])
        lines += _listed("A credential became [REDACTED]; read it from the environment instead", self.masked)
        lines += _listed("May hold a credential; look before you commit", self.doubtful)
        lines += _listed("Beside a different file of that name; merge them", [each.saved_as for each in self.conflicts])
        lines += [*["Missing:"] * bool(self.missing), *(f"- {gap.what}: {gap.remedy}" for gap in self.missing)]
        if self.unshared:
            lines.append(
                f"Only that clone has {counted(self.unshared, 'fact')}: `tenure share` there commits them too."
            )
        if self.applied:
            lines.append("The sandbox is untouched. In the repository, run `tenure init`, look it over, and commit.")
        return "\n".join(map(printable, lines))


def _listed(heading: str, paths: Sequence[str]) -> list[str]:
    more = f", and {len(paths) - _SHOWN:,} more (see --json)" * (len(paths) > _SHOWN)
    return [f"{heading}: {', '.join(paths[:_SHOWN])}{more}"] if paths else []


@operation("adopt", AdoptRequest, effect="writes", needs_project=False)
def adopt(workspace: Workspace, request: AdoptRequest) -> AdoptResult:
    from tenure.agents.adopt import plan_adoption
    from tenure.agents.adopt_gaps import gaps, inventory
    from tenure.briefing.wording import some
    from tenure.repo.refs import position

    source, destination = (workspace.project.root / expanduser(each) for each in (request.sandbox, request.dest))
    adoption = plan_adoption(source, destination, workspace.progress)
    sandbox, facts, paths = adoption.sandbox, adoption.memory.facts, [each.path for each in adoption.copies]
    found = inventory(sandbox, paths)
    missing = [Gap(*each) for each in gaps(sandbox, paths, found, has_facts=bool(facts))]
    if adoption.variables:
        missing.append(
            Gap(f"values for {some(adoption.variables, 20)}", "Copy the sandbox's env file, or set new ones.")
        )
    if position(sandbox)[1]:
        missing.append(Gap("the sandbox's commits", "They may hold secrets. Keep the sandbox if you need them."))
    if not request.dry_run:
        adoption.carry_out(workspace.progress, workspace.warn)
    return AdoptResult(
        dest=str(adoption.folder),
        applied=not request.dry_run,
        created_repository=adoption.repository is None,
        files=paths,
        **vars(found),
        facts=len(facts),
        unshared=sum(
            fact.id not in adoption.memory.filed and not fact.proposed and fact.pending is None for fact in facts
        ),
        left_out=adoption.left_out,
        masked=adoption.masked,
        doubtful=adoption.doubtful,
        conflicts=[
            Conflict(each.path, each.path + each.target.name.removeprefix(Path(each.path).name))
            for each in adoption.copies
            if each.target.name != Path(each.path).name
        ],
        missing=missing,
    )
