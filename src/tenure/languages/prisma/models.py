"""The tables that a Prisma schema's models map."""

import re

from tenure.model import marks
from tenure.model.summary import SHARED, SHARED_AS, TEXT, Entry, Expr, Use

_MODEL = re.compile(r"\s*(?:model|view)\s+(\w+)\s*\{")
_MAP = re.compile(r'\s*@@map\(\s*(?:name:\s*)?"([^"]+)"')


def table_of_client_member(name: str) -> Expr:
    """The name of the table behind `prisma.<name>`."""
    return (SHARED, f"prisma {name}")


def read_file(content: str) -> tuple[dict[str, Entry], list[Use]]:
    models: dict[str, tuple[int, str]] = {}
    model = ""
    for number, line in enumerate(content.split("\n"), 1):
        if found := _MODEL.match(line):
            model = found[1]
            models[model] = (number, model)
        elif model and (found := _MAP.match(line)):
            models[model] = (models[model][0], found[1])
        elif line.lstrip().startswith("}"):
            model = ""
    entries: dict[str, Entry] = {
        f"{SHARED_AS}prisma {name[0].lower()}{name[1:]}": ((TEXT, table), "", None)
        for name, (_, table) in models.items()
    }
    return entries, [(marks.MARK, "", line, marks.table((TEXT, table), "model")) for line, table in models.values()]
