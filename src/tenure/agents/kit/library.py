"""The prompts that come with Tenure, and the project's own copies of them, which win once they are edited."""

import re
from collections.abc import Callable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from tenure.model.errors import ProjectError, UnknownNameError
from tenure.model.facts import plain
from tenure.model.front_matter import split_front_matter
from tenure.model.generated import FILE_MARK
from tenure.repo import edits
from tenure.repo.project import Project

FOLDER = "ai/prompts"
TASK = "$ARGUMENTS"

_MOST_FILES = 200
_NAME = re.compile(r"(\w[\w.-]{0,63})\.md")
_DIGEST = re.compile(r"(?m)^tenure-digest: *(\w*)\n")
_SLOT = re.compile(r"\{\{(\w+)(?:\|([^{}]*))?\}\}")


class Prompt(NamedTuple):
    name: str
    text: str
    """The whole file, with plain line ends."""
    is_edited: bool = False
    """Whether it is the project's own: changed, or written from nothing."""

    def field(self, key: str) -> str:
        found = re.search(rf"(?m)^{key}:(.*)", split_front_matter(self.text)[0])
        return found[1].strip().strip("\"'") if found else ""

    @property
    def body(self) -> str:
        return split_front_matter(self.text)[1].replace(FILE_MARK, "").strip()

    @property
    def description(self) -> str:
        return (self.field("description") or self.body.partition("\n")[0].lstrip("# "))[:200]

    def with_task(self, task: str) -> str:
        if TASK in self.body:
            return self.body.replace(TASK, task or "(as the user has described it)" * (f": {TASK}" in self.body))
        return f"{self.body}\n\n{task}".strip()


def path_of(name: str) -> str:
    return f"{FOLDER}/{name}.md"


def templates() -> dict[str, Prompt]:
    files = sorted(Path(__file__).with_name("prompts").glob("*.md"))
    return {file.stem: Prompt(file.stem, file.read_text(encoding="utf-8")) for file in files}


def filled(template: Prompt, slots: Mapping[str, str]) -> Prompt:
    """A step that needs an example which the project lacks is left out. The digest shows a later edit."""
    lines, step = [], 0
    for line in template.text.split("\n"):
        if all(slot[1] in slots or slot[2] for slot in _SLOT.finditer(line)):
            if line.startswith("1. "):
                step += 1
                line = f"{step}{line[1:]}"
            lines.append(_SLOT.sub(lambda slot: slots.get(slot[1]) or slot[2], line))
    front, _, body = "\n".join(lines).partition("\n---\n")
    rest = f"---\n{FILE_MARK}\n\n{body}"
    digest = _digest(f"{front}\n{rest}")
    return Prompt(template.name, f"{front}\ntenure-digest: {digest}\n{rest}")


def saved(project: Project, name: str) -> Prompt | None:
    """The project's file. Raises `ProjectError` if it is there and cannot be read."""
    try:
        text = edits.read_settings(project, path_of(name))
    except OSError as error:
        raise ProjectError(f"{path_of(name)} cannot be read: {error.strerror}.") from error
    if text is None:
        return None
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    stated = _DIGEST.search(text)
    return Prompt(name, text, is_edited=not stated or stated[1] != _digest(_DIGEST.sub("", text, 1)))


def offered(project: Project, warn: Callable[[str], None]) -> dict[str, Prompt]:
    """By name: the project's own where it has one, and else the template. An emptied file hides its prompt."""
    prompts = templates()
    names = [found[1] for name in edits.names_in(project, FOLDER) if (found := _NAME.fullmatch(name))]
    if len(names) > _MOST_FILES:
        warn(f"Only the first {_MOST_FILES} files in {FOLDER} are offered.")
    for name in (name for name in names[:_MOST_FILES] if name.lower() != "readme"):
        try:
            if (own := saved(project, name)) and own.is_edited:
                prompts[name] = own
        except ProjectError as error:
            warn(str(error))
    return {name: prompt for name, prompt in sorted(prompts.items()) if prompt.body}


def named(prompts: Mapping[str, Prompt], written: str) -> Prompt:
    name = written.strip().removeprefix(f"{FOLDER}/").removesuffix(".md")
    if name in prompts:
        return prompts[name]
    from difflib import get_close_matches

    near = get_close_matches(name[:100], prompts, 5)
    raise UnknownNameError(f"There is no prompt {plain(name, 80)}.", "Choose one of:", near or list(prompts))


def _digest(text: str) -> str:
    """Blind to what an editor or a formatter does to blank space."""
    return sha256(" ".join(text.split()).encode()).hexdigest()[:12]
