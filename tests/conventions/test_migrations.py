import json
import shutil


def needs(*names):
    return {"pyproject.toml": f'[project]\nname = "shop"\ndependencies = {json.dumps(names)}\n'}


def packages(*names, dev=()):
    listed = {"dependencies": dict.fromkeys(names, "1"), "devDependencies": dict.fromkeys(dev, "1")}
    return {"package.json": json.dumps(listed, indent=2)}


def getting(library, *modules):
    code = f"import {library}\n\n\ndef load(url):\n    return {library}.get(url, timeout=5)\n"
    return {f"shop/{module}.py": f"{code}\n\nNAME = {module!r}\n" for module in modules}


def calling(module, helper, *users):
    code = f"from {module} import (\n    {helper},\n)\n\n\ndef show(price):\n    return [{helper}(price), price]\n"
    return {f"shop/{user}.py": code for user in users}


def summary(fact):
    return fact.status, fact.replacement, fact.valid_from[:10]


def test_a_swap_is_dated_by_its_first_commit_and_named_as_the_manifest_names_it(story):
    old, new = "from jose import jwt\n\nCLAIMS = jwt.decode(TOKEN)\n", "import jwt\n\nCLAIMS = jwt.decode(TOKEN)\n"
    story.commit("2022-01-01", needs("python-jose", "types-python-jose") | {"shop/a.py": old, "shop/b.py": old})
    began = story.commit(
        "2023-02-03", needs("python-jose", "types-python-jose", "PyJWT") | {"shop/a.py": new}, "WIP (#7)"
    )
    story.commit("2023-05-06", needs("PyJWT") | {"shop/b.py": new})
    [fact] = story.deprecations().values()
    assert fact.about == ["python-jose"] and summary(fact) == ("current", "pyjwt", "2023-02-03")
    assert {(item.type, item.ref) for item in fact.evidence} >= {("commit", began), ("pr", "7")}


def test_a_chain_ends_at_what_is_in_use_and_a_return_is_no_migration(story):
    for day, library in (("2020-01-01", "requests"), ("2021-01-01", "aiohttp"), ("2022-01-01", "httpx")):
        story.commit(day, needs(library) | getting(library, "a"))
    assert {old: fact.replacement for old, fact in story.deprecations().items()} == {
        "requests": "httpx",
        "aiohttp": "httpx",
    }
    story.commit("2023-01-01", needs("requests") | getting("requests", "a"))
    assert {old: fact.replacement for old, fact in story.deprecations().items()} == {
        "aiohttp": "requests",
        "httpx": "requests",
    }


def test_a_migration_under_way_needs_files_that_went_over(story):
    story.commit("2020-01-01", needs("requests") | getting("requests", *"abcdefg"))
    story.commit("2021-01-01", needs("requests", "httpx") | getting("httpx", *"xyz"))
    assert story.deprecations() == {}
    story.commit("2022-01-01", getting("httpx", "a", "b"))
    assert story.deprecations()["requests"].status == "proposed"
    story.commit("2022-02-01", getting("httpx", "c"))
    assert summary(story.deprecations()["requests"]) == ("current", "httpx", "2022-01-01")


def test_mending_a_mistyped_pin_is_no_migration(story):
    story.commit("2020-01-01", needs("Pillow-7.0.0", "psycopg2") | getting("psycopg2", "a"))
    story.commit("2020-01-02", needs("Pillow==7.0.0", "psycopg2"), "Replace Pillow-7.0.0 with Pillow")
    story.commit("2021-01-01", needs("Pillow==7.0.0", "psycopg") | getting("psycopg", "a"))
    assert list(story.deprecations()) == ["psycopg2"]


def test_uncommitted_uses_do_not_end_a_migration(story):
    story.commit("2020-01-01", needs("requests") | getting("requests", "a"))
    story.commit("2021-01-01", needs("httpx") | getting("httpx", "a"))
    story.repo.write(needs("httpx", "requests") | getting("requests", "a", "b"))
    assert story.deprecations()["requests"].status == "current"


def test_the_successor_may_come_with_the_language(story):
    before = "const axios = require('axios')\nconst merge = require('deep-mix')\n\nmerge(a, b)\naxios.get(address)\n"
    story.commit("2020-01-01", packages("axios", "deep-mix") | {"a.js": before})
    story.commit("2021-01-01", packages("deep-mix") | {"a.js": before.partition("\n")[2].replace("axios.get", "fetch")})
    story.commit(
        "2022-01-01", packages() | {"a.js": "({...a, ...b})\nfetch(address)\n"}, "Replace deep-mix with spread"
    )
    assert {old: summary(fact) for old, fact in story.deprecations().items()} == {
        "axios": ("current", "fetch", "2021-01-01"),
        "deep-mix": ("current", "spread", "2022-01-01"),
    }


def test_a_tool_takes_its_plugins_along_and_unrelated_changes_are_not_paired(story):
    story.commit("2020-01-01", packages("left-pad", dev=["eslint", "eslint-plugin-react", "@types/eslint"]))
    story.commit("2021-01-01", packages("left-pad", dev=["@biomejs/biome"]), "Update dependencies")
    story.commit("2022-01-01", packages("stripe", dev=["@biomejs/biome"]), "Take payments")
    [fact] = story.deprecations().values()
    assert fact.text == "The development dependency `eslint` was replaced by `@biomejs/biome`."


