"""Read Package.swift as text. It is a program, and is never run."""

import re

from tenure.model.manifest import Command, Dependency, EntryPoint, Folder, Manifest

_NAME = "Package.swift"
_COMMENT = re.compile(r'("(?>\\.|[^"\\\n])*+"?)|//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)')
_PACKAGE = re.compile(r'\.package\s*\(\s*(?:name:\s*"[^"]*"\s*,\s*)?(url|id|path):\s*"([^"]*)"\s*,?([^)]{0,200})')


def read_manifest(folder: Folder) -> Manifest:
    text, path = folder.text(_NAME), folder.locate(_NAME)
    code = _COMMENT.sub(r"\1", text)
    name = re.search(r'\bPackage\s*\(\s*name:\s*"([^"]*)"', code)
    tools = re.match(r"\s*//\s*swift-tools-version:\s*([\d.]+)", text)
    dependencies = {
        wanted: Dependency(
            wanted, " ".join(version.split()) + ")" * version.count("("), wanted.endswith("-plugin"), path
        )
        for _, place, version in _PACKAGE.findall(code)
        if (wanted := place.rstrip("/").rpartition("/")[2].removesuffix(".git").strip("."))
    }
    programs = re.findall(r'\.executable(?:Target)?\s*\(\s*name:\s*"([^"]*)"', code)
    commands = [Command("test", "swift test")] * (".testTarget" in code) + [Command("build", "swift build")]
    if folder.has(".swiftlint.yml"):
        commands.append(Command("lint", "swiftlint"))
    elif folder.has(".swift-format"):
        commands.append(Command("lint", "swift format lint --recursive ."))
    return Manifest(
        path=path,
        language="swift",
        name=name[1] if name else "",
        requires=f"Swift {tools[1]}" if tools else "",
        dependencies=tuple(dependencies.values()),
        entry_points=tuple(EntryPoint(each, each) for each in dict.fromkeys(programs)),
        commands=tuple(commands),
    )
