from contextlib import closing

from tenure.repo.project import user_folder
from tenure.store.team.opening import open_database


def test_a_tilde_that_names_no_user_is_part_of_the_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TENURE_HOME", "~no-such-user")
    assert user_folder().name.endswith("no-such-user")
    with closing(open_database("sqlite:///~no-such-user.db")) as database:
        assert database.path.is_file()
