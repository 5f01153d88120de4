"""The command line."""

import gc
import sys
from typing import NoReturn


def main() -> NoReturn:
    """The `tenure` command."""
    gc.set_threshold(2_000_000)  # most commands end before a collection could pay for itself
    try:
        from tenure.cli.run import run

        status = run(sys.argv[1:])
        gc.freeze()  # Python would otherwise walk and free every object on its way out
        sys.exit(status)
    except KeyboardInterrupt:
        sys.exit(130)
