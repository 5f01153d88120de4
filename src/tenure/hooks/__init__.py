"""`tenure-hook`: what agents' clients and git call as things happen.

Most calls only record, and come after every tool, so the modules on that path import nothing that Python's own `json`
and `sqlite3` do not: no `typing`, `dataclasses`, `pathlib` or `subprocess`.
"""

import gc
import sys


def main() -> None:
    """The `tenure-hook` command. It always exits with 0."""
    gc.disable()  # it ends before a collection could pay for itself
    from tenure.hooks.process import run

    run(sys.argv[1:])
