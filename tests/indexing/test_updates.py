"""An updated graph is the graph that a rebuild gives, and an update does no more than it must."""

import os
import random
import shutil

import pytest

from tenure.graph import open_graph
from tenure.graph.link import edges, lookups
from tenure.graph.workers import Stretches
from tenure.model.graph import DELEGATES
from tenure.repo.project import find_project

NAMES = ["alpha", "beta", "Gamma", "Delta"]
PYTHON_FILES = ["pkg/__init__.py", "pkg/a.py", "pkg/b.py", "pkg/b/__init__.py", "src/pkg/a.py", "c.py"]
PYTHON_FILES += ["tests/conftest.py", "tests/test_it.py"]
PYTHON_LINES = [
    "from {module} import {a}",
    "from {module} import {a} as {b}",
    "from {module} import *",
    "import pkg.a as {a}",
    "{a} = {b}",
    "{a} = {b}()",
    "{a}({b}).{m}()",
    "def {a}(x=None): return {b}(x)",
    "def {a}(y, x=None): x.{m}(y)",
    "{a}({b}(), {c}())",
    "{a}(y={b}()).{m}()",
    "def {a}(x, **rest): return x",
    "def {a}(x): x.{m}({b}())",
    "def {a}(x: {b}) -> '{c}': return x.{m}().{n}",
    "def {a}():\n for x in [{b}, {c}]: x({a}()).{m}()",
    "class {a}:\n def {m}(self, x): return x.{n}(self)",
    "class {a}({b}):\n def __init__(self, x): self.kept = x\n def {m}(self): return self.kept.{n}(self.{n}())",
    "class {a}(Protocol):\n def {m}(self, x): ...",
    "@fixture\ndef {a}({b}): return {c}()",
    "def test({a}): {a}.{m}()",
    "{a} = APIRouter(prefix='/{m}')\n{b}.include_router({a})",
    "@{a}.get('/{n}')\ndef {b}(session): session.add({c}())",
    "class {a}({b}):\n __tablename__ = '{m}'",
]
SCRIPT_FILES = ["web/a.ts", "web/a.js", "web/b/index.ts", "web/b.tsx", "web/c.ts"]
SCRIPT_LINES = [
    "import {{ {a} }} from '{file}'",
    "import * as {a} from '{file}'",
    "export * from '{file}'",
    "export {{ {a} as {b} }} from '{file}'",
    "const {a} = require('{file}')",
    "module.exports = {{ {a} }}",
    "export const {a} = new {b}()",
    "export function {a}(x) {{ return {b}(x.{m}()) }}",
    "export class {a} extends {b} {{ {m}(x: {c}) {{ return x.{n}(this) }} }}",
    "{a}({b}).{m}()",
]
WEB_LINES = {
    "c.py": ["@app.get('/api/{m}')\ndef {a}(): ...", "@app.post('/{m}/{{id}}')\ndef {a}(): ...", "app = FastAPI()"],
    "openapi.yaml": ["  /{m}: {{get: {{}}}}", "  /{m}/{{key}}: {{post: {{}}}}", "servers: [{{url: /api}}]\npaths:"],
    "web/a.ts": [
        "export const {a} = '/api'",
        "export const {a} = axios.create({{ baseURL: {b} }})",
        "export const {a} = (path) => fetch(`/api${{path}}`)",
        "axios.defaults.baseURL = '/api'",
    ],
    "web/c.ts": [
        "function {m}() {{ fetch({a} + '/{n}') }}",
        "function {m}() {{ {a}.get('/{n}'); {b}('/{m}') }}",
        "axios.post(`/{m}/${{id}}`)",
        "fetch('/api/{m}')",
    ],
}
WEB_HEADS = {
    "c.py": "from fastapi import FastAPI\napp = FastAPI()",
    "openapi.yaml": "openapi: 3.0.0\npaths:",
    "web/a.ts": "import axios from 'axios'",
    "web/c.ts": f"import axios from 'axios'\nimport {{ {', '.join(NAMES)} }} from './a'",
}
REWORDINGS = [("(x", "(y, x"), ("(y, x", "(x"), ("(self, x", "(self, y, x"), ("save", "load")]
REWORDINGS += [("**rest", "y"), ("(x, ", "(*x, "), ("(x)", "(x: Gamma)"), ("x=None", "**x")]
TSCONFIGS = ['{"compilerOptions": {"paths": {"@/*": ["./%s/*"]}}}' % folder for folder in ("web", "web/b")]  # noqa: UP031


def snapshot(root, **options):
    with open_graph(find_project(root), **options) as graph:
        kinds = ("guess", "missing", "package", DELEGATES)
        loose = [graph.loose_in(kind, file.path) for file in graph.files() for kind in kinds]
        return graph.files(), graph.symbols(), list(graph.all_edges(guesses=True)), loose


def relinked(repo, files):
    with open_graph(find_project(repo.write(files).root)) as graph:
        return set(graph.work.linked)


