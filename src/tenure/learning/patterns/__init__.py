"""The canonical patterns: how most code does a thing, or how new code does it where that differs."""

import math
from importlib import import_module

from tenure.learning.source import Source, Study

_SMALL = 400
"""With no more files than this, counting again after each edit costs next to nothing."""


def _stamp(study: Study) -> str:
    """A large project is counted again when a commit bears on a pattern, or when it has grown by a twentieth."""
    files = len(study.graph.listing.paths)
    tree = study.graph.stamp if files <= _SMALL else round(20 * math.log(files))
    return f"{study.history.stamp('patterns')} {tree}"


SOURCE = Source(
    stamp=_stamp,
    learn=lambda study: import_module(f"{__name__}.lessons").learn(study),
    note=lambda *commit: import_module(f"{__name__}.notes").note(*commit),
    cites_examples=True,
)
