import pytest

from tenure.learning import patterns
from tenure.learning.patterns import lessons


def each(pattern, code, names="abcde"):
    return {pattern.format(name): code.replace("NAME", name) for name in names}


def test_errors_are_counted_by_their_family(story):
    classes = "class ShopError(Exception): ...\n\n\nclass Missing(ShopError): ...\n"
    raising = "from shop.errors import Missing\n\n\ndef find_NAME():\n    raise Missing()\n"
    story.commit(
        "2020-01-01", {"shop/errors.py": classes, "shop/z.py": "raise ValueError\n"} | each("shop/{}.py", raising)
    )
    fact = story.pattern("errors")
    assert (fact.status, fact.value, fact.about) == ("current", "ShopError", ["shop/errors.py::ShopError"])
    assert "or a subclass: 5 of 6 raises (built-in errors: 1); see shop/" in fact.text


def test_a_built_in_that_comments_and_strings_name_is_not_in_use(story):
    told = each("src/{}.ts", "/**\n * return fetch(address)\n */\nexport const NAME = 'fetch(it)'\n")
    story.commit("2020-01-01", told | each("src/{}.ts", "export const NAME = fetch('/items')\n", "xyz"))
    assert "`fetch`, in 3 of the 3 files" in story.pattern("http.client").text


def test_a_library_that_new_files_take_is_the_pattern_but_deprecates_nothing(story):
    story.commit("2020-01-01", each("shop/{}.py", "import requests\n\nNAME = requests.get(1)\n"))
    for year, names in enumerate(("uvw", "y", "x"), 2021):
        assert story.pattern("http.client").value == "requests"
        story.commit(f"{year}-01-01", each("shop/{}.py", "import httpx\n\nNAME = httpx.get(1)\n", names))
    fact = story.pattern("http.client")
    assert fact.value == "httpx" and "see shop/x.py:3. Not `requests`" in fact.text
    assert story.deprecations() == {}


def test_an_own_wrapper_is_named_with_its_library(story):
    wrapper = {"src/logger.js": "const pino = require('pino')\nmodule.exports = pino()\n"}
    story.commit("2020-01-01", wrapper | each("src/{}.js", "const logger = require('./logger')\nlogger.info(1)\n"))
    fact = story.pattern("logging")
    assert fact.status == "current" and "`pino`, through src/logger.js, which 5 files import" in fact.text


def test_each_package_has_its_own_style_and_an_even_split_gives_none(story):
    web = each("web/src/{}-page.ts", "export function showPage() {\n\treturn f('NAME')\n}\n")
    web |= each("web/src/{}.spec.ts", "") | {"web/package.json": '{"name": "web"}'}
    api = each("api/{}.py", 'def do_it():\n    return f("NAME")\n') | each("api/tests/test_{}.py", "")
    api |= each("api/{}2.py", "def do_it():\n    return f('NAME')\n") | {"api/requirements.txt": "flask"}
    story.commit("2020-01-01", web | api)
    found = {
        (fact.topic, *fact.scope): fact.value
        for topic in ("format", "tests", "naming")
        for fact in story.facts(topic=topic)
    }
    assert found == {
        ("format.indent", "web/**"): "tabs",
        ("format.indent", "api/**"): "4 spaces",
        ("format.quotes", "web/**"): "single",
        ("format.semicolons", "web/**"): "without",
        ("tests.location", "web/**"): "beside the code",
        ("tests.location", "api/**"): "in api/tests/",
        ("naming.files", "web/**"): "kebab-case",
        ("naming.functions", "web/**"): "camelCase",
        ("naming.functions", "api/**"): "snake_case",
    }
    assert "indented" not in story.tenure.brief().text


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {
                "app.py": """
                    from fastapi import APIRouter, Depends
                    from deps import get_session, require_user
                    router = APIRouter(dependencies=[Depends(require_user)])
                    @router.get("/a")
                    def a(session=Depends(get_session)): ...
                    @router.get("/b")
                    def b(session=Depends(get_session)): ...
                """,
                "deps.py": "def require_user(): ...\ndef get_session(): ...\n",
            },
            "2 of 2 handlers authenticate with `require_user`; see app.py:3.",
        ),
        (
            {
                "urls.py": """
                    from django.contrib.auth.decorators import login_required
                    from django.urls import path
                    import views
                    urlpatterns = [
                        path("a", login_required(views.a)),
                        path("b", login_required(views.b)),
                        path("login", views.login),
                    ]
                """,
                "views.py": "def a(request): ...\ndef b(request): ...\ndef login(request): ...\n",
            },
            "2 of 3 handlers authenticate with `login_required`; see urls.py:5.",
        ),
        (
            {
                "app.module.ts": "import { JwtGuard } from './jwt'\np = { provide: APP_GUARD, useClass: JwtGuard }",
                "jwt.ts": "export class JwtGuard {}\n",
                "cats.ts": """
                    import { Controller, Get } from '@nestjs/common'
                    @Controller('cats')
                    export class Cats {
                      @Get('a')
                      a() {}
                      @Get('b')
                      b() {}
                      @Public()
                      @Get('c')
                      c() {}
                    }
                """,
            },
            "2 of 3 handlers authenticate with `JwtGuard`; see app.module.ts:2.",
        ),
    ],
    ids=["a whole router", "a wrapped view", "a global guard"],
)
def test_a_check_counts_wherever_it_is_declared(story, files, expected):
    story.commit("2020-01-01", files)
    assert story.pattern("auth").text == expected


