import pytest

from tenure import InvalidInputError, Tenure
from tenure.cli.run import run


@pytest.mark.parametrize(
    "words",
    [
        ["adopt", "~no-such-user/a", "b"],
        ["-C", "~no-such-user", "adopt", "a", "b"],
        ["publish", "--output", "~no-such-user/a"],
        ["import", "~no-such-user/a"],
        ["ingest", "~no-such-user/a"],
    ],
)
def test_the_home_of_an_unknown_user_is_a_path_that_is_not_there(repo, monkeypatch, capsys, words):
    monkeypatch.chdir(repo.write({"a.py": "x = 1\n"}).root)
    assert run(words) == 2
    error = capsys.readouterr().err
    assert "~no-such-user" in error and "bug" not in error


def test_a_file_name_may_start_with_a_tilde(repo):
    assert Tenure(repo.write({"~notes.md": "Prices are in cents.\n"}).root).ingest(["~notes.md"]).added == 1


def test_a_number_that_no_float_can_hold_is_refused(repo):
    with pytest.raises(InvalidInputError, match="at most"):
        Tenure(repo.root).embed(seconds=10**400)
