"""The words that dialects put between a statement's verb and its table."""

import pytest

from tenure import Tenure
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


@pytest.mark.parametrize(
    ("migration", "tables"),
    [
        ("RENAME TABLE a TO c, b TO d;", "c d"),
        ("RENAME TABLE a TO old, b TO a;", "a old"),
        ("rename a to c;", "b c"),
        ("ALTER TABLE a RENAME c;", "b c"),
        ("ALTER TABLE a RENAME AS c", "b c"),
        ("ALTER TABLE a ADD x int, ADD y int, RENAME TO c;", "b c"),
        ("EXEC sp_rename N'[dbo].[a]',\n N'c'\nGO\nEXEC sp_rename 'b', 'd', 'OBJECT'", "c d"),
        ("ALTER TABLE a RENAME COLUMN id TO c; ALTER TABLE b RENAME id TO d; ALTER INDEX i RENAME TO e;", "a b"),
        ("EXEC sp_rename 'a.id', 'c'; EXEC sp_rename 'i', 'd', 'INDEX'; RENAME USER e TO f, g TO h;", "a b"),
    ],
)
def test_a_renamed_table_has_only_its_new_name(repo, migration, tables):
    repo.write({"1.sql": "CREATE TABLE a (id int);\nCREATE TABLE b (id int);", "2.sql": migration})
    assert sorted(table.name for table in Tenure(repo.root).tables().tables) == tables.split()


@pytest.mark.parametrize("query", ["TRUNCATE a, b", "TRUNCATE TABLE a, b", "truncate a, b restart identity cascade"])
def test_each_truncated_table_is_written(query):
    assert query_marks(query) == query_marks("DELETE FROM a") + query_marks("DELETE FROM b")


@pytest.mark.parametrize(
    "query",
    [
        "select id, name from a",
        "select id from a limit 1",
        "SELECT id FROM a RETURNING id, created_at",
        "select x.id from a x join a y on x.id = y.id",
        "WITH b(id, name) AS (SELECT * FROM a) SELECT * FROM b",
    ],
)
def test_a_query_reads_only_its_table(query):
    assert set(query_marks(query)) == set(query_marks("SELECT * FROM a"))


def test_a_table_is_one_in_any_case(repo):
    repo.write({"a.sql": 'CREATE TABLE "Orders" (id int);', "a.py": "def pay(): run('UPDATE Orders SET id = 1')"})
    [table] = Tenure(repo.root).tables().tables
    assert table.name == "Orders"
    assert "a.py::pay" in [each.id for each in Tenure(repo.root).impact(["table:Orders"]).dependents]


@pytest.mark.parametrize(
    "text",
    ["Truncate names", "truncate table names", "TRUNCATE the log first", "Rename a to b", "select one from these"],
)
def test_prose_is_no_query(text):
    assert query_marks(text) == []
