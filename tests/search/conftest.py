import pytest

from tenure import Tenure

SHOP = {
    "shop/delivery.py": '''
        import time

        def resend_with_backoff(callback, payload):
            """Post an event to a subscriber's HTTP callback again, until it is acknowledged."""
            for attempt in range(5):
                if callback.post(payload).ok:
                    return True
                time.sleep(2**attempt)
            return False
    ''',
    "shop/accounts.py": """
        import hashlib

        class Accounts:
            def check_password(self, user, password):
                salted = user.salt + password.encode()
                return hashlib.scrypt(salted) == user.password_hash

            def getUserProfile(self, user):
                return {"name": user.name, "avatar": user.avatar}
    """,
    "shop/pictures.py": """
        def make_thumbnail(image, width):
            height = image.height * width // image.width
            return image.resize((width, height))
    """,
    "web/cart.ts": """
        /** Adds up the prices, with sales tax. */
        export function basketTotal(items: Item[], taxRate: number) {
          return items.reduce((sum, item) => sum + item.price, 0) * (1 + taxRate)
        }
    """,
}


@pytest.fixture
def model(model_folder, monkeypatch):
    monkeypatch.setenv("TENURE_MODEL", str(model_folder))
    return model_folder


@pytest.fixture
def tenure(repo):
    return Tenure(repo.root)


@pytest.fixture
def shop(repo):
    return repo.write(SHOP)


@pytest.fixture
def found(tenure):
    """The symbol of each hit, or its path."""
    return lambda query, **options: [hit.symbol or hit.path for hit in tenure.search(query, **options).hits]


@pytest.fixture
def stored(repo, home):
    """Every byte of Tenure's own files."""

    def stored():
        folders = (repo.root / ".git/tenure", *repo.root.glob(".git/worktrees/*/tenure"), home / "tenure")
        return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}

    return stored
