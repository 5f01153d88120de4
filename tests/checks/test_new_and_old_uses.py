import pytest

from tenure import GitError, Tenure
from tenure.checks.run import check_paths
from tenure.memory.reader import open_memory
from tenure.repo.project import find_project

CART = """
    from shop.helpers import old_total

    def due(cart):
        return old_total(cart)
"""
IN_CART = ["shop/cart.py:4 error deprecated"]


def test_a_new_use_in_an_untracked_file_gives_the_replacement_the_reason_and_the_evidence(shop):
    [finding] = shop.findings({"shop/cart.py": CART})
    assert (finding.path, finding.line, finding.level, finding.fact) == ("shop/cart.py", 4, "error", shop.fact.id)
    assert all(
        part in finding.message for part in ("old_total is deprecated", "Use total instead.", "drops cents", "PR #12")
    )


def test_old_uses_are_silent_and_all_lists_them_as_notes(shop):
    assert shop.found() == []
    assert shop.found({"shop/cart.py": CART}, all=True) == [*IN_CART, "shop/orders.py:6 note deprecated"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "old_total(order.items) + tax",
            "(\n        old_total(\n            order.items,\n        )\n        + tax\n    )",
        ),
        ("return old_total(order.items) + tax", "net = old_total(order.lines, None)\n    return net + tax"),
        (
            "def price(order):\n    tax = order.tax\n    return old_total(order.items)",
            "def cost(o):\n    tax = o.tax\n    return 2 * old_total(o.x)",
        ),
        ("    return old_total", "    if order:\n        return old_total"),
        ("import old_total", "import (\n    old_total,\n    total,\n)"),
        ("\n", "\r\n"),
    ],
)
def test_a_use_that_is_reformatted_or_edited_is_old(shop, old, new):
    assert shop.edit("shop/orders.py", old, new).found() == []


def test_a_use_that_moves_to_another_file_is_old_but_a_copy_is_new(shop):
    moved = "from shop.helpers import old_total\n\ndef price(order):\n    return old_total(order.items) + order.tax\n"
    assert shop.found({"shop/prices.py": moved}) == ["shop/prices.py:4 error deprecated"]
    assert shop.found({"shop/orders.py": "def weight(order):\n    return len(order.items)\n"}) == []


@pytest.mark.parametrize("is_staged", [False, True])
def test_a_renamed_file_is_silent_even_if_it_is_edited(shop, is_staged):
    (shop.repo.root / "shop/orders.py").rename(shop.repo.root / "shop/sales.py")
    shop.edit("shop/sales.py", "return old_total(order.items) + tax", "return tax + old_total(order.lines)")
    if is_staged:
        shop.repo.git("add", "--all")
    assert shop.found() == []


def test_removing_one_use_does_not_pay_for_another(shop):
    shop.edit("shop/orders.py", "old_total(order.items) + tax", "tax")
    shop.edit("shop/orders.py", "len(order.items)", "1 + old_total(order.weights)")
    assert shop.found() == ["shop/orders.py:10 error deprecated"]


def test_of_two_equal_lines_the_added_one_is_reported(shop):
    shop.edit(
        "shop/orders.py", "def price", "def gross(order, tax):\n    return old_total(order.items) + tax\n\n\ndef price"
    )
    assert shop.found() == ["shop/orders.py:5 error deprecated"]


def test_a_use_that_was_commented_out_is_new(shop):
    shop.edit(
        "shop/orders.py", "    return len(order.items)", "    # naïve 💥\n    # return old_total(order)\n    pass"
    ).repo.commit()
    assert shop.edit("shop/orders.py", "# return", "return").found() == ["shop/orders.py:11 error deprecated"]


def test_a_use_under_another_name_is_found(shop):
    shop.repo.write(
        {"shop/cart.py": "from shop.helpers import old_total as add\n\ndef a(x):\n    return add(x)\n"}
    ).commit()
    shop.edit("shop/cart.py", "add(x)\n", "add(x)\n\ndef b(y):\n    return add(y)\n")
    assert shop.found() == ["shop/cart.py:7 error deprecated"]


def test_an_import_that_turns_to_the_deprecated_namesake_is_new(shop):
    shop.repo.write(
        {"shop/exact.py": "def old_total(x): ...\n", "shop/cart.py": CART.replace("helpers", "exact")}
    ).commit()
    assert shop.found({"shop/cart.py": CART}) == ["shop/cart.py:1 error deprecated"]


