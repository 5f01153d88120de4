"""Run one command, and turn however it ends into a message and an exit status."""

import io
import os
import sys
from collections.abc import Sequence
from itertools import takewhile

import click

from tenure.cli.commands import root_command
from tenure.model.errors import InvalidInputError, StorageError, TenureError
from tenure.operations.results import dump, error_to_json, printable

ERROR = 2
INTERRUPTED = 130


def run(arguments: Sequence[str]) -> int:
    """Run the command that the arguments name, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        status = _answer(arguments)
        sys.stdout.flush()
    except OSError as error:
        # Otherwise Python meets the same fault again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 0  # The reader, such as `head`, has all that it wants.
        return _report(StorageError(f"Cannot write the output: {error.strerror}."), as_json=False)
    return status


def _answer(arguments: Sequence[str]) -> int:
    as_json = "--json" in takewhile(lambda argument: argument != "--", arguments)
    command = root_command()
    try:
        # Not `command.main`, which exits with 1 on a broken pipe and expands globs on Windows.
        with command.make_context("tenure", list(arguments)) as context:
            return int(command.invoke(context) or 0)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as usage:
        usage.show()
        return ERROR
    except click.UsageError as usage:
        path = usage.ctx.command_path if usage.ctx else "tenure"
        return _report(InvalidInputError(usage.format_message(), f"See `{path} --help`."), as_json)
    except TenureError as error:
        return _report(error, as_json)
    except (KeyboardInterrupt, click.Abort):
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except OSError:
        raise
    except Exception as bug:  # noqa: BLE001 - Python would exit with 1, which means "findings"
        import traceback

        traceback.print_exc()
        return _report(TenureError(f"Tenure has a bug: {bug!r}.", "Please report it with the trace above."), as_json)


def _report(error: TenureError, as_json: bool) -> int:
    print(f"Error: {printable(str(error))}", file=sys.stderr)
    if as_json:
        print(dump(error_to_json(error)))
    return ERROR
