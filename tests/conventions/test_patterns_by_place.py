"""A pattern is learned where it is the rule, and only if it is the project's own choice."""

GUARDS = "def login_required(view):\n    return view\n\n\ndef require_api_auth(view):\n    return view\n"


def views(folder, guard, *names):
    return {
        f"shop/{folder}/{name}.py": f"from flask import Blueprint\nfrom shop.guards import {guard}\n\n"
        f"bp = Blueprint('{name}', __name__)\n\n\n@bp.route('/{folder}/{name}')\n@{guard}\n"
        f"def {name}():\n    return ''\n"
        for name in names
    }


def test_a_folder_with_its_own_way_to_authenticate_gets_that_way(story):
    pages, api = views("pages", "login_required", *"abcdefg"), views("api", "require_api_auth", *"hijk")
    story.commit("2022-01-01", {"shop/guards.py": GUARDS} | pages | api)
    found = {fact.value: (fact.status, list(fact.scope)) for fact in story.facts(topic="auth")}
    assert found == {"login_required": ("current", []), "require_api_auth": ("current", ["shop/api/**"])}
    brief = story.tenure.brief(task="add an API endpoint for gifts")
    assert "4 of 4 handlers in shop/api/" in brief.text.partition("## Follow\n")[2].splitlines()[0]
    assert not any(path.startswith("shop/pages/") for path in brief.start_from)
    assert "with `login_required`" not in story.tenure.brief(files=["shop/api/h.py"]).text
    assert "with `require_api_auth`" not in story.tenure.brief(files=["shop/pages/a.py"]).text


def test_two_ways_that_share_a_folder_give_one_pattern(story):
    mixed = views("api", "login_required", *"abcdefg") | views("api", "require_api_auth", *"hijk")
    story.commit("2022-01-01", {"shop/guards.py": GUARDS} | mixed)
    assert story.pattern("auth").value == "login_required"


def test_a_client_may_be_the_caller_that_is_required(story):
    guards = {"shop/guards.py": "def require_client(view):\n    return view\n"}
    story.commit("2022-01-01", guards | views("api", "require_client", *"abc"))
    assert story.pattern("auth").value == "require_client"


def test_file_names_that_the_language_dictates_are_no_convention(story):
    names = [f"Order{part}" for part in ("Line", "Book", "Form", "List", "View", "Item")]
    story.commit("2022-01-01", {f"src/{name}.java": f"public class {name} {{}}\n" for name in names})
    assert story.facts(topic="naming.files") == []
