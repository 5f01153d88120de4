"""What the languages that only describe tables have in common: no imports, no calls, no built-ins."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hashlib import blake2b

from tenure.languages.decoding import decoded
from tenure.languages.language import Tree
from tenure.model.summary import Entry, Summary, Use


@dataclass(frozen=True)
class SchemaRules:
    read: Callable[[str], tuple[dict[str, Entry], list[Use]]]

    def extract(self, source: bytes, dialect: str) -> Summary:
        content = decoded(source)
        fingerprint = blake2b("".join(content.split()).encode(), digest_size=8).hexdigest()
        lines = content.count("\n") + (not content.endswith("\n"))
        return Summary([("", "file", 1, 1, lines, "", "", fingerprint)], *self.read(content))

    def prelude(self) -> Summary:
        return Summary([], {}, [])

    def locate(self, specifier: str, importer: str, tree: Tree) -> Sequence[str]:
        return ()

    def submodule(self, module: str, name: str, tree: Tree) -> str | None:
        return None

    def package(self, specifier: str) -> str | None:
        return None

    def expand(self, template: str, path: str, tree: Tree) -> str | None:
        return None
