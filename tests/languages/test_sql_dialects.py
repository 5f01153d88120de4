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
        "WITH b AS MATERIALIZED (SELECT * FROM a), c(id) AS NOT MATERIALIZED (SELECT id FROM b) SELECT * FROM c",
        "SELECT * FROM a WHERE day >= :from AND day < :to",
        "SELECT * FROM a WHERE day BETWEEN @from AND @to",
        "SELECT * FROM #b x, @c, a",
        "SELECT * FROM @extschema@.a",
        "SELECT day::date FROM :schema.a",
        "SELECT * FROM a JOIN sys.objects ON 1 = 1 JOIN master.[sys].[databases] ON 1 = 1",
        "SELECT * FROM a\nOPEN names\nFETCH NEXT FROM names INTO @name",
    ],
)
def test_a_query_reads_only_its_table(query):
    assert set(query_marks(query)) == set(query_marks("SELECT * FROM a"))


@pytest.mark.parametrize(
    ("query", "written", "read"),
    [
        ("UPDATE x SET id = 1 FROM a x JOIN b y ON x.id = y.id", "a", "ab"),
        ("UPDATE y SET id = 1 FROM a AS x JOIN dbo.b AS y ON x.id = y.id", "b", "ab"),
        ("UPDATE x SET id = 1 FROM #a x JOIN b ON x.id = b.id", "", "b"),
        ("DELETE x FROM a x JOIN b ON x.id = b.id", "a", "ab"),
        ("DELETE a FROM a JOIN b ON a.id = b.id", "a", "ab"),
        ("UPDATE a SET id = 1; SELECT * FROM b a", "a", "b"),
        ("SELECT * FROM b\nUPDATE a SET id = 1", "a", "b"),
        ("CREATE TRIGGER t ON a AFTER UPDATE AS SET NOCOUNT ON SELECT * FROM b", "", "b"),
    ],
)
def test_a_write_is_found_behind_an_alias_and_without_a_semicolon(query, written, read):
    plain = [*(f"DELETE FROM {name}" for name in written), *(f"SELECT * FROM {name}" for name in read)]
    assert set(query_marks(query)) == set(query_marks(";".join(plain)))


@pytest.mark.parametrize("part", ["FROM a, ", "FROM #b, FROM a, ", "JOIN a, "])
def test_no_list_of_tables_is_read_twice(part):
    assert query_marks("SELECT * FROM b " + 50 * part).count(query_marks("SELECT * FROM a")[0]) == 50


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


@pytest.mark.parametrize(
    "script",
    [
        "CREATE TEMP TABLE t AS SELECT * FROM a; INSERT INTO t VALUES (1); SELECT * FROM t",
        "CREATE LOCAL TEMPORARY TABLE IF NOT EXISTS t (id int); SELECT * FROM t",
        "CREATE OR REPLACE TEMP VIEW t AS SELECT * FROM a; SELECT * FROM t",
        "SELECT * INTO TEMP t FROM a; SELECT * FROM t",
        "SELECT * INTO TEMPORARY TABLE t FROM a; SELECT * FROM t",
        "CREATE TEMP TABLE a (id int); DROP TABLE a",
        "CREATE TABLE #a (id int)\nINSERT INTO #a SELECT * FROM ##t\nDROP TABLE #a",
        "DROP TABLE IF EXISTS [#a]",
        "DECLARE @t TABLE (id int); INSERT INTO @t VALUES (1); SELECT * FROM @t",
    ],
)
def test_a_temporary_table_is_not_listed_and_takes_no_real_one_with_it(repo, script):
    repo.write({"1.sql": "CREATE TABLE a (id int);", "2.sql": script})
    assert [table.name for table in Tenure(repo.root).tables().tables] == ["a"]


@pytest.mark.parametrize(
    ("script", "tables"),
    [
        ("CREATE GLOBAL TEMPORARY TABLE b (id int)", "a b"),
        ("CREATE TEMP TABLE b (id int); DROP TABLE b; CREATE TABLE b (id int)", "a b"),
        ("CREATE TEMP TABLE a (id int);\nDROP TABLE a;\nDROP TABLE a", ""),
        ("INSERT INTO temp VALUES (1)", "a temp"),
        (
            "# Don't drop table a\nCREATE TABLE b (id int, # the user's\n x int); CREATE TABLE c (x text DEFAULT '')",
            "a b c",
        ),
        ("SELECT 1 # 2, x #> '{y}' FROM b", "a b"),
    ],
)
def test_what_only_looks_temporary_or_like_a_comment_still_counts(repo, script, tables):
    repo.write({"1.sql": "CREATE TABLE a (id int);", "2.sql": script})
    assert sorted(table.name for table in Tenure(repo.root).tables().tables) == tables.split()


def test_a_temporary_table_is_known_in_another_query_unless_a_test_made_it(repo):
    source = """
        def stage(): run("CREATE TEMPORARY TABLE staged AS SELECT * FROM orders")
        def count(): run("SELECT * FROM staged")
    """
    repo.write({"a.py": source, "tests/test_a.py": 'def test_a(): run("CREATE TEMP TABLE orders (id int)")'})
    assert [table.name for table in Tenure(repo.root).tables().tables] == ["orders"]
