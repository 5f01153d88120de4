import pytest

from tenure.hooks.respond import Response
from tenure.memory.reader import open_memory
from tenure.repo.project import find_project

MARKED = 'from warnings import deprecated\n\n\n@deprecated("Use format_money")\ndef format_price(amount): ...\n'


def known(shop):
    """What memory holds, without the catching up that a command would do."""
    with open_memory(find_project(shop.root)) as memory:
        return [fact.kind for fact in memory.about(["shop/money.py::format_price"])]


@pytest.mark.parametrize(
    ("arguments", "learns"),
    [
        ("post-commit", True),
        ("post-merge 0", True),
        ("post-checkout a b 1", True),
        ("post-checkout a a 0", False),
        ("post-rewrite rebase", True),
        ("post-rewrite amend", False),
    ],
)
def test_new_commits_are_learned_as_they_arrive(shop, monkeypatch, failures, arguments, learns):
    shop.write({"shop/money.py": MARKED}).commit("Deprecate format_price")
    monkeypatch.chdir(shop.root)
    event, *rest = arguments.split()
    Response("git", event).to_git(rest)
    assert known(shop) == ["deprecation"] * learns
    assert failures() == []


@pytest.mark.parametrize("arguments", [(), ("post-commit",), ("post-checkout",), ("pre-push", "origin")])
def test_git_is_never_disturbed(shop, hook, arguments):
    done = hook("git", *arguments, cwd=shop.root)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
