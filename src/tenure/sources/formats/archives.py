"""Open a ZIP archive in memory, within limits. Nothing is unpacked to disk."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from tenure.model.errors import InvalidInputError

MOST_MEMBERS = 200_000

DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError)
"""What reading a member may raise."""


@contextmanager
def opened(data: bytes, largest: int) -> Iterator[ZipFile]:
    """The archive, if it expands to at most `largest` bytes. A member is never read past the size that it declares."""
    try:
        with ZipFile(BytesIO(data)) as archive:
            members = archive.infolist()
            size = sum(member.file_size for member in members)
            if size > largest or len(members) > MOST_MEMBERS:
                raise InvalidInputError(
                    f"The archive expands to {size // 1_000_000:,} MB in {len(members):,} files, and the limit is"
                    f" {largest // 1_000_000:,} MB in {MOST_MEMBERS:,}.",
                    "Split it.",
                )
            if any(member.flag_bits & 1 for member in members):
                raise InvalidInputError("The archive is encrypted.", "Save a copy with no password.")
            # Python expands the other methods without bound before it looks at the declared size.
            if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
                raise InvalidInputError("The archive is compressed by a method other than Deflate.", "Unpack it first.")
            yield archive
    except (*DAMAGE, ValueError) as error:
        raise InvalidInputError(f"The file is damaged: {error}.", "Export or download it again.") from None


def member(archive: ZipFile, name: str) -> bytes:
    """Asking for the declared size bounds the work, even if the archive lies about it."""
    with archive.open(name) as file:
        return file.read(archive.getinfo(name).file_size + 1)
