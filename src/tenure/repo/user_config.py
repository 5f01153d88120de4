"""The user's own settings: the only file that may name a host, a command or a model endpoint."""

import reprlib
from pathlib import Path
from typing import Any, TypeVar

from tenure.model.errors import InvalidInputError
from tenure.repo.project import user_folder

Value = TypeVar("Value")

_LARGEST = 100_000
_KINDS = {str: "text in quotes", int: "a whole number", bool: "true or false", list: "a list", dict: "a table"}


def user_config_path() -> Path:
    return user_folder() / "config.toml"


class Settings:
    """One table of the file. A setting of the wrong type is an error that names it."""

    def __init__(self, name: str, values: dict[str, Any]) -> None:
        self.name = name
        self.values = values

    def get(self, key: str, kind: type[Value]) -> Value | None:
        value = self.values.get(key)
        if value is not None and type(value) is not kind:
            raise self.error(f"{key} cannot be {reprlib.repr(value)}.", f"Give {_KINDS[kind]}.")
        return value

    def texts(self, key: str) -> list[str]:
        found = self.get(key, list) or []
        if not all(isinstance(each, str) for each in found):
            raise self.error(f"{key} must be a list of texts.", "Put each item in quotes.")
        return found

    def table(self, key: str) -> "Settings":
        return Settings(f"{self.name}.{key}".lstrip("."), self.get(key, dict) or {})

    def only(self, *keys: str) -> "Settings":
        """Refuse any other key, since a misspelt one would silently do nothing."""
        if unknown := sorted(self.values.keys() - keys):
            raise self.error(f"there is no setting {reprlib.repr(unknown[0])}.", f"There are: {', '.join(keys)}.")
        return self

    def error(self, problem: str, remedy: str = "") -> InvalidInputError:
        table = f"[{self.name}] of " if self.name else ""
        return InvalidInputError(f"In {table}{user_config_path()}, {problem}", remedy)


def user_settings(table: str) -> Settings:
    """A table of the user's config.toml. It is empty if the table or the file is missing."""
    path = user_config_path()
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST + 1)
    except (FileNotFoundError, NotADirectoryError):
        return Settings(table, {})
    if len(content) > _LARGEST:
        raise InvalidInputError(f"{path} is larger than the limit of {_LARGEST:,} bytes.", "Shorten it.")
    import tomllib

    try:
        return Settings("", tomllib.loads(content.decode("utf-8-sig"))).table(table)
    except UnicodeDecodeError:
        raise InvalidInputError(f"{path} is not UTF-8 text, as TOML must be.", "Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"{path} is not valid TOML: {error}.", "Mend it, then try again.") from None
