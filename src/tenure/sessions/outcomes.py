"""Whether a command failed, and with what error. A client gives a status, puts it in the text, or gives none."""

import re

PASSED, FAILED, UNKNOWN = "passed", "failed", "ran"

_STATUS = r"(?im)^(?:exit code:?|(?:process|command) exited with code|<.{0,60} with exit code) (-?\d{1,10})\b"
_SIGNS = ("error", "exception", "fail", "fatal", "panic", "not found", "err!", "denied", "no such", "cannot")
# Lines that a program prints only when it has failed.
_FATAL = (
    r"(?m)^\s{0,8}(?:E {2,})?(?:Traceback \(most|[\w.]{0,80}(?:Error|Exception)(?: \[\w+\])?:"
    r"|(?:fatal|error|ERROR|FATAL|panic)(?:\[\w+\])?:"
    r"|FAIL(?:ED)?\b|npm (?:ERR!|error)|make(?:\[\d+\])?: \*\*\*|\S{1,200}(?: \S{1,80}){0,3} (?:command )?not found$"
    r"|\S{1,200}(?: -)? error(?: TS\d+)?:|[= ]{0,80}[1-9]\d{0,5} failed\b)"
)
_SHOWS_TEXT = (
    *("cat", "sed", "head", "tail", "nl", "grep", "rg", "ls", "find", "cd", "echo", "wc", "sort", "awk", "jq", "diff"),
    *("git log", "git show", "git diff", "git grep", "git blame", "tenure recall", "tenure search", "tenure remember"),
)
_ENDS = 6_000
_MOST_LINES = 12


def ends(output: str) -> str:
    """A compiler's first error is at the start, and most other errors are at the end."""
    if len(output) > 2 * _ENDS:
        head, tail = output[:_ENDS], output[-_ENDS:]
        output = f"{head.rpartition(chr(10))[0]}\n{tail.partition(chr(10))[2] or tail.partition(' ')[2]}"
    return re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", output) if "\x1b" in output else output


def outcome(command: str, output: str, failed: bool | None) -> str:
    """`failed` is what the client said, if it said anything."""
    if not failed and "xit" in output and (status := re.search(_STATUS, output)) and not _only_shows(command):
        failed = int(status[1]) != 0
    if failed:
        return FAILED
    # A pipe hides the status of all but its last command.
    is_open = failed is None or "|" in command
    if is_open and _has_sign(output) and not _only_shows(command) and re.search(_FATAL, output):
        return FAILED
    return UNKNOWN if failed is None else PASSED


def error_lines(output: str) -> list[str]:
    """The lines that say what went wrong, the most telling first."""
    lines = [line.strip()[:1000] for line in output.splitlines() if line.strip() and not re.match(_STATUS, line)]
    lines = [line for line in lines if not line.startswith(("Traceback (most", 'File "', "at ", "raise ", "Command: "))]
    # Out of its place, a line of a private key would not be known for one.
    lines = [line for line in lines if not re.fullmatch(r"(?:\S{1,20} )?[A-Za-z0-9+/]{16,}=*", line) or _has_sign(line)]
    signed = [line for line in lines if _has_sign(line)]
    named = [line for line in signed if re.search(r"(?i)(?:error|exception|fatal)\b[^:]{0,20}:", line)]
    return list(dict.fromkeys([*reversed(named), *signed, *reversed(lines[-3:])]))[:_MOST_LINES]


def _has_sign(text: str) -> bool:
    lowered = text.lower()
    return any(sign in lowered for sign in _SIGNS)


def _only_shows(command: str) -> bool:
    """An error in a file that was printed is not the command's own."""
    steps = (step.split() for step in re.split(r"&&|[|;\n]", command[:_ENDS]))
    return all(step[0] in _SHOWS_TEXT or " ".join(step[:2]) in _SHOWS_TEXT for step in steps if step)
