import pytest

from tenure import Tenure

MARKED = """
    from warnings import deprecated


    @deprecated("Use total instead.")
    def old_total(items):
        return sum(items)


    def total(items):
        return sum(items) + 0
"""
USE = "from sums import old_total\n\nold_total([])\n"
PLAIN = "def fetch(url):\n    response = client.get(url)\n    return response.json()\n"
CACHED = """
    def fetch(url):
        if url in response_cache:
            return response_cache[url]
        response = client.get(url)
        response_cache[url] = response.json()
        evict_oldest(response_cache, limit=100)
        return response.json()
"""


@pytest.fixture
def marked(project):
    project.repo.write({"sums.py": MARKED}).commit()
    return project


def test_a_marker_is_enforced_with_nothing_remembered_and_is_only_a_warning_in_a_test(marked):
    files = {"cart.py": USE, "tests/test_cart.py": USE}
    assert marked.found(files) == ["cart.py:3 error deprecated", "tests/test_cart.py:3 warning deprecated"]


def test_what_is_both_marked_and_remembered_is_reported_once(marked):
    fact = marked.remember("It drops cents", kind="deprecation", about=["old_total"], scope=["*.py"])
    assert [each.fact for each in marked.findings({"cart.py": USE})] == [fact.id]


def test_what_was_deprecated_and_then_removed_is_still_caught(marked):
    marked.repo.write({"sums.py": "def total(items):\n    return sum(items) + 0\n"}).commit()
    [finding] = marked.findings({"cart.py": USE})
    assert (finding.line, finding.level) == (3, "error")
    assert "Use sums.py::total instead." in finding.message


def test_a_branch_that_takes_the_marker_off_is_checked_by_it_and_is_reported(marked):
    marked.repo.git("switch", "--quiet", "--create", "feature")
    marked.edit("sums.py", '@deprecated("Use total instead.")\n', "").repo.write({"cart.py": USE}).commit()
    assert [each.partition(" ")[2] for each in marked.found(against="main")] == [
        "error deprecated",
        "warning ended-fact",
    ]


def test_a_branch_that_moves_marked_code_ends_nothing_and_hides_nothing(marked):
    marked.repo.git("switch", "--quiet", "--create", "feature")
    marked.repo.git("mv", "sums.py", "totals.py")
    marked.repo.write({"cart.py": USE.replace("sums", "totals")}).commit()
    assert marked.found(against="main") == ["cart.py:3 error deprecated"]


@pytest.fixture
def reverted(project):
    project.repo.write({"api.py": PLAIN}).commit("Fetch")
    tried = project.repo.write({"api.py": CACHED}).commit("Cache responses")
    project.repo.write({"api.py": PLAIN}).commit(
        f'Revert "Cache responses"\n\nThis reverts commit {tried}.\n\nIt served stale prices.'
    )
    return project


def test_reverted_code_that_returns_draws_a_warning_with_the_reason(reverted):
    again = CACHED.replace(
        "(response_cache, limit=100)", "(\n            response_cache,\n            limit=100,\n        )"
    )
    [finding] = reverted.findings({"api.py": again})
    assert (finding.path, finding.line, finding.level, finding.rule) == ("api.py", 2, "warning", "reverted-code")
    assert "stale prices" in finding.message
    assert reverted.found({"api.py": PLAIN + "evict_oldest(response_cache, limit=100)\n"}) == []


def test_reverted_code_is_known_in_another_file_and_once_a_branch_has_committed_it(reverted):
    reverted.repo.git("switch", "--quiet", "--create", "feature")
    assert reverted.found({"other.py": CACHED}) == ["other.py:2 warning reverted-code"]
    reverted.repo.write({"other.py": None, "api.py": CACHED}).commit()
    assert "api.py:2 warning reverted-code" in reverted.found(against="main")


def test_a_new_value_that_has_a_design_token_draws_a_warning(project):
    old = ".a { color: #0055ff; }\n"
    project.repo.write({"theme.css": ":root { --color-brand: #0055ff; }\n", "page.css": old}).commit()
    [finding] = project.findings(
        {"page.css": ".a {\n  color: #0055FF;\n}\n.b { background: #0055ff; fill: #123456; }\n"}
    )
    assert (finding.line, finding.level, finding.rule) == (4, "warning", "hard-coded-value")
    assert "--color-brand" in finding.message


def test_the_diff_that_deprecates_a_thing_may_rename_it_and_serve_its_old_name(project):
    old = "class Cart: ...\n\n\ndef empty(cart: Cart): ...\n"
    project.repo.write({"shop.py": old, "use.py": "import shop\nshop.Cart()\n"}).commit()
    new = '''
        import warnings


        class _Cart:
            """.. deprecated:: 2.0"""


        def empty(cart: _Cart): ...


        def __getattr__(name):
            if name == "Cart":
                warnings.warn("'Cart' is deprecated.", DeprecationWarning)
                return _Cart
    '''
    assert project.found({"shop.py": new}) == []
    assert project.found({"more.py": "import shop\nshop._Cart()\nshop._Cart(1)\n"})[-1] == "more.py:3 error deprecated"


def test_reverted_lines_that_the_project_has_elsewhere_are_only_its_habit(reverted):
    reverted.repo.write({"other.py": CACHED}).commit()
    assert reverted.found({"third.py": CACHED}) == []


def test_editing_code_that_a_commit_explained_draws_no_note(project):
    project.repo.write({"hooks.py": "RETRIES = 3\n"}).commit()
    project.repo.write({"hooks.py": "RETRIES = 7\n"})
    project.repo.commit("Retry seven times\n\nThe provider restarts every night, so three tries were not enough.")
    assert [fact.status for fact in project.tenure.recall(about="RETRIES").facts] == ["current"]
    assert project.found({"hooks.py": "RETRIES = 9\n"}) == []
    assert [fact.status for fact in project.tenure.recall(about="RETRIES").facts] == ["stale"]


@pytest.mark.parametrize(("notice", "is_quoted"), [("Use total instead.", False), ("It drops cents.", True)])
def test_a_notice_is_quoted_only_if_it_adds_to_the_finding(repo, notice, is_quoted):
    repo.write({"sums.py": MARKED.replace("Use total instead.", notice)}).commit()
    [finding] = Tenure(repo.write({"cart.py": USE}).root).check().findings
    assert (notice in finding.message) == is_quoted
    assert finding.message.count("deprecated") == 1 + is_quoted
