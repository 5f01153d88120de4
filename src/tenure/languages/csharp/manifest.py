"""Read project files and solutions. No MSBuild condition or import is evaluated."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from tenure.languages.csharp import PROJECT_SUFFIX, SHARED_PROPERTIES
from tenure.languages.csharp.msbuild import elements, metadata
from tenure.model.manifest import Command, Dependency, EntryPoint, Folder, Manifest, Purpose

_VERSIONS = "Directory.Packages.props"
_PROPERTY = re.compile(r"\$\((\w+)\)")
_VERBS: dict[Purpose, str] = {"test": "test", "lint": "format", "build": "build"}
_TEST_PACKAGES = ("Microsoft.NET.Test.Sdk", "xunit", "xunit.v3", "NUnit", "MSTest", "MSTest.TestFramework", "TUnit")


def read_manifest(folder: Folder) -> Manifest:
    projects = [name for name in folder.marks if name.endswith(PROJECT_SUFFIX)]
    solutions = sorted((name for name in folder.marks if name not in (*projects, _VERSIONS)), key=len)
    main = [*projects, *solutions, _VERSIONS][0]
    own = [(folder.locate(name), _xml(folder, name)) for name in projects]
    central = _nearest(folder, _VERSIONS)
    documents = [_nearest(folder, SHARED_PROPERTIES), central, *(document for _, document in own)]
    properties = {
        each.tag.rpartition("}")[2]: (each.text or "").strip()
        for document in documents
        for group in elements(document, "PropertyGroup")
        for each in group
    }

    def expanded(text: str) -> str:
        return _PROPERTY.sub(lambda found: properties.get(found[1], found[0])[:200], text[:1000])

    versions = {
        each.get("Include", "").lower(): each.get("Version", "") for each in elements(central, "PackageVersion")
    }
    wanted = [(path, each) for path, document in own for each in elements(document, "PackageReference")]
    if not projects and _VERSIONS in folder.marks:
        wanted = [(folder.locate(_VERSIONS), each) for each in elements(central, "GlobalPackageReference")]
    is_test = any(each.get("Include") in _TEST_PACKAGES for _, each in wanted)
    dependencies = {
        name: Dependency(
            name,
            expanded(metadata(each, "VersionOverride") or metadata(each, "Version") or versions.get(name.lower(), "")),
            is_test or metadata(each, "PrivateAssets").lower() == "all",
            path,
        )
        for path, each in wanted
        if (name := each.get("Include", "").strip())
    }
    name = expanded(properties.get("PackageId") or properties.get("AssemblyName") or "") if projects else ""
    name = name if name and "$(" not in name else main.rpartition(".")[0] if main != _VERSIONS else ""
    frameworks = expanded(properties.get("TargetFrameworks") or properties.get("TargetFramework", ""))
    tool = properties.get("ToolCommandName")
    return Manifest(
        path=folder.locate(main),
        language="csharp",
        name=name,
        description=expanded(properties.get("Description", "")),
        requires=", ".join(each for each in frameworks.split(";") if each and "$(" not in each),
        dependencies=tuple(dependencies.values()),
        entry_points=(EntryPoint(tool, main),) if tool and projects else (),
        commands=tuple(_commands(folder, solutions, projects, is_test)),
    )


def _xml(folder: Folder, name: str) -> Element | None:
    return folder.parse(name, fromstring)


def _nearest(folder: Folder, name: str) -> Element | None:
    return next((_xml(above, name) for above in folder.upwards() if above.has(name)), None)


def _commands(folder: Folder, solutions: list[str], projects: list[str], is_test: bool) -> Iterator[Command]:
    targets = solutions + projects
    # `dotnet` refuses to choose between several.
    named = "" if len(targets) < 2 else f' "{targets[0]}"' if " " in targets[0] else f" {targets[0]}"
    has_tests = is_test or any(
        re.search(r"(?i)(test|spec)[^\"\n]{0,200}proj\"", folder.text(each)) for each in solutions[:1]
    )
    for purpose, verb in _VERBS.items() if targets and re.fullmatch(r'[\w ".-]*', named) else ():
        if {"test": has_tests, "lint": bool(solutions) and folder.has(".editorconfig")}.get(purpose, True):
            yield Command(purpose, f"dotnet {verb}{named}{' --verify-no-changes' * (purpose == 'lint')}")
