"""Read go.mod and go.work."""

import posixpath
import re

from tenure.languages.go.modules import Directive, directives, likely_name
from tenure.model.manifest import Command, Dependency, EntryPoint, Folder, Manifest

_GOLANGCI = tuple(f".golangci.{suffix}" for suffix in ("yml", "yaml", "toml", "json"))
_PROGRAM = re.compile(r"cmd/([^/]+)/main\.go")


def read_manifest(folder: Folder) -> Manifest:
    if not folder.has("go.mod"):
        used = [each.words[0] for each in _directives(folder, "go.work") if each.verb == "use"]
        # At the top of a workspace, `./...` names no module.
        patterns = " ".join(f"./{posixpath.normpath(each)}/..." for each in used if re.fullmatch(r"[\w./-]+", each))
        return Manifest(folder.locate("go.work"), "go", commands=_commands(folder, patterns) if patterns else ())
    path, listed = folder.locate("go.mod"), _directives(folder, "go.mod")
    single = {each.verb: each.words[0] for each in listed}
    required = [each.words for each in listed if each.verb == "require" and not each.comment.startswith("indirect")]
    start = f"{folder.path}/" if folder.path else ""
    programs = filter(
        None, (_PROGRAM.fullmatch(file, len(start)) for file in folder.project_files if file.startswith(start))
    )
    points = [EntryPoint(found[1], found.string) for found in programs]
    if folder.has("main.go") and "module" in single:
        points.append(EntryPoint(likely_name(single["module"]), folder.locate("main.go")))
    return Manifest(
        path=path,
        language="go",
        name=single.get("module", ""),
        requires=f"Go >={single['go']}" if "go" in single else "",
        dependencies=tuple(Dependency(name, "".join(rest[:1]), False, path) for name, *rest in required),
        entry_points=tuple(sorted(points)),
        commands=_commands(folder, "./..."),
    )


def _directives(folder: Folder, name: str) -> list[Directive]:
    return list(directives(folder.text(name)))


def _commands(folder: Folder, packages: str) -> tuple[Command, ...]:
    has_linter = any(above.has(*_GOLANGCI) for above in folder.upwards())
    return (
        Command("test", f"go test {packages}"),
        Command("lint", f"{'golangci-lint run' if has_linter else 'go vet'} {packages}"),
        Command("build", f"go build {packages}"),
    )
