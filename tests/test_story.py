"""The whole product, as a team meets it: an old JWT helper is still in use, beside a newer way to authenticate.

Every step is a process of its own, or a real client of one.
"""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters
from serving import Served

from tenure.repo.project import find_project

EXAMPLE = Path(__file__).parents[1] / "examples" / "shop.py"
OLD, NEW = "shop/tokens.py::decode_jwt", "shop/auth.py::require_user"


def run(folder, *command, status=0, stdin=None):
    done = subprocess.run(command, cwd=folder, input=stdin, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def tenure(folder, *arguments, status=0):
    return json.loads(run(folder, sys.executable, "-m", "tenure", *arguments, "--json", status=status))


def hook(folder, event, **fields):
    payload = json.dumps({"session_id": "one", "cwd": str(folder), **fields})
    answer = run(folder, sys.executable, "-c", "from tenure.hooks import main; main()", "claude", event, stdin=payload)
    return json.loads(answer).get("hookSpecificOutput", {}).get("additionalContext", "")


def agent(folder, mode, tool, **arguments):
    async def call():
        environment = os.environ | {"CLAUDE_PROJECT_DIR": str(folder)}
        server = StdioServerParameters(command=sys.executable, args=["-m", "tenure", "mcp"], env=environment)
        async with Client(server, mode=mode) as client:
            result = await client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.content[0].text

    return asyncio.run(call())


def test_a_team_leaves_its_jwt_helper(tmp_path):
    origin, first, second = (tmp_path / name for name in ("origin", "first", "second"))
    run(tmp_path, sys.executable, EXAMPLE, origin)
    for clone in (first, second):
        run(tmp_path, "git", "clone", origin, clone)

    # A fresh clone knows the new way, an example of it, and since when the old has been left.
    brief = tenure(first, "brief", "--task", "add an endpoint for gift cards")["text"]
    follow, avoid = (brief.partition(heading)[2].splitlines()[1] for heading in ("## Follow", "## Avoid"))
    assert "`require_user`" in follow and "see shop/api/coupons.py:9" in follow
    assert "require_user" in (first / "shop/api/coupons.py").read_text().splitlines()[8]
    assert f"about {OLD}; use {NEW}" in avoid and "since 2025-10-06" in avoid

    # An agent copies the old way all the same. Its hook objects, and so does `check`.
    tenure(first, "init", "--yes", "--client", "claude", "--no-embed")
    hook(first, "session-start", source="startup")
    gifts = first / "shop/api/gifts.py"
    gifts.write_text((first / "shop/api/carts.py").read_text().replace("carts", "gifts"))
    objection = hook(first, "after-tool", tool_name="Write", tool_input={"file_path": str(gifts)}, tool_response={})
    assert "shop/api/gifts.py:10" in objection and "require_user" in objection
    findings = tenure(first, "check")["findings"]
    assert [(each["path"], each["line"], each["level"]) for each in findings] == [("shop/api/gifts.py", 10, "warning")]
    gifts.unlink()

    # One client records the decision. Another reads it, and so does a script.
    run(first, "git", "switch", "--create", "decide")
    why = "A leaked token cannot be revoked"
    agent(first, "auto", "remember", text="No new JWT checks", about=["decode_jwt"], replacement=NEW, why=why)
    assert why in agent(first, "legacy", "recall", query="why not decode_jwt?")
    with Served(project=find_project(first)) as served:
        reply = served.post("/v1/bases/local/recall", served.token("local", "read"), {"about": OLD})
    assert (why, NEW) in [(fact["why"], fact["replacement"]) for fact in reply.json()["facts"]]

    # A second clone has it once the branch is merged, and there a new use fails the build.
    run(first, "git", "add", ".tenure")
    run(first, "git", "commit", "--message", "Record a decision")
    run(first, "git", "push", "origin", "decide")
    run(second, "git", "pull")
    assert why not in [fact["why"] for fact in tenure(second, "recall", "--about", OLD)["facts"]]
    run(origin, "git", "merge", "--no-ff", "--no-edit", "decide")
    run(second, "git", "pull")
    assert why in [fact["why"] for fact in tenure(second, "recall", "--about", OLD)["facts"]]
    (second / "shop/api/gifts.py").write_text((second / "shop/api/carts.py").read_text().replace("carts", "gifts"))
    assert [each["level"] for each in tenure(second, "check", status=1)["findings"]] == ["error"]

    # The quarter before the change has its own answer.
    for when, value in ((["--as-of", "2025-09-30"], "decode_jwt"), ([], "require_user")):
        assert [fact["value"] for fact in tenure(second, "recall", "--topic", "auth", *when)["facts"]] == [value]
