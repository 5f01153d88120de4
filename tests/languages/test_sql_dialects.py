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


@pytest.mark.parametrize("text", ["Truncate names", "truncate table names", "TRUNCATE the log first", "Rename a to b"])
def test_prose_is_no_query(text):
    assert query_marks(text) == []
