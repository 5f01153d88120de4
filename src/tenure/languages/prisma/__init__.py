"""Prisma schemas."""

from tenure.languages.language import Language, Rules, Support
from tenure.languages.sql import SQL


def _rules() -> Rules:
    from tenure.languages.prisma.models import read_file
    from tenure.languages.schema import SchemaRules

    return SchemaRules(read_file)


PRISMA = Language(
    "prisma",
    (".prisma",),
    _rules,
    is_test=SQL.is_test,
    is_schema=True,
    support=Support("Prisma", "schema", blind_spots=("the join tables of many-to-many relations",)),
)