def test_a_change_of_lock_file_is_a_change_of_tool(story):
    story.commit("2020-01-01", packages() | {"yarn.lock": "# yarn\n"})
    story.commit("2021-01-01", {"yarn.lock": None, "pnpm-lock.yaml": "lockfileVersion: 9\n"})
    assert summary(story.deprecations()["yarn"]) == ("current", "pnpm", "2021-01-01")


def test_a_tool_is_not_replaced_by_that_of_another_part_of_the_project(story):
    story.commit("2020-01-01", {"site/yarn.lock": "# yarn\n", "site/main.js": "start()\n"})
    story.commit("2020-12-01", {"plugin/pnpm-lock.yaml": "lockfileVersion: 9\n", "plugin/main.js": "load()\n"})
    story.commit("2021-01-01", {"site/yarn.lock": None, "site/main.js": None})
    assert story.deprecations() == {}


def test_a_tool_is_replaced_by_that_of_the_workspace_around_it(story):
    story.commit("2020-01-01", {"site/yarn.lock": "# yarn\n", "site/main.js": "start()\n"})
    story.commit("2020-12-01", {"pnpm-lock.yaml": "lockfileVersion: 9\n"})
    story.commit("2021-01-01", {"site/yarn.lock": None})
    assert story.deprecations()["yarn"].replacement == "pnpm"


def test_moving_to_another_kind_of_manifest_or_breaking_one_drops_nothing(story):
    story.commit("2020-01-01", {"requirements.txt": "black\n"})
    story.commit("2020-06-01", {"requirements.txt": "black\nruff\n"})
    story.commit("2021-01-01", {"requirements.txt": None})
    story.commit("2021-01-02", needs("black", "ruff"))
    assert story.deprecations() == {}
    story.commit("2021-01-03", {"pyproject.toml": "[project"})
    assert story.deprecations() == {}


def test_a_helper_that_files_left_is_deprecated(story):
    helpers = {"shop/text.py": "def money(price): ...\n", "shop/prices.py": "def format_price(price): ...\n"}
    story.commit("2020-01-01", helpers | calling("shop.text", "money", *"abcd"))
    story.commit("2021-01-01", calling("shop.prices", "format_price", *"abc"))
    assert summary(story.deprecations()["shop/text.py::money"])[0] == "proposed"
    story.commit("2021-02-01", calling("shop.prices", "format_price", "d"))
    fact = story.deprecations()["shop/text.py::money"]
    assert summary(fact) == ("current", "shop/prices.py::format_price", "2021-01-01")


def test_a_rename_or_a_move_is_no_migration(story):
    story.commit("2020-01-01", {"shop/text.py": "def money(price): ...\n"} | calling("shop.text", "money", *"abcd"))
    renamed = {"shop/text.py": "def cash(price): ...\n\n\nmoney = cash\n"} | calling("shop.text", "cash", *"abcd")
    story.commit("2021-01-01", renamed, "Replace money with cash")
    moved = {"shop/text.py": "", "shop/prices.py": "def cash(price): ...\n"} | calling("shop.prices", "cash", *"abcd")
    story.commit("2022-01-01", moved)
    assert story.deprecations() == {}


def test_a_table_keeps_its_model_when_callers_go_over_to_a_plain_copy(story):
    model = (
        "from sqlalchemy import Column\n\n\nclass Partner(Base):\n    __tablename__ = 'partner'\n    id = Column()\n"
    )
    story.commit("2022-01-01", {"shop/models.py": model} | calling("shop.models", "Partner", *"abcd"))
    files = {"shop/data.py": "class PartnerData:\n    id: int\n"} | calling("shop.data", "PartnerData", *"ab")
    story.commit("2023-01-01", files, "Use PartnerData instead of Partner")
    assert [fact.status for fact in story.deprecations().values()] == ["proposed"]


def test_a_migration_keeps_up_with_edits_that_are_not_committed(story):
    story.commit("2020-01-01", needs("requests") | getting("requests", *"abcd"))
    story.commit("2021-01-01", needs("requests", "httpx") | getting("httpx", *"ab"))
    assert story.deprecations()["requests"].status == "proposed"
    story.repo.write(getting("httpx", *"cd"))
    kept = summary(story.deprecations()["requests"])
    shutil.rmtree(story.repo.root / ".git" / "tenure")
    assert kept == summary(story.deprecations()["requests"]) == ("current", "httpx", "2021-01-01")


def test_a_helper_is_gone_as_soon_as_it_is_deleted(story):
    old, new = "def pretty(price):\n    return str(price)\n", "def money(price):\n    return f'{price:.2f} EUR'\n"
    story.commit("2020-01-01", {"shop/text.py": f"{old}\n\n{new}"} | calling("shop.text", "pretty", *"abc"))
    story.commit("2021-01-01", calling("shop.text", "money", *"abc"))
    assert story.deprecations()["shop/text.py::pretty"].text == "`pretty` is being replaced by `money`."
    story.repo.write({"shop/text.py": new})
    [fact] = story.tenure.recall("pretty").facts
    assert fact.text == "`pretty` was replaced by `money`."
