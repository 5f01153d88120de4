"""The command line."""

import sys
from typing import NoReturn


def main() -> NoReturn:
    """The `tenure` command."""
    try:
        # Imported here, because each worker process of the indexer imports this module again.
        from tenure.cli.run import run

        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