def line(chance, path):
    a, b, c = (chance.choice(NAMES) for _ in range(3))
    m, n = (chance.choice(["save", "load"]) for _ in range(2))
    module = chance.choice(["pkg", "pkg.a", "pkg.b", "c", ".a", "."])
    file = chance.choice(["./a", "./a.js", "./b", "../a", "./c", "@/a", "@/index"])
    template = chance.choice(PYTHON_LINES if path.endswith(".py") else SCRIPT_LINES)
    return template.format(a=a, b=b, c=c, m=m, n=n, module=module, file=file)


def edit(chance, repo, paths):
    path, other = chance.sample(paths, 2)
    file = repo.root / path
    statements = file.read_text().split("\n\n") if file.exists() else []
    action = chance.random()
    if action < 0.08 and statements:
        repo.write({path: None})
    elif action < 0.16 and statements:
        repo.write({other: file.read_bytes(), path: None})
    elif action < 0.2:
        repo.write({"tsconfig.json": chance.choice(TSCONFIGS)})
    elif action < 0.35 and statements:
        old, new = chance.choice(REWORDINGS)
        repo.write({path: file.read_text().replace(old, new, 1).encode()})
    elif action < 0.42:
        repo.commit()
        repo.git("checkout", "--quiet", "-B", "side", chance.choice(repo.git("rev-list", "--all").split()[-4:]))
    else:
        at = chance.randint(0, len(statements))
        statements[at : at + chance.randint(0, 1)] = [line(chance, path) for _ in range(chance.randint(0, 2))]
        repo.write({path: "\n\n".join(statements).encode()})


@pytest.mark.parametrize("seed", range(int(os.environ.get("TENURE_TEST_SEEDS", "6"))))
def test_random_edits_give_the_graph_of_a_rebuild(repo, tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    if seed % 2:
        monkeypatch.setattr(lookups, "MAX_POSTING", 2)  # so that names cross the limit
    paths = SCRIPT_FILES if seed % 3 == 2 else PYTHON_FILES
    repo.write({path: "\n\n".join(line(chance, path) for _ in range(7)).encode() for path in paths}).commit()
    seen = set()
    for step in range(25):
        updated = snapshot(repo.root)
        copy = shutil.copytree(
            repo.root, tmp_path / str(step), ignore=shutil.ignore_patterns("tenure", "objects", "hooks")
        )
        (copy / ".git/objects").mkdir()
        assert updated == snapshot(copy), f"after {step} edits"
        seen.update(updated[2])
        edit(chance, repo, paths)
    assert len(seen) > 20


@pytest.mark.parametrize("seed", range(int(os.environ.get("TENURE_TEST_SEEDS", "2"))))
def test_random_edits_of_clients_and_routes_give_the_graph_of_a_rebuild(repo, seed):
    chance, seen = random.Random(seed), set()

    def rewritten(path):
        words = dict(zip("abmn", [*chance.sample(NAMES, 2), *chance.choices(["save", "load"], k=2)], strict=True))
        lines = [chance.choice(WEB_LINES[path]).format(**words) for _ in range(chance.randint(1, 5))]
        return "\n".join([WEB_HEADS[path], *lines]).encode()

    repo.write({path: rewritten(path) for path in WEB_LINES})
    for step in range(12):
        for path in chance.choices(list(WEB_LINES), k=3):
            file, action = repo.root / path, chance.random()
            kept = file.read_bytes() + b"\n" if file.exists() else b""  # linked again, with the same marks
            repo.write({path: None if action < 0.1 and kept else kept if action < 0.35 else rewritten(path)})
            updated = snapshot(repo.root)
        assert updated == snapshot(repo.root, rebuild=True), f"after {step + 1} rounds"
        seen.update((edge.kind, edge.source, edge.target) for edge, _, _ in updated[2] if "route:" in edge.target)
    assert {kind for kind, _, _ in seen} == {"calls", "references"}


def test_the_graph_is_the_same_on_any_number_of_cores(repo, monkeypatch):
    chance = random.Random(1)
    paths = [*PYTHON_FILES, *SCRIPT_FILES, *(f"pkg/more{number}.py" for number in range(190))]
    repo.write({path: "\n".join(line(chance, path) for _ in range(8)).encode() for path in paths})
    graphs = []
    for jobs in ("1", "3"):
        monkeypatch.setenv("TENURE_JOBS", jobs)
        graphs.append(snapshot(repo.root, rebuild=True))
    monkeypatch.setenv("TENURE_JOBS", "1")
    monkeypatch.setattr(edges, "_MAX_REMEMBERED", 50)  # as in a huge project, where the linker starts afresh often
    monkeypatch.setattr(edges.gc, "collect", lambda *_: 0)  # which would go through all of pytest's objects
    assert graphs[0] == graphs[1] == snapshot(repo.root, rebuild=True)
    assert len(graphs[0][2]) > 1000


def test_an_alias_of_two_classes_with_one_name_always_leads_to_the_same(repo):
    disk = "class Disk {\n static func open() { }\n}"
    files = {f"Sources/App/{name}.swift": disk for name in "ABCDE"}
    repo.write(files | {"Sources/App/Use.swift": "typealias Drive = Disk\nfunc use() { Drive.open() }"})
    graphs = [snapshot(repo.root, rebuild=True) for _ in range(6)]
    assert all(graph == graphs[0] for graph in graphs)


@pytest.mark.parametrize("count", [0, 1, 2, 7, 500])
def test_each_file_is_dealt_to_one_worker_whatever_their_speeds(count):
    chance, stretches = random.Random(count), Stretches(range(count), 3)
    working, dealt = [0, 0, 0, 0, 1, 1, 2], []
    while working:
        run = stretches.take(taker := chance.choice(working))
        dealt += run
        working = working if run else [each for each in working if each != taker]
        assert run or len(dealt) == count  # none stops while there is work
    assert sorted(dealt) == list(range(count))


LIBRARY = "class A:\n def go(self): ...\nclass B:\n def go(self): ...\ndef make():\n return A()\ndef other(): ...\n"
USERS = {
    "calls.py": "from lib import make\nmake()",
    "infers.py": "from lib import make\nmake().go()",
    "apart.py": "from lib import other\nother()",
    "early.py": "from lib import later",
}


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (LIBRARY, set()),
        ("# moved down\n\n" + LIBRARY, {"lib.py"}),
        (LIBRARY.replace(" return", " other()\n return"), {"lib.py"}),
        (LIBRARY.replace("make()", "make(size=1)"), {"lib.py"}),
        (LIBRARY.replace("class A:", "class A:\n def more(self): ..."), {"lib.py"}),
        (LIBRARY.replace("return A", "return B"), {"lib.py", "infers.py"}),
        (LIBRARY + "def later(): ...", {"lib.py", "early.py"}),
    ],
)
def test_an_edit_relinks_only_what_it_can_change(repo, new, expected):
    assert len(relinked(repo, USERS | {"lib.py": LIBRARY})) == 5
    assert relinked(repo, {"lib.py": new}) == expected


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ("first, second=None, *, extra=None", set()),
        ("first, other=None, second=None", {"placed.py"}),
        ("first, renamed=None", {"placed.py", "named.py"}),
    ],
)
def test_a_changed_parameter_relinks_only_the_callers_that_pass_it(repo, parameters, expected):
    library = "class A:\n def go(self): ...\ndef pick({}):\n return first"
    calls = {"one.py": "A()", "placed.py": "A(), A()", "named.py": "A(), second=A()"}
    users = {path: f"from lib import A, pick\npick({arguments}).go()" for path, arguments in calls.items()}
    relinked(repo, users | {"lib.py": library.format("first, second=None")})
    assert relinked(repo, {"lib.py": library.format(parameters)}) == {"lib.py", *expected}


