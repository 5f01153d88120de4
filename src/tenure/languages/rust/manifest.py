"""Read Cargo.toml."""

from collections.abc import Iterator
from typing import Any

from tenure.languages.rust import MANIFEST
from tenure.languages.rust.crates import SECTIONS, dependency_tables
from tenure.model.manifest import Command, Dependency, EntryPoint, Folder, Manifest, dig


def read_manifest(folder: Folder) -> Manifest:
    cargo = _cargo(folder)
    workspace = next(filter(None, (dig(_cargo(above), dict, "workspace") for above in folder.upwards())), {})

    def stated(key: str) -> str:
        is_inherited = "package" not in dig(cargo, dict) or dig(cargo, bool, "package", key, "workspace")
        return dig(workspace if is_inherited else cargo, str, "package", key)

    name, version = dig(cargo, str, "package", "name"), stated("rust-version")
    programs = {dig(each, str, "name"): dig(each, str, "path") for each in dig(cargo, list, "bin")}
    if folder.has("src/main.rs") and "src/main.rs" not in programs.values():
        programs[name] = "src/main.rs"
    everywhere = " --workspace" if "workspace" in dig(cargo, dict) else ""
    return Manifest(
        path=folder.locate(MANIFEST),
        language="rust",
        name=name,
        description=" ".join(stated("description").split()),
        requires=f"Rust >={version}" if version else "",
        dependencies=tuple(_dependencies(cargo, workspace, folder.locate(MANIFEST))),
        entry_points=tuple(EntryPoint(name, path or f"src/bin/{name}.rs") for name, path in programs.items() if name),
        commands=(
            Command("test", f"cargo test{everywhere}"),
            Command("lint", f"cargo clippy{everywhere}"),
            Command("typecheck", f"cargo check{everywhere}"),
            Command("build", f"cargo build{everywhere}"),
        ),
    )


def _cargo(folder: Folder) -> Any:
    import tomllib

    return folder.parse(MANIFEST, tomllib.loads)


def _dependencies(cargo: Any, workspace: Any, path: str) -> Iterator[Dependency]:
    seen = set()
    for section in SECTIONS:
        for key, written in (each for table in dependency_tables(cargo, section) for each in table.items()):
            wanted = dig(workspace, dict, "dependencies").get(key) if dig(written, bool, "workspace") else written
            name = dig(wanted, str, "package") or key
            if name not in seen:
                seen.add(name)
                version = dig(wanted, str) or dig(wanted, str, "version")
                yield Dependency(name, version, section != SECTIONS[0], path, dig(written, bool, "optional"))
