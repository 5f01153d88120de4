import pytest

from tenure.graph import open_graph
from tenure.languages.sql.statements import query_marks
from tenure.repo.project import find_project


@pytest.fixture
def tables(repo):
    def tables(files):
        with open_graph(find_project(repo.write(files).root)) as graph:
            return {table.id.removeprefix("table:"): f"{table.path}:{table.line}" for table in graph.wired("table")}

    return tables


def test_fastapi_prefixes_compose_through_routers_and_settings(edges):
    files = {
        "app/config.py": "class Settings:\n    API: str = '/api'\nsettings = Settings()",
        "app/orders.py": """
            from fastapi import APIRouter, Depends
            from unittest import mock
            router = APIRouter(prefix="/orders")
            def admin(): ...
            @router.post("")
            def create(): ...
            @router.api_route("/{id:int}", methods=["GET", "HEAD"], dependencies=[Depends(admin)])
            def read(id): ...
            @mock.patch("os.getcwd")
            def other(): ...
        """,
        "app/main.py": """
            import fastapi
            from app import orders
            from app.config import settings
            def connect(parent):
                parent.include_router(orders.router, prefix=f"{settings.API}/v1", dependencies=[Depends(make)])
            def make():
                app, inner = fastapi.FastAPI(), fastapi.FastAPI()
                connect(inner)
                app.mount("/shop", inner)
        """,
        "tests/test_app.py": "from fastapi import FastAPI\napp = FastAPI()\n@app.get('/only-a-test')\ndef f(): ...",
    }
    assert edges(files, "handles") == {
        "route:POST /shop/api/v1/orders -> app/orders.py::create",
        "route:GET /shop/api/v1/orders/{id} -> app/orders.py::read",
        "route:HEAD /shop/api/v1/orders/{id} -> app/orders.py::read",
    }
    assert {edge for edge in edges({}) if edge.startswith(("route:GET", "route:POST"))} == {
        "route:GET /shop/api/v1/orders/{id} -> app/orders.py::admin",
        "route:GET /shop/api/v1/orders/{id} -> app/main.py::make",
        "route:POST /shop/api/v1/orders -> app/main.py::make",
    }


def test_a_flask_registration_replaces_the_blueprints_prefix(edges):
    code = """
        from flask import Blueprint, Flask
        from flask.views import MethodView
        app, kept, moved = Flask("a"), Blueprint("k", "k", url_prefix="/kept"), Blueprint("m", "m", url_prefix="/old")
        @kept.route("/<int:id>", methods=("PUT",))
        def put(id): ...
        @moved.route("/")
        def home(): ...
        class Items(MethodView):
            def post(self): ...
        app.add_url_rule("/items", view_func=Items.as_view("items"))
        app.register_blueprint(kept)
        app.register_blueprint(moved, url_prefix="/new")
    """
    assert edges({"m.py": code}, "handles") == {
        "route:PUT /kept/{id} -> m.py::put",
        "route:GET /new/ -> m.py::home",
        "route:POST /items -> m.py::Items.post",
    }


def test_django_patterns_compose_through_every_form_of_include(edges):
    files = {
        "site_/urls.py": """
            from django.urls import include, path
            from shop.api import router
            urlpatterns = [path("shop/", include("shop.urls")), path("api/", include(router.urls))]
        """,
        "shop/urls.py": r"""
            from django.contrib.auth.decorators import login_required
            from django.urls import include, path, re_path
            from . import views
            urlpatterns = [path("<int:id>/", include([path("pay/", login_required(views.pay))]))]
            urlpatterns += [re_path(r"^y/(?P<year>[0-9]{4})\.html$", views.Year.as_view())]
        """,
        "shop/views.py": """
            from django.views.decorators.http import require_POST
            from django.views.generic import ListView
            @require_POST
            def pay(request, id): ...
            class Year(ListView): ...
        """,
        "shop/api.py": """
            from rest_framework import routers, viewsets
            from rest_framework.decorators import action
            class Carts(viewsets.ViewSet):
                @action(detail=False)
                def search(self, request): ...
                @action(methods=["post"], detail=True, url_path="check-out")
                def pay(self, request, pk): ...
                def retrieve(self, request, pk): ...
            router = routers.DefaultRouter()
            router.register("carts", Carts)
        """,
    }
    assert edges(files, "handles") == {
        "route:POST /shop/{id}/pay/ -> shop/views.py::pay",
        "route:ANY /shop/y/{year}.html -> shop/views.py::Year",
        "route:GET /api/carts/{pk}/ -> shop/api.py::Carts.retrieve",
        "route:GET /api/carts/search/ -> shop/api.py::Carts.search",
        "route:POST /api/carts/{pk}/check-out/ -> shop/api.py::Carts.pay",
    }


