"""Paths, as more than one language takes them apart."""

from collections.abc import Iterator


def folders_above(path: str) -> Iterator[str]:
    """Nearest first. The last is the project's root, which is empty."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def url_path(*pieces: str) -> str:
    """The pieces with one slash between them, and none at either end."""
    return "/".join(filter(None, (piece.strip("/") for piece in pieces)))
