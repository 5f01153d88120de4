import pytest

from tenure import Tenure


@pytest.mark.parametrize("scope", [[], ["src/**"]])
def test_no_file_keeps_the_text(repo, scope):
    repo.write({"src/a.py": "x = 1\n", "AGENTS.md": "Ours.\n", ".cursor/rules/own.mdc": "Be brief.\n"})
    repo.write({".tenure/config.toml": "", ".tenure/memory/.gitkeep": ""}).commit()
    tenure = Tenure(repo.root, warn=lambda message: None)
    fact = tenure.remember("Never feed the wombat", kind="convention", scope=scope).fact
    tenure.remember("Always greet the okapi", kind="convention")
    assert tenure.sync().facts == 2
    assert tenure.search("wombat").hits == []

    warnings = tenure.forget(fact.id).warnings
    assert any("also taken out of" in warning for warning in warnings)
    assert [path for path in repo.root.rglob("*") if path.is_file() and b"wombat" in path.read_bytes()] == []
    agents = (repo.root / "AGENTS.md").read_text()
    assert agents.startswith("Ours.\n")
    assert "okapi" in agents
