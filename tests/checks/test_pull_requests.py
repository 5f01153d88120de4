import json

import pytest

from tenure import GitError, InvalidInputError

CART = "from shop.helpers import old_total\n\nold_total([])\n"
IN_CART = "shop/cart.py:3 error deprecated"


@pytest.fixture
def branch(shop):
    shop.repo.git("switch", "--quiet", "--create", "feature")
    shop.repo.write({"shop/cart.py": CART}).commit()
    return shop


def test_a_branch_is_checked_from_where_it_left_the_ref_by_the_facts_that_the_ref_has_now(branch):
    repo = branch.repo
    repo.write({"a.py": "eval('1')\n"}).commit()
    repo.git("switch", "--quiet", "main")
    branch.remember("No eval", pattern="eval($$$)")
    repo.write({"shop/orders.py": None}).commit()
    repo.git("switch", "--quiet", "feature")
    assert branch.found() == []
    assert branch.found(against="main") == ["a.py:1 error banned-pattern", IN_CART]
    assert (repo.git("status", "--short"), len(repo.git("worktree", "list").splitlines())) == ("", 1)


@pytest.mark.parametrize("how", ["retire", "retract", "delete", "narrow"])
def test_a_branch_cannot_switch_off_its_own_check(branch, how):
    file = branch.repo.root / f".tenure/memory/{branch.fact.id}.json"
    if how == "delete":
        file.unlink()
    elif how == "narrow":
        file.write_text(json.dumps(json.loads(file.read_text()) | {"scope": ["nowhere/**"]}))
    else:
        getattr(branch.tenure, how)(branch.fact.id)
    branch.repo.commit()
    use, ended = branch.findings(against="main")
    assert (use.path, use.level) == ("shop/cart.py", "error")
    assert (ended.rule, ended.level, ended.fact) == ("ended-fact", "warning", branch.fact.id)
    assert ended.path in branch.repo.git("diff", "--name-only", "main").split()


def test_moving_the_deprecated_thing_hides_nothing(branch):
    branch.repo.git("mv", "shop/helpers.py", "shop/sums.py")
    branch.edit("shop/cart.py", "helpers", "sums").edit("shop/orders.py", "helpers", "sums").repo.commit()
    assert branch.found(against="main") == [IN_CART]


def test_a_ref_that_cannot_be_used_is_explained(branch):
    with pytest.raises(InvalidInputError, match="No commit is called"):
        branch.found(against="")
    branch.repo.git("checkout", "--quiet", "--orphan", "apart")
    branch.repo.commit("Another root")
    with pytest.raises(GitError, match="fetch-depth"):
        branch.found(against="main")


def test_a_branch_cannot_quietly_call_its_files_generated(branch):
    branch.repo.write({".gitattributes": "shop/c*.py linguist-generated\n"}).commit()
    assert branch.found(against="main") == ["shop/cart.py:1 warning hidden-file"]
