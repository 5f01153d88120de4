"""The scenarios that every language passes. conformance/NAME.toml holds one small project, and what is true of it:

[files]              path = text
[calls.SCENARIO]     symbol = every symbol that it calls, so a wrong edge fails as surely as a missing one
[edges]              kind = "source -> target"; all those of `inherits` and `overrides`, and some of `imports`
[tests]              `run`: the files that a runner runs; `support`: other test files; `covering`: symbol = its tests
[removal]            once `file` is deleted, `breaks` are among the broken callers
[deprecation]        `about` and `replacement` are learned; with `files` added, `check` reports `found`
[manifest]           `path`, `name`, `dependencies` and the `test` command
[lacks]              scenario = why the language has no such thing
"""

import os
import random
import re
import runpy
import tomllib
from pathlib import Path

import pytest

from tenure import Tenure
from tenure.graph import open_graph
from tenure.graph.manifests import project_manifests
from tenure.languages import LANGUAGES, language_of, reader_of
from tenure.repo.project import find_project

HERE = Path(__file__).parent
CALLS = ("cross_file", "import_alias", "shadowing", "inheritance", "unresolved")
CALLS_BY_TYPE = ("field", "result", "element")
TOKEN = re.compile(r"\w+|\s+|.")
EDITS = 12


class Project:
    def __init__(self, name, language, repo):
        self.language, self.repo = language, repo
        self.data = tomllib.loads((HERE / "conformance" / f"{name}.toml").read_text(encoding="utf-8"))
        self.files = self.data["files"]
        self.sources = [path for path in self.files if language_of(path) is language]
        self.tenure = Tenure(repo.write(self.files).root, warn=pytest.fail)

    def scenario(self, name):
        if reason := self.data.get("lacks", {}).get(name):
            pytest.skip(reason)
        return self.data[name]

    def graph(self, **options):
        return open_graph(find_project(self.repo.root), **options)

    def edges(self, kind):
        with self.graph() as graph:
            return {(edge.source, edge.target) for edge, _, _ in graph.all_edges() if edge.kind == kind}

    def snapshot(self, **options):
        with self.graph(**options) as graph:
            kinds = ("guess", "missing", "package")
            loose = [graph.loose_in(kind, file.path) for file in graph.files() for kind in kinds]
            return graph.files(), graph.symbols(), list(graph.all_edges(guesses=True)), loose


PROJECTS = {each.name: each for each in LANGUAGES if not each.is_schema}
PROJECTS |= {dialect: language_of(f"a.{dialect}") for dialect in ("vue", "svelte")}


@pytest.fixture(params=PROJECTS)
def project(request, repo):
    return Project(request.param, PROJECTS[request.param], repo)