def test_a_parameter_is_deprecated_without_its_function(project):
    project.repo.write(
        {"a.py": "def fetch(url, verify=True): ...\n", "b.py": "from a import fetch\nfetch('x')\n"}
    ).commit()
    project.remember("Always verify", kind="deprecation", about=["a.py::fetch(verify)"])
    assert project.found({"b.py": "from a import fetch\nfetch('x')\nfetch('y')\n"}) == []
    assert project.found({"b.py": "from a import fetch\nfetch('x', verify=False)\n"}) == ["b.py:2 error deprecated"]


def test_a_package_is_found_in_code_and_in_a_manifest_though_it_has_been_removed(project):
    project.repo.write({"pyproject.toml": "[project]\nname = 'a'\ndependencies = [\n'httpx',\n]\n"}).commit()
    project.remember("We moved from requests to httpx")
    project.edit("pyproject.toml", "'httpx',", "'httpx',\n'Requests>=2',")
    assert project.found({"a.py": "import requests\n\nrequests.get('x')\n"}) == [
        "a.py:1 error deprecated",
        "a.py:3 error deprecated",
        "pyproject.toml:5 error deprecated",
    ]
    project.repo.commit()
    assert project.edit("pyproject.toml", ">=2", ">=3").edit("a.py", "'x'", "'y'").found() == []


def test_the_replacement_is_the_one_that_still_holds(shop):
    shop.remember("total is deprecated", about=["shop/helpers.py::total"], replacement="sum")
    assert "Use sum instead." in shop.findings({"shop/cart.py": CART})[0].message


def test_its_own_exports_and_tests_are_silent_but_a_test_of_something_else_is_not(shop):
    tests = """
        import pytest
        from shop.helpers import old_total

        def test_old_total_adds():
            assert old_total([1]) == 1

        def test_it_warns():
            with pytest.deprecated_call():
                old_total([])

        def test_a_cart():
            assert old_total([2])
    """
    files = {"shop/__init__.py": "from shop.helpers import old_total\n", "tests/test_shop.py": tests}
    assert shop.found(files) == ["tests/test_shop.py:12 error deprecated"]


def test_deprecated_code_may_use_deprecated_code(shop):
    shop.repo.write({"shop/cart.py": CART})
    shop.remember("due is deprecated", kind="deprecation", about=["due"])
    assert shop.found() == []


def test_only_facts_that_count_here_and_now_are_enforced(shop):
    shop.repo.write({"shop/cart.py": "print(eval(input()))\n"})
    shop.remember("No printing", pattern="print($$$)", since="2999-01-01")
    shop.remember("No input in the API", pattern="input()", scope=["api/**"])
    shop.tenure.retire(shop.remember("No eval", pattern="eval($$$)").id)
    assert shop.found() == []
    shop.repo.git("switch", "--quiet", "--create", "other")
    shop.remember("Never call input", pattern="input($$$)")
    shop.repo.git("add", ".tenure")
    shop.repo.git("commit", "--quiet", "--message", "Ban")
    assert shop.found() == ["shop/cart.py:1 error banned-pattern"]
    shop.repo.git("switch", "--quiet", "main")
    assert shop.found() == []


def test_a_personal_fact_fails_nothing(shop):
    shop.remember("I never print", pattern="print($$$)", personal=True)
    assert shop.found({"a.py": "print(1)\n"}) == ["a.py:1 warning banned-pattern"]


@pytest.mark.parametrize(
    ("lines", "is_allowed"),
    [
        ("    return old_total(cart)  # tenure: allow, for the audit", True),
        (
            "    # Tenure:allow[deprecated] because the audit\n    # needs the old sums\n    return old_total(cart)",
            True,
        ),
        ("    return old_total(cart)  # noqa  # tenure: allow[ID]", True),
        ("    return old_total(cart)\n# tenure: allow-file[banned-pattern, deprecated]", True),
        ("    return old_total(cart)  # tenure: allow[banned-pattern]", False),
        ("    cart.x = 1  # tenure: allow\n    return old_total(cart)", False),
        ("    return old_total(cart, 'tenure: allow')", False),
    ],
)
def test_a_comment_allows_one_use(shop, lines, is_allowed):
    shop.repo.write({"shop/cart.py": CART})
    result = shop.edit(
        "shop/cart.py", "    return old_total(cart)", lines.replace("ID", shop.fact.id[:5])
    ).tenure.check()
    assert (len(result.findings), len(result.allowed)) == ((0, 1) if is_allowed else (1, 0))


