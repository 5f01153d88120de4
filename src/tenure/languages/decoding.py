"""A source file's bytes as text."""

BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
"""For `bytes.translate`: blanks out code, and keeps every line and offset."""


def decoded(source: bytes, encoding: str = "utf-8") -> str:
    """Without a byte-order mark, and with plain line ends. A text stream does the same, at several times the cost."""
    return source.decode(encoding, "replace").removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def as_utf8(source: bytes) -> bytes:
    """The `decoded` text, encoded again. Most files need no change."""
    return source if source.isascii() and b"\r" not in source else decoded(source).encode()