LONG = """from lib import A, make, other
def first():
    make().go(); other()
def second(unknown):
    unknown.go()
    absent()
class Wrapper:
    def go(self, inner: A):
        inner.go()
"""
JAVA = "class Main {\n void first() { }\n void second() { new Tool().run(); }\n void third() { new Tool(); } }"


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("long.py", "def first", "\n\ndef first", set()),
        ("long.py", "    absent()", "    other()\n    absent()", {"second"}),
        ("long.py", "; other()", "\n    other()", {"first"}),
        ("long.py", "    def go", "    def more(self): make()\n    def go", {"Wrapper.more"}),
        ("long.py", "def first", "def absent(): ...\ndef first", {"", "first", "second", "Wrapper.go"}),
        ("long.py", "Wrapper:", "Wrapper(A):", {"", "first", "second", "Wrapper", "Wrapper.go"}),
        ("Main.java", " void first", "\n void first", set()),
        ("Main.java", "new Tool().run(); ", "", set()),
        ("Main.java", "first() { ", "first() { new Tool(); ", {"Main.first"}),
    ],
)
def test_an_edit_links_only_the_symbols_that_it_can_change(repo, monkeypatch, path, old, new, expected):
    files = {"lib.py": LIBRARY, "long.py": LONG, "Main.java": JAVA, "Tool.java": "class Tool { void run() { } }"}
    relinked(repo, files)
    owners, link = set(), edges.Linker.link

    def watched(linker, path, uses, *rest):
        owners.update(owner for _, owner, _, _ in uses)
        return link(linker, path, uses, *rest)

    monkeypatch.setattr(edges.Linker, "link", watched)
    updated = snapshot(repo.write({path: files[path].replace(old, new)}).root)
    assert owners == expected
    assert updated == snapshot(repo.root, rebuild=True)


def test_known_content_is_not_parsed_again(repo):
    snapshot(repo.write({"a.py": LIBRARY}).root)
    snapshot(repo.write({"a.py": "x = 1"}).root)
    with open_graph(find_project(repo.write({"a.py": None, "b.py": LIBRARY}).root)) as graph:
        assert graph.work.extracted == 0
        assert graph.symbol("b.py::make").line == 5


def test_an_edit_that_keeps_size_and_time_is_seen(repo, monkeypatch):
    monkeypatch.setattr("tenure.repo.files.SETTLED_NS", 0)
    snapshot(repo.write({"a.py": "def aa(): ..."}).root)
    before = (repo.root / "a.py").stat()
    repo.write({"a.py": "def bb(): ..."})
    os.utime(repo.root / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [symbol.name for symbol in snapshot(repo.root)[1]] == ["bb"]