def test_django_models_have_their_real_table_names(tables, edges):
    files = {
        "base/models.py": """
            from django.db import models
            class Dated(models.Model):
                class Meta:
                    abstract = True
            class Length(models.Func):
                output_field = models.IntegerField()
        """,
        "shop/apps.py": "from django.apps import AppConfig\nclass Config(AppConfig):\n    label = 'store'",
        "shop/models/order.py": """
            from django.db import models
            from base.models import Dated
            class Buyer(Dated):
                def greet(self): ...
            class Order(Dated):
                buyer = models.ForeignKey(Buyer)
                class Meta:
                    db_table = "orders"
            class Late(Order):
                class Meta:
                    proxy = True
        """,
        "shop/work.py": """
            from shop.models.order import Buyer, Late, Order
            def look(): Order.objects.filter(a=1).first().buyer.greet()
            def wipe(): Late.objects.filter(a=1).delete()
            def add(): Buyer().save()
            def count(sizes: dict[str, Order]): sizes.update(a=1)
        """,
    }
    assert tables(files) == {"store_buyer": "shop/models/order.py:3", "orders": "shop/models/order.py:5"}
    assert edges({}, "reads") == {"shop/work.py::look -> table:orders"}
    assert edges({}, "writes") == {"shop/work.py::wipe -> table:orders", "shop/work.py::add -> table:store_buyer"}
    assert "shop/work.py::look -> shop/models/order.py::Buyer.greet" in edges({})


def test_sqlalchemy_and_sqlmodel(tables, edges):
    code = """
        from sqlalchemy import Table, insert, select
        from sqlmodel import SQLModel
        class Order(Base):
            __tablename__ = "orders"
        class Hero(SQLModel, table=True): ...
        class HeroIn(SQLModel): ...
        class LineItem(db.Model): ...
        log = Table("audit", metadata)
        def find(session): return session.scalars(select(Order).join(Hero)).one()
        def drop(session): session.delete(find(session))
        def make(db, data): db.add(Hero.model_validate(data))
        def note(conn): conn.execute(insert(log))
        def lines(): return LineItem.query.all()
        def collect(seen): seen.add(Hero())
    """
    assert set(tables({"m.py": code})) == {"orders", "hero", "line_item", "audit"}
    assert edges({}, "reads") == {
        "m.py::find -> table:orders",
        "m.py::find -> table:hero",
        "m.py::lines -> table:line_item",
    }
    assert edges({}, "writes") == {
        "m.py::drop -> table:orders",
        "m.py::make -> table:hero",
        "m.py::note -> table:audit",
    }


def test_migrations_and_schemas_declare_the_tables_that_are_left(tables, edges):
    files = {
        "db/V2__first.sql": 'CREATE TABLE IF NOT EXISTS public.Old (a int);\ncreate table "Gone" (a int);\n'
        "-- CREATE TABLE never (a int)\nCREATE TABLE kept (a int);\n-- +goose Down\nDROP TABLE kept;",
        "db/V10__second.sql": 'ALTER TABLE old RENAME TO orders;\nDROP TABLE IF EXISTS "Gone";',
        "schema.prisma": b'\xef\xbb\xbfmodel User {\r  id Int\r  @@map("users")\r\n}\nmodel Post {\n}',
        "versions/a.py": "from alembic import op\ndef upgrade(): op.create_table('carts')",
        "m.py": 'def f(db, x):\n db.run("SELECT a "\n f"FROM orders WHERE b = {x}")',
    }
    assert tables(files) == {
        "kept": "db/V2__first.sql:4",
        "orders": "db/V10__second.sql:1",
        "users": "schema.prisma:1",
        "Post": "schema.prisma:5",
        "carts": "versions/a.py:2",
    }
    assert edges({}, "reads") == {"m.py::f -> table:orders"}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT * FROM a x, b AS y JOIN c ON 1 ORDER BY d, e", {"reads a", "reads b", "reads c"}),
        ("with w as (select * from a) select extract(year from b) from w where c = 'from d'", {"reads a"}),
        ("INSERT INTO a (b) SELECT b FROM c ON CONFLICT DO UPDATE SET b = %s", {"writes a", "reads c"}),
        ("update `a` set b = ? where c is distinct from d", {"writes a"}),
        ("DELETE FROM s.a WHERE b IN (SELECT 1 FROM unnest(c))", {"writes a"}),
        ("ALTER TABLE a ADD b int", {"writes a"}),
        ("SELECT * FROM {} JOIN %s", set()),
        ("Select a file from disk", set()),
        ("Delete from favourites", set()),
    ],
)
def test_the_tables_of_a_query(query, expected):
    assert {f"{mark[2]} {mark[1][1]}" for mark in query_marks(query) if mark[0] == "access"} == expected
