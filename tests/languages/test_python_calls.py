"""Each case lists every call edge of its files, so a wrong edge fails it as surely as a missing one."""

import pytest

SHOP = """
class Order:
    def save(self): ...

class Cart:
    def save(self): ...
"""


def reached(found, caller="main.py::run"):
    """The names that one function calls."""
    return {edge.split("::")[-1] for edge in found if edge.startswith(f"{caller} ->")}


@pytest.mark.parametrize(
    "code",
    [
        "def run(x: Order): x.save()",
        "def run(x: 'Order | None'): x.save()",
        "def run(x: t.Optional[Order]): x.save()",
        "def run(x: t.Annotated[Order, 1]): x.save()",
        "def run(xs: list[Order]):\n for x in xs: x.save()",
        "def run(xs: t.Dict[Cart, Order]): xs[1].save()",
        "def run(xs: t.Mapping[Cart, Order]): [v.save() for k, v in xs.items()]",
        "def run(xs: tuple[Cart, Order]):\n a, b = xs\n b.save()",
        "def run(xs: tuple[Order, ...]): xs[3].save()",
        "def run(*xs: Order): next(iter(xs)).save()",
        "def run(xs: list[Order]):\n for i, x in enumerate(sorted(xs)): x.save()",
        "def run(xs: list[Order]): sorted(xs, key=lambda x: x.save())",
        "def run(make: t.Callable[[], Order]): make().save()",
        "async def run(x: t.Awaitable[Order]): (await x).save()",
        "def run(x): t.cast(Order, x).save()",
        "def run(x: Cart | Order):\n if isinstance(x, Order): x.save()",
        "def run(x):\n if not isinstance(x, Order): return\n x.save()",
        "def run(x):\n match x:\n  case Order(): x.save()",
        "def run():\n try: pass\n except Order as error: error.save()",
        "def run(a: Cart, b: Order):\n x = a\n x = b\n x.save()",
        "def run(b: Order):\n last = None\n while b:\n  if last: last.save()\n  last = b",
        "def run(b: Order):\n xs = []\n xs.append(b)\n xs.pop().save()",
        "def run(b: Order):\n xs = {}\n xs['a'] = b\n xs.get('a').save()",
        "Orders = list[Order]\ndef run(xs: Orders): xs[0].save()",
        "type Many[T] = list[T]\ndef run(xs: Many[Order]): xs[0].save()",
        "shared = Order()\ndef run(): shared.save()",
        "def run(x): x.save()\ndef caller(): run(Order())",
        "def run(y, x=None): x.save()\ndef a(z): run(Cart(), x=z)\ndef b(): a(Order())",
        "def run(x): x.save()\ndef caller():\n for step in [run]: step(Order())",
    ],
)
def test_a_receiver_gets_its_own_method_and_no_namesake(edges, code):
    found = edges({"shop.py": SHOP, "main.py": f"import typing as t\nfrom shop import *\n{code}\n"})
    assert reached(found) == {"Order.save"}


