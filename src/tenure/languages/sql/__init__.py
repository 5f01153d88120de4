"""SQL: schemas, migrations and queries, in files of their own and in other languages' strings."""

from tenure.languages.language import Language, Rules, Support
from tenure.model.regex import regex

_TEST = regex(r"(^|/)(tests?|__tests__|fixtures)/")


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