def test_a_large_project_is_counted_again_only_when_an_example_moves(story, monkeypatch):
    monkeypatch.setattr(patterns, "_SMALL", 0)
    code = "import httpx\n\nNAME = httpx.get(1)\n"
    story.commit("2020-01-01", each("shop/{}.py", code))
    assert "see shop/a.py:3" in story.pattern("http.client").text
    runs, learn = [], lessons.learn
    monkeypatch.setattr(lessons, "learn", lambda study: runs.append(1) or learn(study))
    story.repo.write({"shop/a.py": code.replace("NAME", "a") + "more = 1\n", "shop/e.py": code + "more = 1\n"})
    assert "see shop/a.py:3" in story.pattern("http.client").text and not runs
    story.repo.write({"shop/a.py": "gone = 1\n"})
    assert "see shop/b.py:3" in story.pattern("http.client").text


def test_hundreds_of_learned_facts_leave_the_brief_short_and_what_people_wrote_in_it(story):
    marked = 'from warnings import deprecated\n\n\n@deprecated("Gone")\ndef old_NAME(): ...\n'
    files = each("shop/m{}.py", marked, map(str, range(200)))
    story.commit("2020-01-01", files | {"shop/user.py": "from shop.m77 import old_77\n\nold_77()\n"})
    story.tenure.remember("Amounts are whole cents", kind="note", since="2019-01-01")
    text = story.tenure.brief().text
    avoid = text.partition("## Avoid\n")[2].partition("\n\n")[0].splitlines()
    assert "Amounts are whole cents" in text and "not shown: see `recall`" in text
    assert len(avoid) <= 5 and "old_77" in avoid[0] and "still used in 1 file" in avoid[0]


def test_capitals_count_where_they_are_only_a_style_and_forced_quotes_do_not(story):
    code = 'void OpenNAME() { say("a"); }\nvoid CloseIt() {}\nvoid ReadIt() {}\nvoid SendIt() {}\nvoid db_open() {}\n'
    story.commit("2020-01-01", each("src/{}.cc", code))
    assert [fact.value for fact in story.facts(topic="naming.functions")] == ["PascalCase"]
    assert story.facts(topic="format.quotes") == []


@pytest.mark.parametrize(("others", "is_learned"), [(10, True), (50, False)])
def test_a_check_that_next_to_no_handler_makes_is_no_pattern(story, others, is_learned):
    start = "from flask import Flask\nfrom flask_login import login_required\n\napp = Flask(__name__)\n"
    route = "\n\n@app.get('/{0}')\n{1}def page_{0}():\n    return ''\n"
    routes = route.format("own", "@login_required\n") + "".join(route.format(at, "") for at in range(others))
    story.commit("2020-01-01", {"shop/app.py": start + routes})
    assert bool(story.facts(topic="auth")) == is_learned


def test_laravels_way_is_the_middleware_that_extends_the_frameworks(story):
    aliases = "['auth' => Authenticate::class, 'guest' => RedirectIfAuthenticated::class]"
    routes = "".join(
        f"Route::get('{name}', [Pages::class, '{name}'])->middleware('{'auth' if name in 'abc' else 'guest'}');\n"
        for name in "abcdefg"
    )
    story.commit(
        "2020-01-01",
        {
            "app/Kernel.php": f"<?php class Kernel {{ protected $middlewareAliases = {aliases}; }}",
            "app/Pages.php": "<?php class Pages {\n" + "".join(f"function {name}() {{}}\n" for name in "abcdefg") + "}",
            "routes/web.php": f"<?php\n{routes}",
        }
        | each(
            "app/{}.php", r"<?php class NAME extends \Illuminate\Base {}", ["Authenticate", "RedirectIfAuthenticated"]
        ),
    )
    assert story.pattern("auth").text.startswith("3 of 7 handlers authenticate with `Authenticate`;")
