"""Read pyproject.toml, setup.cfg, setup.py, Pipfile and requirements files."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from tenure.languages.python import REQUIREMENTS
from tenure.model.manifest import Dependency, EntryPoint, Folder, Manifest, dig, strings

_MAIN_FILES = ("pyproject.toml", "setup.cfg", "setup.py", "Pipfile")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_DEPLOYED = re.compile(r"(?<![a-z])(main|prod(uction)?|runtime|server)(?![a-z])")
_FOR_DEVELOPMENT = re.compile(r"(?<![a-z])(dev(el\w*)?|test\w*|lint\w*|docs?|typ(es|ing)|build|ci|style|mypy)(?![a-z])")


def read_manifest(folder: Folder) -> Manifest:
    import tomllib

    from tenure.languages.python.commands import commands_of, parse_ini

    pyproject = folder.parse("pyproject.toml", tomllib.loads) or {}
    setup_cfg = folder.parse("setup.cfg", parse_ini) or {}
    setup_py = folder.parse("setup.py", _setup_arguments) or {}
    pipfile = folder.parse("Pipfile", tomllib.loads) or {}
    poetry = dig(pyproject, dict, "tool", "poetry")
    tables = (pyproject.get("project"), poetry, setup_cfg.get("metadata"), setup_cfg.get("options"), setup_py)

    def first(*keys: str) -> str:
        return next((value for table in tables for key in keys if (value := dig(table, str, key))), "")

    dependencies = [
        *_from_pyproject(pyproject, folder.locate("pyproject.toml")),
        *_from_setup(dig(setup_cfg, dict, "options"), setup_cfg, folder.locate("setup.cfg")),
        *_from_setup(setup_py, {}, folder.locate("setup.py")),
        *_from_table(dig(pipfile, dict, "packages"), False, folder.locate("Pipfile")),
        *_from_table(dig(pipfile, dict, "dev-packages"), True, folder.locate("Pipfile")),
        *_from_requirements(folder),
    ]
    unique: dict[str, Dependency] = {}
    for dependency in sorted(dependencies, key=lambda dependency: (dependency.dev, dependency.optional)):
        unique.setdefault(dependency.name, dependency)
    python = first("requires-python", "python_requires") or dig(poetry, str, "dependencies", "python")
    main = next((name for name in _MAIN_FILES if folder.has(name)), folder.marks[0].partition("/")[0])
    return Manifest(
        path=folder.locate(main),
        language="python",
        name=first("name"),
        description=first("description"),
        requires=f"Python {python.replace(' ', '')}" if python else "",
        dependencies=tuple(unique.values()),
        entry_points=tuple(_entry_points(pyproject, setup_cfg, setup_py)),
        commands=commands_of(folder, pyproject, setup_cfg, unique.keys()),
    )


def _setup_arguments(text: str) -> dict[str, Any]:
    """The arguments of `setup(...)` that are literals, or names for literals. The file is never run."""
    import ast
    import warnings
    from contextlib import suppress

    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
    assignments = [node for node in tree.body if isinstance(node, ast.Assign)]
    names = {target.id: node.value for node in assignments for target in node.targets if isinstance(target, ast.Name)}
    found = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", "")) == "setup":
            for keyword in node.keywords:
                with suppress(ValueError, TypeError):
                    value = names.get(getattr(keyword.value, "id", ""), keyword.value)
                    found[keyword.arg or ""] = ast.literal_eval(value)
    return found


def _from_pyproject(pyproject: dict[str, Any], path: str) -> Iterator[Dependency]:
    tool = dig(pyproject, dict, "tool")
    yield from _from_lines(dig(pyproject, list, "project", "dependencies"), False, path)
    for extra, lines in dig(pyproject, dict, "project", "optional-dependencies").items():
        yield from _from_lines(lines, _is_for_development(extra), path, optional=True)
    for name, lines in dig(pyproject, dict, "dependency-groups").items():
        yield from _from_lines(lines, not _is_deployed(name), path)
    for lines in (
        *dig(tool, dict, "pdm", "dev-dependencies").values(),
        *(dig(environment, list, "dependencies") for environment in dig(tool, dict, "hatch", "envs").values()),
        dig(tool, list, "uv", "dev-dependencies"),
    ):
        yield from _from_lines(lines, True, path)
    yield from _from_table(dig(tool, dict, "poetry", "dependencies"), False, path)
    yield from _from_table(dig(tool, dict, "poetry", "dev-dependencies"), True, path)
    for name, group in dig(tool, dict, "poetry", "group").items():
        yield from _from_table(dig(group, dict, "dependencies"), not _is_deployed(name), path)


def _from_setup(options: dict[str, Any], sections: dict[str, Any], path: str) -> Iterator[Dependency]:
    yield from _from_lines(options.get("install_requires"), False, path)
    yield from _from_lines(options.get("tests_require"), True, path)
    for extra, lines in (dig(options, dict, "extras_require") | dig(sections, dict, "options.extras_require")).items():
        yield from _from_lines(lines, _is_for_development(str(extra)), path, optional=True)


def _from_requirements(folder: Folder) -> Iterator[Dependency]:
    for name in folder.marks:
        # A compiled file pins the dependencies of dependencies too.
        is_compiled = name.endswith(".txt") and folder.has(name.removesuffix(".txt") + ".in")
        if re.fullmatch(REQUIREMENTS, name) and not is_compiled:
            path = folder.locate(name)
            yield from _from_lines(folder.text(name), _is_for_development(path), path)


def _from_table(table: dict[str, Any], dev: bool, path: str) -> Iterator[Dependency]:
    for name, wanted in table.items():
        if name != "python":
            version = dig(wanted, str) or dig(wanted, str, "version")
            yield Dependency(_normalised(name), "" if version == "*" else version, dev, path)


def _from_lines(lines: Any, dev: bool, path: str, optional: bool = False) -> Iterator[Dependency]:
    for written in _lines(lines):
        line = _COMMENT.sub("", written)
        if egg := re.search(r"#egg=([\w.-]+)", line):
            yield Dependency(_normalised(egg[1]), "", dev, path, optional)
        elif named := re.match(r"([A-Za-z0-9][\w.-]*+)\s*+(?:\[[^\]]*+\])?\s*+(?=$|[<>=!~(;@#\\])([^;#\\]*)", line):
            version = "" if "@" in named[2] else named[2].partition("--")[0]
            yield Dependency(_normalised(named[1]), re.sub(r"[\s()]", "", version), dev, path, optional)


def _entry_points(
    pyproject: dict[str, Any], setup_cfg: dict[str, Any], setup_py: dict[str, Any]
) -> Iterable[EntryPoint]:
    scripts = dig(pyproject, dict, "tool", "poetry", "scripts") | dig(pyproject, dict, "project", "scripts")
    for table in (dig(setup_cfg, dict, "options.entry_points"), dig(setup_py, dict, "entry_points")):
        for line in _lines(table.get("console_scripts")):
            name, _, target = line.partition("=")
            scripts[name.strip()] = target.strip()
    return [EntryPoint(name, target) for name, target in scripts.items() if dig(target, str)]


def _lines(value: Any) -> list[str]:
    """setuptools takes a list, or one string of lines."""
    lines = strings(list(value)) if isinstance(value, list | tuple) else dig(value, str).splitlines()
    return [line.strip() for line in lines]


def _is_for_development(name: str) -> bool:
    return bool(_FOR_DEVELOPMENT.search(name.lower()))


def _is_deployed(group: str) -> bool:
    """A group is for development unless its name says otherwise."""
    return bool(_DEPLOYED.search(group.lower())) and not _is_for_development(group)


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
