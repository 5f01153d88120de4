"""The program that each of the `workers` runs. Nothing is done until it has started, so it imports little."""

import gc
import pickle
import sys
from contextlib import suppress
from importlib import import_module


def _serve() -> None:
    gc.disable()
    import_module("tenure.graph.jobs")  # while the first job is being prepared
    while True:
        work, job = pickle.load(sys.stdin.buffer)
        try:
            result = work(job)
        except Exception as error:  # noqa: BLE001 - the parent raises it again
            import traceback

            error.add_note(traceback.format_exc())
            result = error
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    # CPython unmaps a block of its stack whenever calls return out of it, which inference would make it do many
    # thousands of times. A frame that claims just over a megabyte gets a block of two, with room for all the others.
    _serve.__code__ = _serve.__code__.replace(co_stacksize=2**17)
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        _serve()
