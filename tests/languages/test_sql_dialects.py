"""The words that dialects put between a statement's verb and its table."""

import pytest

from tenure.languages.sql.statements import query_marks


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("CREATE OR REPLACE TABLE orders (id int)", "CREATE TABLE orders (id int)"),
        ("INSERT OR ABORT INTO orders VALUES (1)", "INSERT INTO orders VALUES (1)"),
        ("INSERT LOW_PRIORITY INTO orders VALUES (1)", "INSERT INTO orders VALUES (1)"),
    ],
)
def test_a_modifier_hides_no_table(written, plain):
    assert query_marks(written) == query_marks(plain) != []
