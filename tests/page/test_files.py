"""What needs no browser."""

import re
from hashlib import sha256
from importlib.resources import files


def test_the_files_need_no_token_and_are_fetched_once(team):
    page = team.get("/", None)
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    script = team.get("/assets/main.js", None)
    assert script.headers["content-type"].startswith("text/javascript")
    assert team.get("/assets/main.js", None, headers={"If-None-Match": script.headers["etag"]}).status_code == 304
    for path in ("/assets/%2e%2e/routes.py", "/assets/", "/routes.py"):
        assert team.get(path, team.operator).status_code == 404


def test_the_layout_library_is_as_its_makers_published_it():
    folder = files("tenure.server.page") / "assets" / "vendor" / "dagre"
    [recorded] = re.findall(r"\b[0-9a-f]{64}\b", (folder / "README.md").read_text(encoding="utf-8"))
    assert sha256((folder / "dagre.esm.js").read_bytes()).hexdigest() == recorded
