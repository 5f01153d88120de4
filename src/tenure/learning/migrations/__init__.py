"""Migrations of libraries, tools and helpers: what the project left, and what it went to.

Commits show them, and the working tree shows how far they have come. A use of the old thing counts only once it is
committed, so that it cannot make its own lesson go away.
"""

from importlib import import_module
from zlib import crc32

from tenure.learning.source import Source, Study


def _stamp(study: Study) -> str:
    if not (noted := study.history.stamp("migrations")):
        return ""
    from tenure.graph.manifests import manifests_of

    tree = crc32(ascii((manifests_of(study.graph, study.project), study.graph.listing.paths)).encode())
    return f"{noted} {study.history.head_hash} {tree}"


SOURCE = Source(
    stamp=_stamp,
    learn=lambda study: import_module(f"{__name__}.lessons").learn(study),
    note=lambda *commit: import_module(f"{__name__}.notes").note(*commit),
    follows_graph=True,
)
