import pytest

APP = {
    "models.py": """
        from sqlalchemy.orm import DeclarativeBase, Mapped
        class Base(DeclarativeBase): ...
        class Stamped:
            made: Mapped[int]
        class Order(Stamped, Base):
            __tablename__ = "orders"
            status: Mapped[str]
            @property
            def total(self): return 1
            def pay(self): return 2
        """,
    "store.py": """
        from models import Order
        def report(db):
            db.execute("SELECT * FROM orders")
        def people(db):
            db.execute("SELECT * FROM users")
        def copy(db):
            db.execute("INSERT INTO orders SELECT * FROM orders")
        def make():
            return Order()
        """,
    "api.py": """
        from fastapi import FastAPI
        import store
        app = FastAPI()
        @app.get("/report")
        def show(): store.report(None)
        @app.get("/people")
        def everyone(): store.people(None)
        """,
    "migrations/1.sql": "CREATE TABLE orders (\n  id int\n);\nCREATE TABLE users (\n  name text\n);\n",
    "tests/test_store.py": "from store import report\ndef test(): report(None)\n",
}
ALEMBIC = "from alembic import op\ndef upgrade():\n    op.add_column('orders', None)\n"


@pytest.fixture
def app(ask, repo):
    project = ask(APP)
    repo.commit()
    return project


def routes(result):
    return [route.route for route in result.routes]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("models.py", '"orders"', '"orderz"'),
        ("models.py", "Mapped[str]", "Mapped[int]"),
        ("models.py", "made:", "created:"),
        ("models.py", "    status: Mapped[str]\n", ""),
        ("migrations/1.sql", "id int", "id text"),
        ("migrations/2.sql", "", "ALTER TABLE orders ADD x int;"),
        ("migrations/2.sql", "", "CREATE INDEX by_id ON orders (id);"),
        ("migrations/2.sql", "", "ALTER TABLE orders RENAME TO sales;"),
        ("alembic/versions/a1.py", "", ALEMBIC),
    ],
)
def test_a_changed_table_reaches_its_users_and_no_others(app, ask, edit, path, old, new):
    edit(path, old, new) if old else ask({path: new})
    result = app.impact(diff="HEAD")
    assert {"store.py::report", "store.py::copy"} <= {each.id for each in result.dependents if each.depth == 1}
    assert (routes(result), result.tests) == (["/report"], ["tests/test_store.py"])


def test_a_dropped_table_reaches_the_queries_that_still_name_it(app, ask):
    assert routes(ask({"migrations/2.sql": "DROP TABLE users;"}).impact(diff="HEAD")) == ["/people"]


def test_a_temporary_table_changes_no_real_one(app, ask):
    ask(
        {
            "migrations/2.sql": "CREATE TABLE #users (id int);\nDROP TABLE #users;",
            "3.sql": "CREATE TEMP TABLE orders (id int);",
        }
    )
    assert app.impact(diff="HEAD").dependents == []


def test_a_schema_by_name_stands_for_all_its_tables(app):
    assert sorted(routes(app.impact(["migrations/1.sql"]))) == ["/people", "/report"]


def test_a_comment_in_a_schema_reaches_nothing(app, edit):
    edit("migrations/1.sql", "id int", "id   int -- of users; unique")
    assert app.impact(diff="HEAD").dependents == []


def test_a_django_model_with_a_new_table_reaches_the_users_of_the_old(ask, repo, edit):
    model = "from django.db import models\nclass Order(models.Model):\n    n = models.IntegerField()\n"
    project = ask({"shop/models.py": model, "raw.py": "def f(db):\n    db.execute('SELECT * FROM shop_order')\n"})
    repo.commit()
    edit("shop/models.py", "Order", "Sale")
    assert [each.id for each in project.impact(diff="HEAD").dependents] == ["raw.py::f"]


def test_a_prisma_model_reaches_only_its_own_queries(ask, repo, edit):
    code = """
        import { PrismaClient } from '@prisma/client'
        const prisma = new PrismaClient()
        export const orders = () => prisma.order.findMany()
        export const users = () => prisma.user.findMany()
        """
    project = ask({"schema.prisma": "model Order {\n  id Int\n}\nmodel User {\n  age Int\n}\n", "db.ts": code})
    repo.commit()
    edit("schema.prisma", "age Int", "age String")
    assert [each.id for each in project.impact(diff="HEAD").dependents] == ["db.ts::users"]
    assert "User schema.prisma:4 read by 1, written by 0" in project.tables().render()


@pytest.mark.parametrize("name", ["Order.total", "Order.pay"])
def test_a_models_unused_method_is_not_run_by_the_users_of_the_class(app, name):
    assert app.impact([name]).dependents == []


def test_explore_and_tables_count_alike(app):
    assert "Read by (2):" in app.explore("table:orders").render()
    assert "read by 2," in app.tables("orders").render()
