"""Bytes with a name, wherever they came from. Sources read them; formats cut them."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property

from tenure.model.errors import InvalidInputError
from tenure.repo.files import decoded

LARGEST_CONTENT = 200_000_000


@dataclass(frozen=True)
class Content:
    """A file, or what a server or a request gave in place of one."""

    name: str
    data: bytes | str
    media_type: str = ""
    """Tells the format, if the name has no ending that does."""
    _: KW_ONLY
    is_named: bool = True
    """False if it was only met in a folder, where data that is no export is passed over in silence."""
    private: bool = False
    """Whether the private conversations in it are wanted."""

    @property
    def suffix(self) -> str:
        _, dot, suffix = self.name.rpartition("/")[2].rpartition(".")
        return f".{suffix.lower()}" if dot else ""

    @property
    def bytes(self) -> bytes:
        return self.data.encode(errors="replace") if isinstance(self.data, str) else self.data

    @cached_property
    def text(self) -> str:
        """With `\\n` for every line end."""
        text = self.data if isinstance(self.data, str) else decoded(self.data)
        if "\0" in text:
            raise InvalidInputError("It is binary, or UTF-16 with no byte-order mark.", "Save it as UTF-8 text.")
        return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
