from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tenure.model.errors import AlreadyExistsError, InvalidInputError, NewerFormatError, StorageError
from tenure.store.team.bases import all_bases, create_base
from tenure.store.team.opening import open_database
from tenure.store.team.schema import MIGRATIONS


def test_replicas_that_start_together_migrate_once(database_url):
    later = [*MIGRATIONS, ("CREATE TABLE later (name TEXT)", "INSERT INTO later VALUES ('once')")]
    with ThreadPoolExecutor(4) as pool:
        replicas = list(pool.map(open_database, [database_url] * 4))
        list(pool.map(lambda database: database.migrate(later), replicas))
    for database in replicas:
        with closing(database):
            assert database.rows("SELECT * FROM later") == [("once",)]
    with pytest.raises(NewerFormatError, match="Upgrade Tenure"):
        open_database(database_url)


def test_a_migration_that_fails_leaves_the_schema_as_it_was(database):
    with pytest.raises(Exception, match="nowhere"):
        database.migrate([*MIGRATIONS, ("CREATE TABLE later (name TEXT)", "DROP TABLE nowhere")])
    database.migrate([*MIGRATIONS, ("CREATE TABLE later (name TEXT)",)])
    assert database.value("SELECT max(version) FROM migrations") == len(MIGRATIONS) + 1


def test_a_transaction_is_all_or_nothing(database):
    with pytest.raises(AlreadyExistsError), database.transaction():
        create_base(database, "one")
        create_base(database, "one")
    assert all_bases(database) == []


def test_a_list_is_one_value_and_text_stays_text(database):
    create_base(database, "one")
    assert database.rows("SELECT name FROM bases WHERE name IN ?", ["one", "') OR 1 --", "%s"]) == [("one",)]
    assert database.rows("SELECT name FROM bases WHERE name IN ?", []) == []


@pytest.mark.parametrize("name", ["", "Shop", "a/b", "..", "a b", "é", "a" * 64, "a\n"])
def test_a_name_that_would_not_fit_a_url_is_refused(database, name):
    with pytest.raises(InvalidInputError, match="cannot be called"):
        create_base(database, name)


def test_a_url_that_names_no_database_says_what_would():
    with pytest.raises(InvalidInputError, match="sqlite:///FILE"):
        open_database("mysql://localhost/tenure")


def test_a_refused_connection_names_its_cause_and_no_password(postgres):
    with pytest.raises(StorageError, match="does not exist") as refusal:
        open_database(postgres.url("absent").replace("postgres@", "postgres:hunter2@"))
    assert "hunter2" not in str(refusal.value)
