"""Migrations of libraries, tools and helpers: what the project left, and what it went to.

They are learned from commits alone, so that an uncommitted use of the old thing cannot make its lesson go away.
"""

from importlib import import_module

from tenure.learning.source import Source

SOURCE = Source(
    stamp=lambda study: study.history.stamp("migrations"),
    learn=lambda study: import_module(f"{__name__}.lessons").learn(study),
    note=lambda *commit: import_module(f"{__name__}.notes").note(*commit),
)
