"""Tell when Tenure's own code has changed, so that no one has to remember to raise a cache's version."""

import os
from functools import cache
from pathlib import Path
from zlib import crc32

from tenure.model.version import __version__


@cache
def code_version(*parts: str) -> str:
    """Changes with any of these files and folders of the package."""
    package, checksum = Path(__file__).parents[1], 0
    for part in parts:
        found = [package / part] if part.endswith(".py") else []
        for folder, folders, names in os.walk(package / part):
            folders[:] = set(folders) - {"__pycache__"}
            found += [Path(folder, name) for name in names]
        for path in sorted(found):
            checksum = crc32(path.read_bytes(), checksum)
    return f"{__version__} {checksum}"
