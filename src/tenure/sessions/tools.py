"""What a tool call did, whichever client made it. A client may run another's hooks, so the names are together."""

from __future__ import annotations

import json
import os
import re

from tenure.repo.place import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EDITS = (
    "edit write multiedit notebookedit delete create replace strreplace apply_patch write_file create_file edit_file "
    "search_replace replace_string_in_file multi_replace_string_in_file insert_edit_into_file edit_notebook_file "
    "str_replace_editor"
)
_READS = "read view read_file notebookread"
_SHELLS = "bash shell powershell exec exec_command shell_command local_shell run_shell_command run_in_terminal"
_PATH_FIELDS = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file")
_PATCH_MARKS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_SHOWS_FILES = ("cat", "sed", "head", "tail", "nl", "bat", "less", "type", "get-content")
# Cursor does not say which server a tool belongs to.
_OWN_TOOLS = "brief explore traverse find_path impact_analysis remember recall revise search check generate_snapshot"
# Alone on its line, since what another program printed is not to be kept.
_OWN_COMMAND = r"""(?:cd \S+ && )?(?:\w+ run |\S+ -m |\S*/)?tenure ((?>"[^"]*"|'[^']*'|2>&1|[^"';&\n])++)"""
_MOST_FILES = 100
_LONGEST_PARSED = 5_000


class Action:
    def __init__(self) -> None:
        self.read: list[str] = []
        self.changed: list[str] = []
        self.command = ""
        self.asked = ""
        """The question, if the tool is one of Tenure's."""


def action_of(place: Place, folder: str, tool: str, given: object) -> Action:
    """`folder` is where relative paths start."""
    action, name, arguments = Action(), tool.lower(), _arguments(given)
    command = arguments.get("command") or arguments.get("cmd") or arguments.get("input") or arguments.get("patch")
    if isinstance(command, list):
        command = command[-1] if command[1:2] in (["-c"], ["-lc"]) else " ".join(map(str, command))
    command = command if isinstance(command, str) else ""
    read: list[str] = []
    changed: list[str] = []
    if name in _SHELLS.split():
        changed = _patched(command) if "apply_patch" in command else []
        action.command = command.partition("*** Begin Patch")[0].strip() if changed else command.strip()
        if not changed:
            read, changed = _touched(place, folder, command[:_LONGEST_PARSED])
        if "tenure " in command and (own_command := re.fullmatch(_OWN_COMMAND, command[:_LONGEST_PARSED].strip())):
            action.asked = own_command[1]
    elif name in _READS.split() or (name in _EDITS.split() and command == "view"):
        read = _named(arguments)
    elif name in _EDITS.split():
        changed = _named(arguments) + _patched(command)
    elif (own := re.split(r"tenure[_:./-]+|^mcp:", name)[-1]) != name and own in _OWN_TOOLS.split():
        action.asked = f"{own} {json.dumps(arguments, ensure_ascii=False)}"
    action.read, action.changed = (
        list(dict.fromkeys(filter(None, (place.relative(path, folder) for path in paths[:_MOST_FILES]))))
        for paths in (read, changed)
    )
    return action


def _arguments(given: object) -> dict[str, Any]:
    if isinstance(given, str):
        try:
            parsed = json.loads(given)
        except (ValueError, RecursionError):
            parsed = None
        return parsed if isinstance(parsed, dict) else {"input": given}
    return given if isinstance(given, dict) else {}


def _named(arguments: dict[str, Any]) -> list[str]:
    several = arguments.get("replacements")
    parts = [arguments, *(several if isinstance(several, list) else [])]
    paths = (part.get(field) for part in parts if isinstance(part, dict) for field in _PATH_FIELDS)
    return [path for path in paths if isinstance(path, str)]


def _patched(patch: str) -> list[str]:
    return [line.partition(": ")[2].strip() for line in patch.split("\n") if line.startswith(_PATCH_MARKS)]


def _touched(place: Place, folder: str, command: str) -> tuple[list[str], list[str]]:
    """The files that a command plainly shows, and those that it plainly writes. Some agents use nothing else."""
    read: list[str] = []
    changed: list[str] = []
    if "<<" in command:  # The lines of a here-document are not commands.
        before, _, rest = command.partition("<<")
        command = f"{before} " + rest.partition("\n")[0]
    for step in re.split(r"&&|[|;\n]", command):
        step, *targets = step.split(">")
        program, *given = [word.strip("'\"") for word in step.split()] or [""]
        if program == "cd" and given:
            folder = os.path.join(folder or place.root, given[0])
        written = [target.split()[0].strip("'\"") for target in targets if target.split()]
        if program == "tee" or (program in ("sed", "perl") and any(word.startswith(("-i", "-pi")) for word in given)):
            written, given = written + given, []
        for found, names in ((changed, written), (read, given if program.lower() in _SHOWS_FILES else [])):
            paths = (place.relative(name, folder) for name in names)
            found += (os.path.join(place.root, path) for path in paths if place.has_file(path))
    return read, changed
