import pytest

from tenure import Tenure
from tenure.model.errors import AmbiguousNameError, UnknownNameError


@pytest.fixture
def app(ask):
    return ask(
        {
            "api.py": """
                from fastapi import APIRouter, FastAPI
                from store import insert

                app = FastAPI()
                router = APIRouter(prefix="/api")

                @router.post("/orders")
                def create():
                    insert(None)

                @router.get("/orders/{order_id}")
                def show(order_id): ...

                @router.delete("/orders/{order_id}")
                def drop(order_id): ...

                app.include_router(router)
                """,
            "site/urls.py": """
                from django.urls import path
                def ping(request): ...
                urlpatterns = [path("ping/<int:n>/", ping)]
                """,
            "store.py": "def insert(db):\n    db.execute('INSERT INTO orders (id) VALUES (1)')\n",
            "schema.sql": "CREATE TABLE orders (id INTEGER);\nCREATE TABLE users (id INTEGER);\n",
            "tests/test_api.py": "import api\ndef test(client):\n    client.post('/api/orders')\n",
        }
    )


def test_routes_and_tables_are_listed_and_filtered(app):
    assert [route[:3] for route in app.routes("post").routes] == [("POST", "/api/orders", "api.py::create")]
    assert len(app.routes().routes) == 4
    assert [table[:3] for table in app.tables().tables] == [("orders", "schema.sql", 1), ("users", "schema.sql", 2)]
    assert "No table has" in app.tables("nope").render()


def test_a_path_leads_from_a_route_to_a_table(app):
    steps = [step.id for step in app.path("route:POST /api/orders", "table:orders").steps]
    assert steps == ["route:POST /api/orders", "api.py::create", "store.py::insert", "table:orders"]
    assert app.path("route:POST /api/orders", "table:users").steps == []


@pytest.mark.parametrize("address", ["{id}", ":id", "<int:id>", "[id]", "42", "{order_id}/"])
def test_a_routes_parameter_matches_however_it_is_spelt(app, address):
    for name in (f"route:GET /api/orders/{address}", f"get /api/orders/{address}"):
        assert app.explore(name).id == "route:GET /api/orders/{order_id}"


def test_a_route_for_any_method_answers_to_each(app):
    assert app.explore("route:POST /ping/:n").id.startswith("route:ANY /ping/")


def test_a_route_that_is_unclear_gets_candidates(app):
    with pytest.raises(AmbiguousNameError):
        app.explore("/api/orders/{id}")
    with pytest.raises(UnknownNameError) as error:
        app.explore("route:POST /api/order")
    assert error.value.candidates[0] == "route:POST /api/orders"


@pytest.mark.parametrize("name", ["insert", "create", "table:orders"])
def test_impact_gives_the_routes_tables_and_tests_touched(app, name):
    result = app.impact([name])
    assert [route.id for route in result.routes] == ["route:POST /api/orders"]
    assert [table.name for table in result.tables] == ["orders"]
    assert result.tests == ["tests/test_api.py"]


def test_a_route_that_a_class_handles_leads_through_its_inherited_methods(app, ask):
    urls = """
        from django.urls import path
        from django.views import View
        from store import insert

        class Base(View):
            def post(self, request):
                insert(None)

        class Orders(Base): ...

        urlpatterns = [path("new/", Orders.as_view())]
        """
    ask({"site/urls.py": urls})
    assert [step.edge for step in app.path("/new/", "table:orders").steps[1:4]] == ["handles", "inherits", "contains"]
    assert "/new/" in [route.route for route in app.impact(["insert"]).routes]


def test_a_route_shows_its_middleware_tests_and_the_tables_far_behind_it(app, ask):
    api = """
        from fastapi import Depends, FastAPI
        from store import insert
        app = FastAPI()
        class Repo:
            def add(self): ...
        class Sql(Repo):
            def add(self): insert(None)
        def place(repo: Repo): repo.add()
        def auth(): ...
        @app.post("/api/orders", dependencies=[Depends(auth)])
        def create(repo): place(repo)
        """
    result = ask({"api.py": api}).explore("route:POST /api/orders")
    assert ([table.name for table in result.tables], result.tests) == (["orders"], ["tests/test_api.py"])
    assert "Middleware (1):\n  api.py:9 auth" in result.render()


