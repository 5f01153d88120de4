"""The hook as a process: it ends on time, with status 0 and an answer that its client accepts, whatever happens."""

import _thread
import json
import os
import sys
import time

from tenure.hooks.respond import Response

_SECONDS = {"session-end": 2.5, "git": 0.4}
_USUAL_SECONDS = 4
_LARGEST_PAYLOAD = 50_000_000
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
    seconds = _SECONDS.get("git" if is_git else event, _USUAL_SECONDS)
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
        time.sleep(seconds)
        try:
            if not is_git:
                response.fail(f"Gave up after {seconds} seconds. Another process may be holding the memory.")
        finally:
            end()

    try:
        os.environ["TENURE_JOBS"] = "1"  # no worker may outlive the hook
        _thread.start_new_thread(watch, ())
        if is_git:
            response.to_git(arguments[2:])
        else:
            response.to_client(sys.stdin.buffer.read(_LARGEST_PAYLOAD) if sys.stdin else b"")
    finally:
        end()


def _leave(output: str, aside: str = "") -> None:
    """Everything is closed or safe to drop, so Python's own slow way out is skipped."""
    try:
        for descriptor, text in ((1, output), (2, aside and f"{aside}\n")):
            rest = text.encode(errors="replace")
            while rest:
                rest = rest[os.write(descriptor, rest) :]
    finally:
        os._exit(0)
