from tenure.languages.sql.statements import QUERY_WORDS

QUERIES = {
    "select": "SELECT a FROM t",
    "insert": "INSERT INTO t VALUES (1)",
    "update": "UPDATE t SET a = 1",
    "delete": "DELETE FROM t",
    "with": "WITH x AS (SELECT 1) SELECT a FROM t",
    "create": "CREATE TABLE t (a int)",
    "alter": "ALTER TABLE t ADD a int",
    "replace": "REPLACE INTO t VALUES (1)",
    "merge": "MERGE INTO t USING x ON 1",
    "rename": "RENAME TABLE x TO t",
    "truncate": "TRUNCATE TABLE t",
}
HOLDERS = {"call.py": 'run("{}")', "list.py": 'ALL = ["{}", 1]', "call.ts": 'run("{}")'}


def test_every_kind_of_query_is_seen_in_every_language(edges):
    assert set(QUERIES) == set(QUERY_WORDS.split("|"))
    files = {f"{word}/{name}": code.format(query) for word, query in QUERIES.items() for name, code in HOLDERS.items()}
    found = edges(files, "reads") | edges({}, "writes")
    assert {edge.partition(" ->")[0].partition("::")[0] for edge in found if edge.endswith("table:t")} == set(files)
