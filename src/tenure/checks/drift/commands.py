"""Scripts and targets in rule files that the project no longer defines."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from tenure.checks.drift.mentions import Mention
from tenure.checks.drift.past import Past
from tenure.languages.task_runners import recipes_of
from tenure.model.facts import plain, quoted
from tenure.model.findings import Finding
from tenure.model.manifest import dig

_NAME = r"(?P<name>[A-Za-z][\w:.-]*(?<![:.]))(?=\s|$)"
_OPTIONS = r"(?:(?:--filter|-F|-C|--dir|--cwd|--prefix|--workspace|-w|workspace) \S+ |-[\w=@/.-]+ ){0,6}"


def _scripts(text: str) -> dict[str, str]:
    try:
        return {name: str(line) for name, line in dig(json.loads(text), dict, "scripts").items()}
    except (ValueError, RecursionError):
        return {"*": ""}


def _targets(runner: str) -> Callable[[str], dict[str, str]]:
    def read(text: str) -> dict[str, str]:
        found = {name: "\n".join(steps) for name, steps in recipes_of(text, runner).items()}
        found |= dict.fromkeys(re.findall(r"(?m)^(?:alias|mod\??) ([\w-]+)", text), "")
        is_open = re.search(r"(?m)^-?(?:include|import)\b", text) or any(re.search(r"^%$|\$", name) for name in found)
        return found | ({"*": ""} if is_open else {})

    return read


class _Runner(NamedTuple):
    noun: str
    files: re.Pattern[str]
    read: Callable[[str], dict[str, str]]
    """What each name runs. The name `*` says that there may be others."""
    call: re.Pattern[str]
    """Its group `sure` matches where the name can be nothing but a script."""


_RUNNERS = (
    _Runner(
        "script in package.json",
        re.compile(r"package\.json"),
        _scripts,
        re.compile(
            rf"(?:(?P<sure>p?npm {_OPTIONS}run(?:-script)? )|(?:p?npm|yarn|bun) {_OPTIONS}(?:run )?){_OPTIONS}{_NAME}"
        ),
    ),
    _Runner(
        "make target",
        re.compile(r"(?:GNUm|[Mm])akefile|.*\.mk"),
        _targets("make"),
        re.compile(rf"(?P<sure>make) (?>-[Cf] \S+ |-j ?\d* |-\w+ |\w+=\S+ )*+{_NAME}"),
    ),
    _Runner(
        "just recipe", re.compile(r"\.?[Jj]ustfile|.*\.just"), _targets("just"), re.compile(rf"(?P<sure>just) {_NAME}")
    ),
)
# Without the script, these are still commands of the package manager's own.
_BUILT_IN = re.compile("install|add|remove|publish|pack|link|init|update|upgrade|version|audit|ci|exec|create")
_PLACEHOLDER = re.compile(r"(?i)script(?:-?name)?|target|command|name|task|x+|foo|sure")


def commands_in(mention: Mention) -> Iterator[str]:
    """Each command of a line, without the variables that are set for it."""
    if mention.form in ("code", "command"):
        yield from (re.sub(r"^(?:\w+=\S* )+", "", part.strip()) for part in re.split(r"&&|\|\|?|;", mention.text))


def missing_commands(past: Past, mentions: Sequence[Mention]) -> Iterator[Finding]:
    commands = [(each, command) for each in mentions if not each.is_history for command in commands_in(each)]
    for runner in _RUNNERS:
        calls = [(mention, call) for mention, command in commands if (call := runner.call.match(command))]
        paths = _files(runner, past.present) if calls else []
        now = {name: runs for path in paths for name, runs in runner.read(past.diff.after(path)).items()}
        for mention, call in calls:
            if call["name"] not in now and (message := _trouble(past, runner, now, mention, call)):
                yield mention.finding("missing-command", f"{quoted(call[0], 100)}: {message}")


def _files(runner: _Runner, paths: Iterable[str]) -> list[str]:
    return [path for path in paths if runner.files.fullmatch(posixpath.basename(path))]


def _trouble(past: Past, runner: _Runner, now: dict[str, str], mention: Mention, call: re.Match[str]) -> str:
    name = call["name"]
    if not call["sure"] and _BUILT_IN.fullmatch(name):
        return ""
    commit = past.written(mention, name)[0]
    blobs = past.blob_ids(commit) if commit else {}
    then = {key: runs for path in _files(runner, blobs) for key, runs in runner.read(past.text(blobs[path])).items()}
    if name in then and (call["sure"] or not then[name].startswith(name)):  # else the program itself is run
        same = [key for key, runs in now.items() if runs == then[name] != "" and key not in then]
        remedy = f"It is now called {plain(same[0])}." if len(same) == 1 else "Update or delete the mention."
        return f"the {runner.noun} is gone. {remedy}"
    is_script = call["sure"] or ":" in name
    if is_script and now and "*" not in now and not mention.is_warned_off and not _PLACEHOLDER.fullmatch(name):
        from difflib import get_close_matches

        near = get_close_matches(name, now, 1)
        return f"there is no such {runner.noun}. " + (
            f"The nearest is {plain(near[0])}." if near else "Correct or delete it."
        )
    return ""