def test_before_the_first_commit_everything_is_new(project):
    project.remember("No eval", pattern="eval($$$)")
    assert project.found({"a.py": "eval('1')\n"}) == ["a.py:1 error banned-pattern"]
    project.repo.git("add", "a.py")
    assert project.found({"a.py": "\neval('1')\n"}, staged=True) == ["a.py:1 error banned-pattern"]


def test_outside_git_there_is_no_diff_but_all_works(tmp_path):
    (tmp_path / "a.py").write_text("eval('1')\n")
    tenure = Tenure(tmp_path)
    tenure.remember("No eval", pattern="eval($$$)")
    with pytest.raises(GitError, match="no git repository"):
        tenure.check()
    assert [each.line for each in tenure.check(all=True).findings] == [1]


def test_staged_checks_what_would_be_committed_and_nothing_else(shop):
    shop.repo.write({"shop/cart.py": CART}).git("add", "shop/cart.py")
    assert shop.found(staged=True) == IN_CART
    assert shop.found({"shop/cart.py": "", "shop/draft.py": CART}, staged=True) == IN_CART
    shop.repo.git("add", "shop/cart.py")
    assert shop.found(staged=True) == []


def test_what_a_merge_brings_in_is_not_new(shop):
    shop.repo.git("switch", "--quiet", "--create", "other")
    shop.repo.write({"shop/cart.py": CART}).commit()
    shop.repo.git("switch", "--quiet", "main")
    shop.repo.git("merge", "--quiet", "--no-ff", "--no-commit", "other")
    mine = "from shop import helpers\nhelpers.old_total([])\n"
    assert shop.found({"shop/mine.py": mine}) == ["shop/mine.py:2 error deprecated"]


def test_a_hook_checks_only_the_paths_that_it_names(shop):
    shop.repo.write({"shop/cart.py": CART, "shop/other.py": CART})
    with open_memory(find_project(shop.repo.root)) as memory:
        assert [each.path for each in check_paths(memory, ["shop/cart.py", "gone.py", "../x.py"])] == ["shop/cart.py"]
        assert check_paths(memory, ["shop/orders.py"]) == []


@pytest.mark.parametrize(
    ("old", "new"), [("def old_total(", "def older("), ("items, rounding=None", "items, rounding")]
)
def test_a_hook_hears_of_the_callers_that_an_edit_broke(shop, old, new):
    shop.edit("shop/helpers.py", old, new)
    with open_memory(find_project(shop.repo.root)) as memory:
        found = check_paths(memory, ["shop/helpers.py"])
    assert ("shop/orders.py", 6, "broken-caller") in [(each.path, each.line, each.rule) for each in found]


def test_a_name_that_says_it_is_deprecated_does_not_excuse_its_uses(project):
    project.repo.write({"a.py": "def deprecated_sum(): ...\n"}).commit()
    project.remember("Use sum", about=["deprecated_sum"], replacement="sum")
    test = "import a\n\ndef test_cart():\n    a.deprecated_sum()\n"
    assert project.found({"test_cart.py": test}) == ["test_cart.py:4 error deprecated"]


@pytest.mark.parametrize(
    "text", ["import httpx\n\ndef f(u):\n    return httpx.get(u)\n", "from httpx import get\n\nget(1)\n"]
)
def test_swapping_the_new_package_for_the_old_one_is_new(project, text):
    project.repo.write({"a.py": text}).commit()
    project.remember("We moved from requests to httpx")
    assert project.edit("a.py", "httpx", "requests").found()[0] == "a.py:1 error deprecated"


@pytest.mark.parametrize("folder", ["money", "dex"])
def test_a_front_file_may_pass_a_deprecated_name_on_whatever_its_folder_is_called(project, folder):
    project.repo.write({"sums.ts": "export function oldTotal() {}\n"}).commit()
    project.remember("oldTotal is deprecated", kind="deprecation", about=["oldTotal"])
    assert project.found({f"{folder}/index.ts": "import { oldTotal } from '../sums';\nexport { oldTotal };\n"}) == []


@pytest.mark.parametrize("newline", [b"\r\n", b"\r"])
def test_any_line_ends_give_the_same_findings(shop, newline):
    orders = (shop.repo.root / "shop/orders.py").read_bytes() + b"\n\ndef fee(order):\n    return old_total([])\n"
    assert shop.found({"shop/orders.py": orders.replace(b"\n", newline)}) == ["shop/orders.py:14 error deprecated"]
