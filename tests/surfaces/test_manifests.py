import json
import textwrap

import pytest

from tenure.languages.manifests import read_manifests


def manifests(files):
    def read(path):
        content = files[path]
        text = json.dumps(content) if isinstance(content, dict) else content
        return text if isinstance(text, bytes) else textwrap.dedent(text).encode()

    return read_manifests(files, read)


def dependencies(files):
    return {each.name: (each.version, each.dev) for manifest in manifests(files) for each in manifest.dependencies}


PYPROJECT = """
    [project]
    name = "shop"
    description = "Sells things."
    requires-python = ">= 3.11"
    dependencies = ["Flask_Login[x] >= 1, <2 ; os_name == 'nt'", "private @ https://user:secret@example.com/p.zip"]
    optional-dependencies = { docker = ["docker"], docs = ["sphinx"] }
    scripts = { shop = "shop.cli:main" }
    [dependency-groups]
    dev = ["pytest", { include-group = "x" }, "flask-login"]
    prod = ["gunicorn"]
    server-tests = ["locust"]
"""


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_pyproject(saved):
    files = {"pyproject.toml": saved(PYPROJECT)}
    (manifest,) = manifests(files)
    assert (manifest.name, manifest.description, manifest.requires) == ("shop", "Sells things.", "Python >=3.11")
    assert manifest.entry_points == (("shop", "shop.cli:main"),)
    assert dependencies(files) == {
        "flask-login": (">=1,<2", False),
        "private": ("", False),
        "docker": ("", False),
        "sphinx": ("", True),
        "pytest": ("", True),
        "gunicorn": ("", False),
        "locust": ("", True),
    }


@pytest.mark.parametrize(
    "files",
    [
        {"setup.cfg": "[options]\ninstall_requires =\n  httpx>=1\n[options.extras_require]\ntest = pytest\n"},
        {"setup.py": "NEEDS = ['httpx>=1']\nsetup(version=f(), install_requires=NEEDS, tests_require=('pytest',))"},
        {"Pipfile": "[packages]\nhttpx = {version = '>=1'}\n[dev-packages]\npytest = '*'"},
        {
            "pyproject.toml": "[tool.poetry]\ndependencies = {python = '^3', httpx = '>=1'}\n"
            "group.dev.dependencies.pytest = '*'"
        },
        {
            "requirements.txt": "# A note\n-r more.txt\n./local\nhttps://example.com/x.zip\nHTTPX>=1 \\\n  --hash=a:b",
            "requirements/test.in": "pytest  # runs them",
            "requirements/test.txt": "pytest==9\npluggy==1",
        },
    ],
)
def test_each_way_to_declare_python_dependencies(files):
    assert dependencies(files) == {"httpx": (">=1", False), "pytest": ("", True)}


@pytest.mark.parametrize(
    ("files", "lines"),
    [
        (
            {
                "tox.ini": """
                [testenv]
                changedir = tests
                commands = {envpython} runtests.py {posargs}
                [testenv:style]
                changedir = {toxinidir}
                commands =
                    black .
                    flake8 {toxinidir}/src
                """
            },
            ["cd tests && python runtests.py", "flake8 src"],
        ),
        ({"tox.ini": "[testenv]\ncommands = pytest --basetemp {envtmpdir} {posargs:tests}"}, ["pytest tests"]),
        ({"pyproject.toml": "[tool.tox.env_run_base]\ncommands = [['pytest', {replace = 'posargs'}]]"}, ["pytest"]),
        (
            {"uv.lock": "", "api/pyproject.toml": "[tool.pytest]\n[tool.ruff]\n[tool.mypy]\nfiles = ['src']"},
            ["uv run pytest", "uv run ruff check .", "uv run mypy"],
        ),
        ({"setup.py": "", "tests/runtests.py": ""}, ["python tests/runtests.py"]),
        ({"manage.py": ""}, ["python manage.py test"]),
        ({"setup.py": "", "tests/test_a.py": "import unittest"}, ["python -m unittest discover -s tests"]),
        ({"setup.py": "", "tests/test_a.py": "def test_a(): ..."}, ["pytest"]),
        ({"setup.py": ""}, []),
        (
            {"package.json": {"scripts": {"test": "jest", "lint": "x --fix", "lint:check": "x"}}},
            ["npm test", "npm run lint:check"],
        ),
        ({"package.json": {"scripts": {"test": 'echo "Error: no test specified" && exit 1'}}}, []),
        ({"package.json": {"scripts": {"test": "vitest"}}, "bun.lock": ""}, ["bun run test"]),
        ({"package.json": {"packageManager": "yarn@4"}, "a/package.json": {"scripts": {"test": "x"}}}, ["yarn test"]),
        (
            {"package.json": {"devDependencies": {"typescript": "5"}}, "tsconfig.json": "{}", "pnpm-lock.yaml": ""},
            ["pnpm exec tsc --noEmit"],
        ),
        ({"Makefile": "lint := x\n.PHONY: build\ncheck test: deps\n\t@go test\n"}, ["make test"]),
        ({"justfile": "build := 'x'\ntest *args='a':\n  cargo test\n"}, ["just test"]),
        ({"scripts/lint.sh": ""}, ["bash scripts/lint.sh"]),
    ],
)
def test_commands(files, lines):
    assert [command.line for manifest in manifests(files) for command in manifest.commands] == lines


def test_fixtures_and_installed_packages_are_not_the_project():
    paths = ["package.json", "web/package.json", "node_modules/a/package.json", "tests/app/package.json"]
    assert [each.path for each in manifests({path: {} for path in paths})] == paths[:2]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("package.json", '{"name": }', "line 1"),
        ("package.json", "[" * 200_000, "nested too deeply"),
        ("package.json", b" " * 1_000_001, "larger than"),
        ("pyproject.toml", "[project", "]"),
        ("setup.cfg", "name = x", "line: 1"),
        ("setup.py", "print 'x'", "line 1"),
        ("requirements.txt", "httpx".encode("utf-16"), "not saved as UTF-8"),
    ],
    ids=range(7),
)
def test_a_broken_file_is_named_with_its_cause(name, content, cause):
    (manifest,) = manifests({name: content})
    (problem,) = manifest.problems
    assert problem.startswith(name) and cause in problem


def test_values_of_the_wrong_kind_are_passed_over():
    files = {
        "package.json": {"name": 1, "scripts": {"test": 1}, "dependencies": ["a"], "bin": {"a": 1}},
        "a/package.json": "[]",
        "pyproject.toml": "project = 1\ntool = {poetry = {group = {a = 1}}, hatch = {envs = {a = 1}}}",
    }
    assert [(each.name, each.dependencies, each.commands) for each in manifests(files)] == [("", (), ())] * 3


def test_a_requirement_that_is_commented_out_is_no_dependency():
    lines = "# -e git+https://example.com/a#egg=old\nnew==2  # was git+https://example.com/b#egg=fork\n"
    files = {"requirements.txt": lines + "-e git+https://example.com/c#egg=kept\n"}
    assert dependencies(files) == {"new": ("==2", False), "kept": ("", False)}