@pytest.mark.parametrize(
    ("code", "helpers"),
    [
        ("def make(): return Order()\ndef run(): make().save()", {"make"}),
        ("def same(x): return x\ndef run(a: Order): same(a).save()\nsame(Cart())", {"same"}),
        ("T = t.TypeVar('T')\ndef one(x: list[T]) -> T: ...\ndef run(a: list[Order]): one(a).save()", {"one"}),
        ("def make[T](kind: type[T]) -> T: ...\ndef run(): make(Order).save()", {"make"}),
        ("def each(): yield Order()\ndef run():\n for x in each(): x.save()", {"each"}),
        ("async def load(): return Order()\nasync def run(): (await load()).save()", {"load"}),
        (
            "import contextlib\n@contextlib.contextmanager\ndef hold(): yield Order()\n"
            "def run():\n with hold() as x: x.save()",
            {"hold"},
        ),
        ("class Tx:\n def __enter__(self): return Order()\ndef run():\n with Tx() as x: x.save()", {"Tx"}),
        ("class Box[T]:\n item: T\nclass Sub(Box[Order]): ...\ndef run(b: Sub): b.item.save()", set()),
        ("class Box:\n def __init__(self, x): self.x = x\nBox(Order())\ndef run(b: Box): b.x.save()", set()),
        ("class Box:\n @property\n def x(self): return Order()\ndef run(b: Box): b.x.save()", {"Box.x"}),
        ("class Box:\n def __iter__(self): yield Order()\ndef run(b: Box): list(b)[0].save()", set()),
        (
            "@t.overload\ndef get(a) -> Cart: ...\n@t.overload\ndef get(a, b) -> Order: ...\ndef get(a, b=0): ...\n"
            "def run(): get(1, 2).save()",
            {"get"},
        ),
        ("def give(): yield Order()\ndef run(x=Depends(give)): x.save()", set()),
        ("def run(x=Depends(Order)): x.save()", set()),
        ("def task(f): return Order()\n@task\ndef job(): ...\ndef run(): job.save()", set()),
    ],
)
def test_types_pass_through_functions_and_classes(edges, code, helpers):
    found = edges({"shop.py": SHOP, "main.py": f"import typing as t\nfrom shop import *\n{code}\n"})
    assert reached(found) == {"Order.save", *helpers}


@pytest.mark.parametrize(
    "code",
    [
        "def run(x): x.save()",
        "def run(save): save()",
        "def run():\n save = print\n save()",
        "def run(): [save() for save in ()]",
        "def run(): (lambda save: save())",
        "def run():\n from json import dumps as save\n save()",
        "import requests\ndef run(): requests.Session().save()",
        "class A:\n def helper(self): ...\ndef run(): helper()",
    ],
)
def test_a_name_alone_makes_no_edge(edges, code):
    assert reached(edges({"shop.py": SHOP + "def save(): ...", "main.py": f"from shop import save\n{code}\n"})) == set()


def test_imports_are_followed_through_aliases_packages_and_stars(edges):
    found = edges(
        {
            "src/app/__init__.py": "from .core import *\nfrom .core import _inner as renamed\nfrom . import tools",
            "src/app/core.py": "__all__ = ['public']\ndef public(): ...\ndef unlisted(): ...\ndef _inner(): ...",
            "src/app/tools.py": "def tool(): ...",
            "src/app/plain/deep.py": "def deep(): ...",
            "libs/other/src/other/__init__.py": "def far(): ...",
            "src/json.py": "def dumps(): ...",
            "secrets.py": "def near(): ...",
            "main.py": """
                import app, json, secrets, app.plain.deep as d
                from app import renamed
                from other import far
                def run():
                    app.public(), app.unlisted(), renamed(), app.tools.tool()
                    d.deep(), far(), json.dumps(), secrets.near()
            """,
        }
    )
    assert reached(found) == {"public", "_inner", "tool", "deep", "far", "near"}


def test_each_project_of_a_monorepo_imports_its_own_package(edges):
    files = {f"{name}/app/{file}": "def f(): ..." for name in "ab" for file in ("__init__.py", "util.py")}
    found = edges(files | {f"{name}/tests/test_it.py": "from app.util import f\nf()" for name in "ab"})
    assert found == {f"{name}/tests/test_it.py -> {name}/app/util.py::f" for name in "ab"}


def test_members_follow_the_inheritance_order(edges):
    code = """
        class Base:
            def hook(self): ...
            def copy(self): return type(self)()
            @classmethod
            def make(cls): return cls()
        class Left(Base): ...
        class Right(Base):
            def hook(self): super().hook()
        class Both(Left, Right):
            def only(self): ...
        class Mixin:
            def go(self): self.only()
        class Mixed(Mixin, Both): ...
        def run(): Both().hook(), Both.make().copy().only()
    """
    found = edges({"main.py": code})
    assert reached(found) == {"Both", "Right.hook", "Base.make", "Base.copy", "Both.only"}
    assert reached(found, "main.py::Right.hook") == {"Base.hook"}
    assert reached(found, "main.py::Mixin.go") == {"Both.only"}
    assert edges({}, "overrides") == {"main.py::Right.hook -> main.py::Base.hook"}


