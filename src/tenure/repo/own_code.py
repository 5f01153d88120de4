"""Tell when Tenure's own code has changed, so that no one has to remember to raise a cache's version."""

import os
from functools import cache
from zlib import crc32

from tenure.model.version import __version__


def code_version(*parts: str) -> str:
    """Changes with any of these files and folders of the package."""
    package = os.path.dirname(os.path.dirname(__file__))
    return f"{__version__} {crc32(repr([_checksum(os.path.join(package, part)) for part in parts]).encode())}"


@cache
def _checksum(path: str) -> int:
    if os.path.isdir(path):
        names = sorted(set(os.listdir(path)) - {"__pycache__"})
        return crc32(repr([_checksum(f"{path}{os.sep}{name}") for name in names]).encode())
    with open(path, "rb", buffering=0) as file:
        return crc32(file.readall())