def test_the_table_of_languages_is_up_to_date():
    script = runpy.run_path(str(HERE.parents[1] / "scripts" / "language_table.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "Run `make reference`."
    assert all(language.support.blind_spots for language in LANGUAGES)


def test_calls_reach_what_they_name_and_nothing_else(project):
    scenarios, found = project.data["calls"], project.edges("calls")
    required = CALLS + CALLS_BY_TYPE * (project.language.support.level == "typed")
    assert set(required) <= {*filter(scenarios.get, scenarios), *project.data.get("lacks", ())}
    with project.graph() as graph:
        assert graph.unread() == []
        assert [caller for callers in scenarios.values() for caller in callers if not graph.symbol(caller)] == []
    for scenario, callers in scenarios.items():
        reached = {caller: {target for source, target in found if source == caller} for caller in callers}
        assert reached == {caller: set(targets) for caller, targets in callers.items()}, scenario
    assert not any(scenarios["unresolved"].values())


def test_imports_inheritance_and_overrides_are_edges(project):
    expected = project.data["edges"]
    assert {"imports", "inherits", "overrides"} <= {*filter(expected.get, expected), *project.data.get("lacks", ())}
    for kind, edges in expected.items():
        found = {" -> ".join(edge) for edge in project.edges(kind)}
        assert (found & set(edges) if kind == "imports" else found) == set(edges)


def test_tests_are_told_from_source_and_chosen_for_a_change(project):
    tests = project.scenario("tests")
    assert set(filter(project.language.holds_tests, project.sources)) == set(tests["run"])
    assert set(filter(project.language.is_test, project.sources)) == {*tests["run"], *tests.get("support", ())}
    assert tests["covering"]
    for symbol, files in tests["covering"].items():
        assert sorted(project.tenure.impact([symbol]).tests) == sorted(files), symbol


def test_a_removal_names_the_callers_that_it_breaks(project):
    removal = project.scenario("removal")
    project.repo.commit()
    project.repo.write({removal["file"]: None})
    assert removal["breaks"]
    assert set(removal["breaks"]) <= {each.id for each in project.tenure.impact(diff="HEAD").broken}


def test_a_deprecation_is_learned_and_a_new_use_is_caught(project):
    assert bool(project.language.read_markers) == ("deprecation" in project.data)
    expected = project.scenario("deprecation")
    project.repo.commit()
    project.tenure.learn()
    facts = [fact for fact in project.tenure.export_facts() if fact["kind"] == "deprecation"]
    assert [(*fact["about"], fact["replacement"]) for fact in facts] == [(expected["about"], expected["replacement"])]
    assert not project.tenure.check().findings
    project.repo.write(expected["files"])
    findings = project.tenure.check().findings
    assert {f"{each.path}:{each.line}" for each in findings if each.rule == "deprecated"} == {expected["found"]}


def test_the_manifest_gives_dependencies_and_the_test_command(project):
    assert bool(project.language.read_manifest) == ("manifest" in project.data)
    expected = project.scenario("manifest")
    [manifest] = [each for each in project_manifests(find_project(project.repo.root)) if each.path == expected["path"]]
    assert (manifest.name, manifest.problems) == (expected["name"], ())
    assert sorted(each.name for each in manifest.dependencies) == sorted(expected["dependencies"])
    assert expected["test"] in [command.line for command in manifest.commands if command.purpose == "test"]


def damaged(chance, text):
    """The text cut short, with its start gone, with its lines shuffled, and with tokens dropped or doubled."""
    yield from (text[: chance.randrange(len(text))] for _ in range(6))
    yield text[chance.randrange(len(text)) :]
    yield "\n".join(chance.sample(lines := text.split("\n"), len(lines)))
    for _ in range(6):
        yield "".join(token * chance.choices((1, 0, 2), (30, 2, 1))[0] for token in TOKEN.findall(text))


def test_broken_files_are_read_in_part_and_harm_no_others(project):
    chance, before = random.Random(0), project.snapshot()
    broken = {
        f"broken/{number}/{path}": text.encode()
        for path in project.files
        if reader_of(path) and project.files[path]
        for number, text in enumerate(damaged(chance, project.files[path]))
    }
    longest = max(project.sources, key=lambda path: len(project.files[path]))
    for number, (opening, closing) in enumerate(("()", "{}", "[]")):
        broken[f"deep/{number}/{longest}"] = f"{project.files[longest]}\n{opening * 3000}{closing * 3000}".encode()
    project.repo.write(broken)
    with project.graph() as graph:
        read = {file.path: file for file in graph.files()}
        assert [path for path in broken if path not in read and language_of(path)] == []
        assert any(read[path].problem and len(graph.symbols_in(path)) > 1 for path in broken if path in read)
    for path, content in broken.items() if project.language.read_markers else ():
        if language_of(path) is project.language:
            list(project.language.read_markers(content, reader_of(path)[1]).signs())
    project.repo.write(dict.fromkeys(broken))
    assert project.snapshot() == before


def edit(chance, project):
    """Delete, restore, move or copy a file, exchange two of the project's words in it, or move a line."""
    path, other = chance.choice(list(project.files)), chance.choice(project.sources)
    file = project.repo.root / path
    if not file.exists():
        return {path: project.files[path]}
    text, action = file.read_text(encoding="utf-8"), chance.random()
    if action < 0.15:
        return {path: None}
    if action < 0.35 and path in project.sources:
        beside = Path(other).with_name(f"More{file.name}").as_posix()
        return {beside: text.encode()} | ({path: None} if action < 0.25 else {})
    words = sorted(set(re.findall(r"\w{3,}", str(project.data["calls"]))))
    if action < 0.75 and (present := [word for word in words if word in text]):
        return {path: text.replace(chance.choice(present), chance.choice(words), chance.choice((1, 9))).encode()}
    lines = text.split("\n")
    lines[chance.randrange(len(lines))] = chance.choice(["", *project.files[other].split("\n")])
    return {path: "\n".join(lines).encode()}


@pytest.mark.parametrize("seed", range(int(os.environ.get("TENURE_TEST_SEEDS", "1"))))
def test_an_update_equals_a_rebuild_after_random_edits(project, seed):
    chance, seen = random.Random(seed), [project.snapshot()]
    for step in range(EDITS):
        for _ in range(2):
            project.repo.write(edit(chance, project))
            seen.append(project.snapshot())
        assert seen[-1] == project.snapshot(rebuild=True), f"after {2 * step + 2} edits"
    assert len({tuple(edges) for _, _, edges, _ in seen}) > 2
