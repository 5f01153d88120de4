import pytest

from tenure import Tenure

SHOP = {
    "pyproject.toml": """
        [project]
        name = "shop"
        dependencies = ["httpx", "left-pad"]
        [project.scripts]
        shop = "shop.cli:main"
        """,
    "README.md": "A shop.\n",
    "shop/__init__.py": "from shop.orders import place\n",
    "shop/money.py": '''
        """Sums of money."""

        def cents(amount, rounding=None):
            """Turn an amount into cents."""
            return int(amount * 100)

        def unused():
            return 0
        ''',
    "shop/stores.py": """
        class Store:
            def save(self, order):
                raise NotImplementedError

            def close(self):
                pass

        class Disk(Store):
            def save(self, order):
                return order

        class Cloud(Store):
            def save(self, order):
                return super().save(order)

        def default() -> Store:
            return Disk()
        """,
    "shop/orders.py": """
        from shop.money import cents
        from shop.stores import default

        def total(prices):
            return cents(sum(prices))

        def place(prices):
            return default().save(total(prices))
        """,
    "shop/cli.py": """
        import httpx
        from shop import place

        def main():
            place([1])

        def replay(anything):
            anything.save(1)
        """,
    "tests/test_money.py": "from shop.money import cents\ndef test_cents():\n    assert cents(1) == 100\n",
    "tests/test_orders.py": "from shop.orders import place\ndef test_place():\n    assert place([1])\n",
    "tests/test_stores.py": "from shop.stores import Store\ndef test_close():\n    Store().close()\n",
}


@pytest.fixture
def ask(repo):
    """Write files, and give the project's API."""
    return lambda files: Tenure(repo.write(files).root)


@pytest.fixture
def shop(ask, repo):
    project = ask(SHOP)
    repo.commit()
    return project


@pytest.fixture
def edit(repo):
    def edit(path, old, new):
        text = (repo.root / path).read_text(encoding="utf-8")
        assert old in text
        repo.write({path: text.replace(old, new).encode()})

    return edit
