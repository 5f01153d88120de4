"""The nodes and edges of the code graph."""

from typing import Literal, NamedTuple

EdgeKind = Literal["calls", "imports", "inherits", "overrides", "references", "handles", "reads", "writes"]

DELEGATES = "delegates"
"""The kind of loose end of an override that uses the method it overrides on an object, as a wrapper does."""


class Symbol(NamedTuple):
    """A definition, a file, a route or a table."""

    id: str
    """`path::Qualified.name`; for a file, its path; `route:GET /x`; `table:x`."""
    kind: str
    """file, class, interface, type, enum, namespace, function, method, property, field, variable, route or table."""
    path: str
    line: int
    """The line of the name."""
    first_line: int
    """Where the definition starts, decorators included."""
    last_line: int
    signature: str
    doc: str
    """The first paragraph of its documentation."""
    fingerprint: str
    """A hash of the definition that ignores its own name, its place, comments and formatting."""
    is_test: bool

    @property
    def name(self) -> str:
        """The qualified name, without the path."""
        return self.id.removeprefix(f"{self.path}::")


class Edge(NamedTuple):
    """One use: `source` uses `target`, at `path:line`."""

    kind: str
    source: str
    target: str
    path: str
    line: int
    guess: bool = False
    """True if only the name matches, because the receiver's type is unknown."""


class SourceFile(NamedTuple):
    """A file that the index has read."""

    path: str
    language: str
    lines: int
    is_test: bool
    digest: str
    """The git blob id of its content."""
    problem: str
    """Why it was only partly understood; empty if it was understood whole."""


class Skipped(NamedTuple):
    """A file or folder that the index left out."""

    path: str
    reason: str


class Change(NamedTuple):
    """How a symbol or a file differs from a commit."""

    id: str
    change: Literal["added", "changed", "signature", "removed", "renamed", "unexported"]
    """`signature` is a change that callers can see. A file that is `changed` differs outside its definitions."""
    line: int
    """For what is gone, the line that it had; 0 for a name that its file no longer exports."""
    now: str | None = None
    """The new id of what was renamed or moved."""