def test_a_class_that_fits_a_protocol_overrides_it(edges):
    files = {
        "ports.py": "class Store(Protocol):\n def put(self, key): ...\n def get(self): ...",
        "disk.py": "class Disk:\n def put(self, key): ...\n def get(self): ...\nclass Half:\n def put(self, key): ...",
    }
    assert edges(files, "overrides") == {f"disk.py::Disk.{name} -> ports.py::Store.{name}" for name in ("put", "get")}


def test_an_override_takes_the_parameter_types_of_its_base(edges):
    code = "from shop import *\nclass A:\n def on(self, x: Order): ...\nclass B(A):\n def on(self, x): x.save()"
    assert reached(edges({"shop.py": SHOP, "main.py": code}), "main.py::B.on") == {"Order.save"}


def test_decorators_and_callbacks_are_calls(edges):
    code = "def wrap(f): return f\ndef each(step): step()\n@wrap\ndef work(): ...\ndef run(): each(work), work()"
    assert edges({"m.py": code}) == {
        "m.py::work -> m.py::wrap",
        "m.py::each -> m.py::work",
        "m.py::run -> m.py::each",
        "m.py::run -> m.py::work",
    }


def test_pytest_fills_parameters_from_the_nearest_fixture(edges):
    head = "import pytest\nfrom shop import *\n"
    found = edges(
        {
            "shop.py": SHOP,
            "tests/conftest.py": head + "@pytest.fixture\ndef thing(): yield Cart()",
            "tests/test_far.py": "def test(thing): thing.save()",
            "tests/orders/conftest.py": head + "@pytest.fixture(name='thing')\ndef make(): return Order()",
            "tests/orders/test_near.py": "def test(thing): thing.save()",
            "tests/test_cases.py": head
            + "@pytest.mark.parametrize('n, thing', [(1, Order())])\ndef test(n, thing): thing.save()",
        }
    )
    assert reached(found, "tests/test_far.py::test") == {"Cart.save"}
    assert reached(found, "tests/orders/test_near.py::test") == {"Order.save"}
    assert reached(found, "tests/test_cases.py::test") == {"Order", "Order.save"}
    assert "tests/test_far.py::test -> tests/conftest.py::thing" in edges({}, "references")


def test_what_tests_pass_teaches_nothing_about_the_source(edges):
    test = "from main import run\nclass Fake:\n def save(self): ...\nrun(Fake())"
    assert reached(edges({"main.py": "def run(x): x.save()", "tests/test_it.py": test})) == set()


def test_another_package_of_a_monorepo_teaches_nothing(edges):
    files = {
        "a/one/__init__.py": "def run(x): x.save()",
        "b/use.py": SHOP + "from one import run\nrun(Order())",
    }
    assert reached(edges(files), "a/one/__init__.py::run") == {"Order.save"}
    assert reached(edges({"a/pyproject.toml": ""}), "a/one/__init__.py::run") == set()


def test_circles_end(edges):
    found = edges(
        {
            "a.py": "from b import *\nfrom b import x\nclass A(B): ...\ndef f(): return g()\ndef run(): x(), f().z()",
            "b.py": "from a import *\nfrom a import x\nclass B(A): ...\ndef g(): return [f()]",
        }
    )
    assert reached(found, "a.py::run") == {"f"}


def test_a_generic_function_calls_what_is_registered_with_it(edges):
    code = """
from functools import singledispatch, singledispatchmethod
import atexit

@singledispatch
def show(value): ...
@show.register(int)
def number(value): ...
@show.register
def _(value: str): ...
@atexit.register
def last(): ...

class Page:
    @singledispatchmethod
    def add(self, part): ...
    @add.register
    def text(self, part: str): ...
    @staticmethod
    @show.register(list)
    def several(value): ...
"""
    found = edges({"main.py": code})
    assert reached(found, "main.py::show") == {"number", "_", "Page.several"}
    assert reached(found, "main.py::Page.add") == {"Page.text"}
