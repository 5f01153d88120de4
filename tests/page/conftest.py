import json
import os
import shutil
from contextlib import ExitStack

import pytest
from serving import Served

from tenure import Tenure
from tenure.repo.project import find_project

VARIABLE = "TENURE_TEST_CHROMIUM"
NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]
PATIENCE_MS = 30_000

SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\n',
    "shop/money/prices.py": """
        def old_total(items):
            return sum(items)

        def total(items):
            "The price of a basket, in cents."
            return sum(items)
    """,
    "shop/money/tax.py": "def rate():\n    return 20\n",
    "shop/orders/basket.py": """
        from shop.money.prices import old_total, total

        def place(items):
            return total(items)

        def quote(items):
            return old_total(items)
    """,
    "shop/orders/refunds.py": "def refund():\n    return None\n",
    "shop/web/views.py": "from shop.orders.basket import place\n\ndef checkout():\n    return place([1])\n",
    "shop/web/forms.py": "def clean():\n    return None\n",
    "tests/test_basket.py": "from shop.orders.basket import place\n\ndef test_place():\n    assert place([1])\n",
}


# Not for the whole session: while Playwright runs, its event loop keeps other tests from starting one.
@pytest.fixture(scope="module")
def browser():
    # Whoever names a browser, as CI does, wants these tests run.
    give_up = pytest.fail if VARIABLE in os.environ else pytest.skip
    names = [os.environ[VARIABLE]] if VARIABLE in os.environ else NAMES
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        give_up(f"The page was not tested: {names[0]} was not found. Install Chromium, or name it in {VARIABLE}.")
    try:
        from playwright.sync_api import Error, expect, sync_playwright
    except ImportError:
        give_up("The page was not tested: playwright is not installed.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        try:
            launched = playwright.chromium.launch(executable_path=program, args=QUIET + NO_GPU)
        except Error as error:
            give_up(f"The page was not tested: {program} does not start. {error}")
        yield launched


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect


class Visitor:
    """One browser profile. Its test fails if it asks anything of another origin, or logs an error."""

    def __init__(self, browser, origin, **options):
        self.origins = [origin]
        self.faults = []
        self.refusals = set()
        """Statuses that the test provokes. The browser logs each failed request by itself."""
        self.context = browser.new_context(**options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.on("request", self._requested)
        self.context.on("console", self._logged)
        self.context.on("weberror", lambda error: self.faults.append(str(error.error)))
        self.context.on("dialog", lambda dialog: (self.faults.append(f"dialog {dialog.message}"), dialog.dismiss()))

    def _requested(self, request):
        if not request.url.startswith(tuple(f"{origin}/" for origin in self.origins)):
            self.faults.append(f"request to {request.url}")

    def _logged(self, message):
        is_provoked = any(str(refusal) in message.text for refusal in self.refusals)
        if message.type in ("error", "warning") and not is_provoked:
            self.faults.append(message.text)


def change_view(page, act, *arguments):
    """A key or an address returns before the page has reacted, and the old view may hold the same links and words."""
    old = page.locator("main > *").element_handle()
    act(*arguments)
    old.wait_for_element_state("hidden")
    page.get_by_role("heading", level=1).wait_for()


@pytest.fixture
def visit(browser):
    """Opens a server's page, signed in unless `token` is None. `page.visitor` is its `Visitor`.

    `page.go(address)` and `page.switch(key)` lead to another view, and return once that is drawn.
    """
    visitors = []

    def visit(served, token="operator", **options):
        visitors.append(visitor := Visitor(browser, served.url, **options))
        page = visitor.context.new_page()
        page.visitor = visitor
        page.go = lambda address: change_view(page, page.goto, f"{served.url}/#/{address}")
        page.switch = lambda key: change_view(page, page.keyboard.press, key)
        token = served.operator if token == "operator" else token
        page.goto(f"{served.url}/#token={token}" if token else served.url)
        page.get_by_role("heading", name="Timeline" if token else "Sign in").wait_for()
        return page

    yield visit
    faults = [fault for visitor in visitors for fault in visitor.faults]
    for visitor in visitors:
        visitor.context.close()
    assert faults == []


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda **how: stack.enter_context(Served(**how))


@pytest.fixture
def team(serve, tmp_path):
    """A server with a database, and so no working tree."""
    return serve(database=f"sqlite:///{tmp_path / 'server.db'}")


@pytest.fixture
def shop(repo):
    repo.write(SHOP).commit()
    return Tenure(repo.root)


@pytest.fixture
def local(serve, shop):
    return serve(project=find_project(shop.root))


@pytest.fixture
def plant(shop, tmp_path):
    """Imports facts as their events, which is how two writers can have missed each other."""

    def plant(*facts):
        common = {"format": 1, "type": "remember", "kind": "decision", "recorded_at": "2024-01-01T00:00:00.000000Z"}
        (tmp_path / "events").write_text("".join(f"{json.dumps(common | fact)}\n" for fact in facts), encoding="utf-8")
        shop.import_(str(tmp_path / "events"))

    return plant
