"""SQL: schemas, migrations and queries, in files of their own and in other languages' strings."""

import re

from tenure.languages.language import Language, Rules, Support

_TEST = re.compile(r"(^|/)(tests?|__tests__|fixtures)/")


def _rules() -> Rules:
    from tenure.languages.schema import SchemaRules
    from tenure.languages.sql.statements import read_file

    return SchemaRules(read_file)


SQL = Language(
    "sql",
    (".sql",),
    _rules,
    is_test=lambda path: bool(_TEST.search(path)),
    is_schema=True,
    support=Support("SQL", "schema", blind_spots=("the calls of stored procedures and triggers",)),
)
