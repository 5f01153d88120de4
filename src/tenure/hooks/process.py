"""The hook as a process: it ends on time, with status 0 and an answer that its client accepts, whatever happens."""

import _thread
import json
import os
import sys
import time

from tenure.hooks.respond import LARGEST_PAYLOAD, Response

_SECONDS = 8
"""`tenure init` has the clients wait for ten."""
_GIT_SECONDS = 0.4
_CODEX_END_SECONDS = 2.5
_STALL = 2
"""A hook that has done next to no work for this many seconds is waiting for a lock, or for its input."""
_LOOKS = 5
_USAGE = """Usage: tenure-hook CLIENT EVENT, with the client's JSON on standard input. `tenure init` sets this up.
Clients: claude, codex, cursor, copilot, windsurf, gemini.
Events: session-start, prompt, after-tool, pre-compact, stop, session-end.
From git: tenure-hook git post-commit|post-merge|post-checkout|post-rewrite [ARGUMENTS]
"""


def run(arguments: list[str]) -> None:
    client, event = (*arguments, "", "")[:2]
    is_git = client == "git"
    if client == "--version":
        from tenure.model.version import __version__

        _leave(f"tenure-hook {__version__}\n")
    if client in ("-h", "--help") or (not is_git and os.isatty(0)):
        _leave(_USAGE)
    seconds = (
        _GIT_SECONDS if is_git else _CODEX_END_SECONDS if (client, event) == ("codex", "session-end") else _SECONDS
    )
    response, ending = Response(client, event, seconds), _thread.allocate_lock()

    def end() -> None:
        ending.acquire()  # and never released: the first to arrive ends the process
        output = "" if is_git else "{}\n"
        try:
            output = output and json.dumps(response.output()) + "\n"
        finally:
            _leave(output, response.aside)

    def watch() -> None:
        """What is cut short here is left as if its process had been killed, which every store survives."""
        why = _wait(seconds)
        try:
            if not is_git:
                response.fail(f"Gave up {why}.")
        finally:
            end()

    try:
        os.environ["TENURE_JOBS"] = "1"  # no worker may outlive the hook
        _thread.start_new_thread(watch, ())
        if is_git:
            response.to_git(arguments[2:])
        else:
            response.to_client(sys.stdin.buffer.read(LARGEST_PAYLOAD + 1) if sys.stdin else b"")
    finally:
        end()


def _wait(seconds: float) -> str:
    """Sleep until the time is up or the hook is stuck, and say which."""
    deadline, worked = time.monotonic() + seconds, [time.process_time()]
    while (left := deadline - time.monotonic()) > 0:
        time.sleep(min(left, _STALL / _LOOKS))
        worked.append(time.process_time())
        if len(worked) > _LOOKS and worked[-1] - worked[-1 - _LOOKS] < 0.02:
            return "waiting: another process may be holding the memory"
    return f"after {seconds} seconds"


def _leave(output: str, aside: str = "") -> None:
    """Everything is closed or safe to drop, so Python's own slow way out is skipped."""
    try:
        for descriptor, text in ((1, output), (2, aside and f"{aside}\n")):
            rest = text.encode(errors="replace")
            while rest:
                rest = rest[os.write(descriptor, rest) :]
    finally:
        os._exit(0)
