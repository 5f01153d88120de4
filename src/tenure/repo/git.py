"""Run the git program without letting a repository's configuration run anything."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from tenure.model.errors import GitError

# A git hook that starts Tenure passes these on, and they would redirect every command.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_SAFE = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
# An empty list of protocols overrides every setting, so a partial clone cannot be made to fetch through a command.
_SETTINGS = {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": ""}


def attempt(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Run git in `folder`, and leave its exit status to the caller."""
    with start(folder, *arguments, env=env, errors=subprocess.PIPE) as process:
        try:
            printed, errors = process.communicate(stdin)
        except BaseException:
            process.kill()
            raise
    return subprocess.CompletedProcess(process.args, process.returncode, printed, errors)


def start(
    folder: Path, *arguments: str, env: Mapping[str, str] | None = None, errors: int = subprocess.DEVNULL
) -> subprocess.Popen[bytes]:
    """Start git in `folder`, with pipes to its input and from its output."""
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    environment |= {**_SETTINGS, **(env or {})}
    command = ["git", "-C", str(folder), *_SAFE, *arguments]
    try:
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, env=environment)
    except FileNotFoundError:
        raise GitError("The git program was not found on PATH.", "Install git, then try again.") from None


def run(folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
    """Run git in `folder`, and return what it printed."""
    done = attempt(folder, *arguments, stdin=stdin, env=env)
    if done.returncode:
        raise failure(folder, done)
    return done.stdout


def failure(folder: Path, done: subprocess.CompletedProcess[bytes]) -> GitError:
    """The error for a command that failed, in git's own words."""
    return GitError(f"git failed in {folder}:", done.stderr.decode(errors="replace").strip())