@pytest.mark.parametrize(
    ("call", "is_first"),
    [
        ("get('/api/orders/7?full=1')", True),
        ("get(f'{PREFIX}/orders/{id}')", True),
        ("get('http://test/api/orders/' + id)", True),
        ("delete('/api/orders/7')", False),
        ("get('/api/orders/7/items')", False),
    ],
)
def test_a_test_that_requests_a_route_comes_first(app, ask, call, is_first):
    result = ask({"tests/test_z.py": f"import api\ndef test(client):\n    client.{call}\n"}).impact(["show"])
    assert (result.tests[0] == "tests/test_z.py") == is_first
    assert ("test_z.py (requests GET /api/orders/{order_id})" in result.render()) == is_first


@pytest.mark.parametrize(("prefix", "is_requested"), [("{settings.URL_PREFIX}", True), ("<tenant>", False)])
def test_a_test_may_leave_out_a_prefix_from_a_setting_but_not_a_parameter(ask, prefix, is_requested):
    urls = f"""
        from django.conf import settings
        from django.urls import path
        def show(request): ...
        urlpatterns = [path(f"{prefix}/orders/", show)]
        """
    result = ask({"urls.py": urls, "tests/test_z.py": "def test(client): client.get('/orders/')"}).impact(["show"])
    assert len(result.routes) == 1
    assert ("test_z.py (requests" in result.render()) == is_requested


def test_a_test_that_calls_the_code_comes_before_one_that_requests_a_route_further_out(ask):
    api = """
        from fastapi import FastAPI
        app = FastAPI()
        def total(): ...
        @app.get("/orders")
        def show(): total()
        """
    tests = {
        "tests/test_a.py": "def test(c): c.get('/orders')",
        "tests/test_z.py": "import api\ndef test(): api.total()",
    }
    assert ask({"api.py": api} | tests).impact(["total"]).tests == ["tests/test_z.py", "tests/test_a.py"]


def test_a_test_that_requests_the_route_of_a_guessed_user_is_chosen(ask):
    api = """
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/orders")
        def show(order): order.settle_up()
        """
    files = {"api.py": api, "orders.py": "class Order:\n    def settle_up(self): ..."}
    tests = {"tests/test_a.py": "def test(c): c.get('/other')", "tests/test_z.py": "def test(c): c.get('/orders')"}
    assert ask(files | tests).impact(["Order.settle_up"]).tests == ["tests/test_z.py"]


def test_a_package_reaches_the_functions_that_use_it_and_their_routes(app, ask):
    store = "import httpx.auth\nfrom httpx import get as g\ndef insert(db): httpx.post()\ndef b(): g()\ndef c(): ..."
    script = "import { get } from 'httpx/x'\nconst h = require('httpx')\nfunction d() { get() }\nfunction e() { h.p() }"
    result = ask({"store.py": store, "a.ts": script}).impact(["httpx"])
    direct = {each.id for each in result.dependents if each.depth == 1 and each.edge == "calls"}
    assert direct == {"store.py::insert", "store.py::b", "a.ts::d", "a.ts::e"}
    assert [route.id for route in result.routes] == ["route:POST /api/orders"]


def test_the_summary_counts_as_the_sections_do(app):
    text = app.impact(["insert"]).render()
    assert "2 dependents: 1 direct, 1 route.\nDirect (1):" in text


def test_a_client_of_a_route_is_a_caller_and_no_middleware(repo):
    api = "from fastapi import FastAPI\n\napp = FastAPI()\n\n@app.get('/orders')\ndef orders(): ...\n"
    repo.write({"api.py": api, "web/load.ts": "export function load() { return fetch('/orders') }\n"})
    text = Tenure(repo.root).explore("GET /orders").render()
    assert "Callers (1):\n  web/load.ts" in text and "Middleware" not in text


def test_two_applications_that_serve_one_address_each_keep_their_own_place(ask):
    app = "from fastapi import FastAPI\napp = FastAPI()\n\n@app.get('/health')\ndef {}(): ...\n"
    routes = ask({"billing/main.py": app.format("alive"), "web/main.py": app.format("ready")}).routes().routes
    assert [(each.path, each.line, each.handler) for each in routes if each.route == "/health"] == [
        ("billing/main.py", 4, "billing/main.py::alive"),
        ("web/main.py", 5, "web/main.py::ready"),
    ]
