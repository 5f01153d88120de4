"""Two commands, or a command and an editor, that change the same files."""

import pytest

from tenure.agents.clients import named
from tenure.agents.setup import plan_removal, plan_setup
from tenure.model.errors import ProjectError
from tenure.repo.project import find_project


def test_a_file_that_changed_after_it_was_read_is_not_written_over(repo):
    plan = plan_setup(find_project(repo.root), named(["claude"]))
    repo.write({".mcp.json": (theirs := '{"mcpServers": {"other": {"command": "other"}}}')})
    with pytest.raises(ProjectError, match=r"\.mcp\.json was changed"):
        plan.write()
    assert (repo.root / ".mcp.json").read_text() == theirs
    assert not (repo.root / ".claude").exists()


def test_two_set_ups_at_once_can_both_be_undone_exactly(repo):
    originals = {".mcp.json": '{"mcpServers": {}}', ".cursor/mcp.json": '{"mcpServers": {}}'}
    project = find_project(repo.write(originals).root)
    for plan in [plan_setup(project, named([name])) for name in ("claude", "cursor")]:
        plan.write()
    assert all("tenure" in (repo.root / path).read_text() for path in originals)
    plan_removal(project).undo()
    assert {path: (repo.root / path).read_text() for path in originals} == originals
