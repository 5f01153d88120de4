"""Nothing in a tree crashes the indexer or leaves a wrong graph, and what it skips it says."""

import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import tenure
from tenure.graph import open_graph
from tenure.graph.jobs import summarise
from tenure.model.errors import StorageError
from tenure.operations.index import IndexRequest, index
from tenure.operations.workspace import Workspace
from tenure.repo.project import find_project

CODE = "def größe(): ...\n\ndef run():\n    größe()\n"
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and any bytes in a name")


def report(root):
    return index.run(Workspace(find_project(root)), IndexRequest())


def calls(root, progress=lambda *step: None):
    with open_graph(find_project(root), progress) as graph:
        return [(edge.source, edge.target, edge.line) for edge, _, _ in graph.all_edges() if edge.kind == "calls"]


def chain(count):
    files = {f"m{n}.py": f"from m{n + 1} import f as g\ndef f(): g()" for n in range(count)}
    return files, count - 1


@pytest.mark.parametrize(
    "saved",
    [
        CODE.encode(),
        CODE.encode("utf-8-sig"),
        CODE.replace("\n", "\r\n").encode(),
        CODE.replace("\n", "\r").encode(),
        ("# coding: cp1252\n" + CODE.replace("\n\n", "\n")).encode("cp1252"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(repo, saved):
    repo.write({"dös sier/é.py": saved})
    assert calls(repo.root) == [("dös sier/é.py::run", "dös sier/é.py::größe", 4)]


def test_a_broken_file_keeps_what_parses(repo):
    repo.write({"a.py": "def good(): ...\ndef bad(:\n    pass\ndef run(): good()\n"})
    assert calls(repo.root) == [("a.py::run", "a.py::good", 4)]
    assert report(repo.root).partial == [("a.py", "syntax error at line 2")]


@pytest.mark.parametrize(
    "deep",
    [
        "x = " + "(" * 5000 + "1" + ")" * 5000,
        "x = " + "[\n" * 5000 + "a" + "]\n" * 5000,
        "x = (a" + ".b()\n" * 5000 + ")",
        "x: " + "list[\n" * 5000 + "int" + "]\n" * 5000,
        "x = (" + "lambda:\n" * 5000 + "1)",
        "x = (A" + ".model_validate(1)\n" * 5000 + ")",
    ],
    ids=["brackets", "lists", "chain", "annotation", "lambdas", "doubling"],
)
def test_deep_nesting_is_cut_and_the_rest_is_kept(repo, deep):
    repo.write({"a.py": CODE + deep})
    assert ("a.py::run", "a.py::größe", 4) in calls(repo.root)
    assert "nested more than 200 deep" in report(repo.root).partial[0].reason


def test_long_chains_and_doubling_types_end(repo):
    steps = "    x = x.next() if x else (x, x)\n" * 3000
    repo.write({"a.py": f"class A:\n  def next(self): return self\ndef run():\n    x = A()\n{steps}"})
    assert ("a.py::run", "a.py::A.next", 5) in calls(repo.root)


def test_each_skipped_file_has_its_reason(repo, make_repo):
    repo.write(
        {
            ".gitignore": "secret/\n",
            ".gitattributes": "api_pb2.py linguist-generated\nvendor/ours.py -linguist-vendored",
            "api_pb2.py": CODE,
            "secret/a.py": CODE,
            "vendor/theirs.py": CODE,
            "vendor/ours.py": CODE,
            "node_modules/x/index.js": "f()",
            "dist/out.js": "f()",
            "bundle.js": b"function a(){b()};" * 300_000,
            "small.min.js": b"function a(){b()};" * 3_000,
            "wide.py": CODE.encode("utf-16"),
            "odd.py": "# coding: nonsense\n",
        }
    )
    make_repo("project/nested").write({"a.py": CODE})
    module = make_repo("project/module").write({"a.py": CODE})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{module.commit()},module")
    result = report(repo.root)
    assert result.files == 1
    assert dict(result.skipped) == {
        "api_pb2.py": "generated, says .gitattributes",
        "bundle.js": "larger than 2 MB",
        "dist/out.js": "build output",
        "module/": "a submodule",
        "nested/": "another git repository",
        "node_modules/": "ignored",
        "odd.py": "cannot be decoded: unknown encoding: nonsense",
        "secret/": "ignored",
        "small.min.js": "minified",
        "vendor/theirs.py": "vendored",
        "wide.py": "binary, or saved as UTF-16",
    }
    repo.write({"odd.py": CODE})
    assert "odd.py" not in dict(report(repo.root).skipped)


@needs_posix
def test_links_and_special_files_are_never_followed(repo, tmp_path, monkeypatch):
    monkeypatch.setattr("tenure.repo.files.SETTLED_NS", 0)
    repo.write({"moved/a.py": CODE, "pipe.py": "", "line\nbreak.py": CODE}).commit()
    assert report(repo.root).files == 2
    (repo.root / "moved").rename(tmp_path / "outside")
    (repo.root / "moved").symlink_to(tmp_path / "outside")
    (repo.root / "out.py").symlink_to(tmp_path / "outside/a.py")
    (repo.root / "loop.py").symlink_to("loop.py")
    (repo.root / "here").symlink_to(".")
    (repo.root / "pipe.py").unlink()
    os.mkfifo(repo.root / "pipe.py")
    result = report(repo.root)
    assert result.files == 0
    assert dict(result.skipped) == {
        **dict.fromkeys(["moved/", "moved/a.py", "out.py", "loop.py", "here/"], "a symbolic link"),
        "pipe.py": "not a regular file",
        "line\\nbreak.py": "its name is not printable UTF-8",
    }


def test_a_folder_outside_git_honours_its_gitignore(tmp_path):
    for name, content in {"a.py": CODE, "b.py": CODE, ".gitignore": "b.py"}.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    assert calls(tmp_path) == [("a.py::run", "a.py::größe", 4)]


def test_worktrees_and_shallow_clones_have_graphs_of_their_own(repo, tmp_path):
    repo.write({"a.py": CODE}).commit()
    repo.git("worktree", "add", "--quiet", str(tmp_path / "tree"))
    repo.git("clone", "--quiet", "--depth=1", repo.root.as_uri(), str(tmp_path / "shallow"))
    repo.write({"a.py": ""})
    assert calls(repo.root) == []
    assert calls(tmp_path / "tree") == calls(tmp_path / "shallow") == [("a.py::run", "a.py::größe", 4)]


def test_a_file_that_vanishes_mid_run_is_left_out(repo):
    repo.write({"a.py": CODE, "b.py": CODE})
    assert len(calls(repo.root, lambda *step: (repo.root / "b.py").unlink(missing_ok=True))) == 1
    assert report(repo.root).skipped == []


def test_a_repository_cannot_run_anything(repo, tmp_path, monkeypatch):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    files, _ = chain(40)
    repo.write(files | {"pickle.py": trap, "tenure/__init__.py": trap, "trap.py": trap})
    repo.git("config", "core.fsmonitor", f'"{sys.executable}" trap.py')
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("TENURE_JOBS", "2")
    assert report(repo.root).files == 43
    assert not (tmp_path / "ran").exists()


def test_a_worker_that_prints_as_it_starts_gives_an_error_and_no_endless_wait(repo, tmp_path_factory, monkeypatch):
    site = tmp_path_factory.mktemp("site")
    (site / "sitecustomize.py").write_text("print('* welcome', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    monkeypatch.setenv("TENURE_JOBS", "2")
    with pytest.raises(StorageError, match="An indexing process"):
        report(repo.write(chain(40)[0]).root)


@pytest.mark.parametrize("stage", ["Reading files", "Linking"])
def test_a_kill_mid_write_is_made_good(repo, stage):
    files, expected = chain(60)
    calls(repo.write(dict.fromkeys(files, "def f(): ...")).root)
    repo.write(files)
    script = (
        "import os, sys; from tenure.graph import open_graph; from tenure.repo.project import find_project\n"
        "def die(stage, done, total): stage == sys.argv[2] and done > 30 and os._exit(9)\n"
        "open_graph(find_project(sys.argv[1]), die).__enter__()"
    )
    assert subprocess.run([sys.executable, "-c", script, repo.root, stage], check=False).returncode == 9
    assert len(calls(repo.root)) == expected


def test_indexers_that_start_together_agree(repo):
    files, expected = chain(150)
    command = [sys.executable, "-m", "tenure", "-C", repo.write(files).root, "export", "graph"]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    outputs = {process.communicate()[0] for process in running}
    assert [process.returncode for process in running] == [0, 0, 0]
    assert [output.count(b'"calls"') for output in outputs] == [expected]


def overwrite(path):
    path.write_bytes(b"junk" * 5000)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:20_000])


def zero_the_edges(path):
    with closing(sqlite3.connect(path)) as connection:
        [(page,)] = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'edges'")
    with path.open("r+b") as file:
        file.seek((page - 1) * 8192)
        file.write(bytes(8192))


def from_another_version(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript("UPDATE meta SET value = 'other'; DELETE FROM edges")


@pytest.mark.parametrize("damage", [overwrite, cut_short, zero_the_edges, from_another_version, Path.unlink])
def test_a_damaged_index_rebuilds_itself(repo, damage):
    before = calls(repo.write({"a.py": CODE}).root)
    damage(repo.root / ".git/tenure/index.db")
    overwrite(repo.root / ".git/tenure/index.lock")
    assert calls(repo.root) == before != []


def test_mangled_source_is_summarised_and_linked(repo):
    chance, files = random.Random(7), {}
    sources = sorted(Path(tenure.__file__).parent.glob("languages/python/**/*.py"))
    for number in range(int(os.environ.get("TENURE_TEST_SEEDS", "6")) * 10):
        content = bytearray(chance.choice(sources).read_bytes()[:6000])
        for _ in range(12):
            at = chance.randrange(len(content) + 1)
            content[at : at + chance.randrange(20)] = chance.choice(
                [b"", b"(", b"]", b":", b"\n", b'"', b"@", b"*", b"."]
            )
        assert summarise("python", ".py", b"#\n\n" + bytes(content)).symbols
        files[f"m{number}.py"] = b"#\n\n" + bytes(content)
    assert report(repo.write(files).root).files == len(files)


def test_a_whole_language_that_is_called_vendored_is_still_read(repo):
    stated = "\ufeff*.js linguist-vendored\r\nlib/** linguist-vendored\r\n"
    repo.write({".gitattributes": stated, "app.js": "f()", "lib/theirs.js": "f()"})
    with open_graph(find_project(repo.root)) as graph:
        assert [file.path for file in graph.files()] == ["app.js"]
