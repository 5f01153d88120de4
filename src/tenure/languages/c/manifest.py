"""Read what CMakeLists.txt and meson.build say outright. Makefiles are read as task runners."""

import re

from tenure.model.manifest import Command, Dependency, EntryPoint, Folder, Manifest

_CMAKE, _MESON = "CMakeLists.txt", "meson.build"
_COMMENT = re.compile(r"""("(?>\\.|[^"\\\n])*+"|'[^'\n]*+')|#\[\[[\s\S]*?(?:\]\]|\Z)|#.*""")
_CALL = re.compile(r"\b(\w++)\s*+\(([^()]{0,2000}+)")
_WORD = re.compile(r""""([^"]*)"|'([^']*)'|([^\s,:\[\]]+)""")
_PLAIN = re.compile(r"[\w.+-]+")
_SOURCE = (".c", ".cc", ".cpp", ".cxx")
_FINDS = ("find_package", "fetchcontent_declare", "dependency")
_TESTS = ("enable_testing", "add_test", "gtest_discover_tests", "catch_discover_tests", "test")


def read_manifest(folder: Folder) -> Manifest:
    name = _CMAKE if folder.has(_CMAKE) else _MESON
    path, text = folder.locate(name), _COMMENT.sub(r"\1", folder.text(name))
    calls = [
        (called.lower(), ["".join(word) for word in _WORD.findall(given)]) for called, given in _CALL.findall(text)
    ]
    project = next((given for called, given in calls if called == "project" and given), None)
    if project is None:  # a folder of a project further up
        return Manifest(path)
    named = [(called, given) for called, given in calls if given and _PLAIN.fullmatch(given[0])]
    dependencies = {given[0].lower(): _dependency(called, given, path) for called, given in named if called in _FINDS}
    has_tests = any(called in _TESTS or given[:1] in (["CTest"], ["test"], ["tests"]) for called, given in calls)
    if name == _CMAKE:
        build, test = "cmake -B build && cmake --build build", "ctest --test-dir build"
    else:
        build, test = "meson setup build && meson compile -C build", "meson test -C build"
    return Manifest(
        path=path,
        language="c-cpp",
        name=project[0] if _PLAIN.fullmatch(project[0]) else "",
        description=_after("DESCRIPTION", project),
        dependencies=tuple(dependencies.values()),
        entry_points=tuple(
            EntryPoint(given[0], source)
            for called, given in named
            if called in ("add_executable", "executable") and "test" not in given[0].lower()
            for source in [each for each in given if each.endswith(_SOURCE) and folder.has(each)][:1]
        ),
        commands=(*[Command("test", test)][:has_tests], Command("build", build)),
    )


def _dependency(called: str, given: list[str], path: str) -> Dependency:
    version = _after("version", given) or next((each for each in given[1:2] if each[:1].isdigit()), "")
    is_optional = "REQUIRED" not in given if called == "find_package" else _after("required", given) == "false"
    is_for_tests = given[0].lower() in ("gtest", "googletest", "gmock", "catch2", "doctest", "benchmark", "cmocka")
    return Dependency(given[0].lower(), version, is_for_tests, path, is_optional)


def _after(keyword: str, given: list[str]) -> str:
    return given[given.index(keyword) + 1] if keyword in given[:-1] else ""
