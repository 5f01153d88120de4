"""Make a small service with a history, to try Tenure on.

    python examples/shop.py FOLDER

Its handlers began by calling a JWT helper, and most still do. Since October 2025, new ones use a dependency instead.
No comment, marker or commit message says that the helper is on its way out.
"""

import os
import subprocess
import sys
from pathlib import Path

MANIFEST = """\
[project]
name = "shop"
description = "Orders, carts and invoices over HTTP"
dependencies = ["fastapi", "pyjwt"]
"""
OLD_HELPER = """\
import jwt

from shop.settings import SIGNING_KEY


def decode_jwt(request):
    return jwt.decode(request.headers["Authorization"], SIGNING_KEY, algorithms=["HS256"])
"""
NEW_HELPER = """\
from fastapi import HTTPException, Request


def require_user(request: Request):
    if not (user := request.session.get("user")):
        raise HTTPException(401)
    return user
"""
OLD_HANDLER = """\
from fastapi import APIRouter, Request

from shop.tokens import decode_jwt

router = APIRouter()


@router.get("/NAME")
def list_NAME(request: Request):
    user = decode_jwt(request)
    return {"user": user, "NAME": []}
"""
NEW_HANDLER = """\
from fastapi import APIRouter, Depends

from shop.auth import require_user

router = APIRouter()


@router.get("/NAME")
def list_NAME(user=Depends(require_user)):
    return {"user": user, "NAME": []}
"""


def handlers(template: str, *names: str) -> dict[str, str]:
    return {f"shop/api/{name}.py": template.replace("NAME", name) for name in names}


START = {
    "pyproject.toml": MANIFEST,
    "shop/settings.py": 'import os\n\nSIGNING_KEY = os.environ["SIGNING_KEY"]\n',
    "shop/tokens.py": OLD_HELPER,
    "tests/test_orders.py": 'def test_orders(client):\n    assert client.get("/orders").status_code == 401\n',
    **handlers(OLD_HANDLER, "orders", "carts", "invoices", "products", "reviews", "addresses"),
}
HISTORY = [
    ("2025-01-14", "Start the shop", START),
    ("2025-10-06", "Add refunds", {"shop/auth.py": NEW_HELPER, **handlers(NEW_HANDLER, "refunds")}),
    ("2025-10-21", "Tidy the orders endpoint", handlers(NEW_HANDLER, "orders")),
    ("2025-11-12", "Add coupons", handlers(NEW_HANDLER, "coupons")),
]


def make(folder: Path) -> None:
    folder.mkdir(parents=True)
    git = ["git", "-C", str(folder), "-c", "user.name=Example", "-c", "user.email=example@example.com"]
    subprocess.run([*git, "init", "--quiet", "--initial-branch=main"], check=True)
    for day, message, files in HISTORY:
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}T12:00:00Z")
        subprocess.run([*git, "add", "--all"], check=True)
        subprocess.run([*git, "commit", "--quiet", "--no-gpg-sign", "-m", message], check=True, env=os.environ | dates)


if __name__ == "__main__":
    if len(sys.argv) != 2 or os.path.exists(sys.argv[1]):
        sys.exit("Name a folder that does not exist yet: python examples/shop.py FOLDER")
    make(Path(sys.argv[1]))
