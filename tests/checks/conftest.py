import pytest

from tenure import Tenure

HELPERS = """
    def old_total(items, rounding=None):
        return sum(items)


    def total(items):
        return sum(items) + 0
"""
ORDERS = """
    from shop.helpers import old_total


    def price(order):
        tax = order.tax
        return old_total(order.items) + tax


    def weight(order):
        return len(order.items)
"""


class Checked:
    """A repository, and Tenure in it."""

    def __init__(self, repo):
        self.repo = repo
        self.warnings = []
        self.tenure = Tenure(repo.root, warn=self.warnings.append)
        self.remember = lambda text, **options: self.tenure.remember(text, **options).fact

    def share(self):
        """From now on, what is remembered gets a file."""
        self.repo.write({".tenure/config.toml": ""})
        return self

    def edit(self, path, old, new):
        file = self.repo.root / path
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))
        return self

    def findings(self, files=None, **options):
        self.repo.write(files or {})
        return self.tenure.check(**options).findings

    def found(self, files=None, **options):
        """Each finding as "path:line level rule"."""
        return [f"{each.path}:{each.line} {each.level} {each.rule}" for each in self.findings(files, **options)]


@pytest.fixture
def project(repo):
    return Checked(repo)


@pytest.fixture
def shop(repo):
    """`old_total` is deprecated, and has one use. All is committed."""
    repo.write({"shop/__init__.py": "", "shop/helpers.py": HELPERS, "shop/orders.py": ORDERS})
    shop = Checked(repo).share()
    shop.fact = shop.remember(
        "old_total is deprecated", about=["old_total"], replacement="total", why="It drops cents", evidence=["#12"]
    )
    repo.commit()
    return shop
