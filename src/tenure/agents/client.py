"""What Tenure has to know about an agent client."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tenure.agents.parts import Hooks, JsonServer, Part, TomlServer

AGENTS = "AGENTS.md"
POINTER = f"Read {AGENTS} at the top of this project, and follow it."
SHARED_SKILLS = ".agents/skills"

Reader = Callable[[str], str | None]
"""Gives what people wrote in a file of the project, or None if there is no such file."""


class ScopedRules(NamedTuple):
    """How a client takes a rule that holds for some paths only."""

    folders: Sequence[str]
    """The first that holds a rule is used, and otherwise the first."""
    suffix: str
    frontmatter: Callable[[Sequence[str]], list[str]]
    """The lines that tie a file to these globs."""


class Client(NamedTuple):
    name: str
    """As `--client` and `tenure-hook` spell it."""
    title: str
    signs: Sequence[str]
    """Files and folders that only a project that uses it has."""
    home_signs: Sequence[str]
    """Globs for what it leaves in the home directory of someone who has run it."""
    servers: Sequence[JsonServer | TomlServer]
    hooks: Hooks
    first_run: str
    """What the user must still do in the client."""
    skills: str = SHARED_SKILLS
    pointers: Callable[[Reader], list[Part]] = lambda read: []
    """What it needs in order to read AGENTS.md."""
    pointer_files: Sequence[str] = ()
    """Each file that `pointers` may put a block into."""
    rules: ScopedRules | None = None
    other_names: Sequence[str] = ()
