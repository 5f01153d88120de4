"""Read package.json, and tell which package manager runs its scripts."""

import re
from collections.abc import Iterator
from typing import Any

from tenure.model.manifest import Command, Dependency, EntryPoint, Folder, Manifest, Purpose, dig

_LOCK_FILES = {
    "pnpm": ("pnpm-lock.yaml", "pnpm-workspace.yaml"),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
}
_RUNS_A_BINARY = {"pnpm": "pnpm exec", "yarn": "yarn", "bun": "bunx", "npm": "npx"}
# The first name that exists is taken. Those that only look come before those that may rewrite files or keep watching.
_SCRIPTS: dict[Purpose, tuple[str, ...]] = {
    "test": ("test:run", "test", "test:unit", "tests"),
    "lint": ("lint:check", "check:lint", "lint"),
    "typecheck": ("typecheck", "type-check", "check-types", "check:types", "test:types", "types", "tsc"),
    "build": ("build", "compile"),
}
_SECTIONS = {"dependencies": False, "peerDependencies": False, "optionalDependencies": False, "devDependencies": True}


def read_manifest(folder: Folder) -> Manifest:
    package = _package(folder)
    path = folder.locate("package.json")
    name = dig(package, str, "name")
    dependencies: dict[str, Dependency] = {}
    for section, dev in _SECTIONS.items():
        for wanted, version in dig(package, dict, section).items():
            # An address may hold a password.
            range_ = "" if "://" in dig(version, str) else dig(version, str)
            dependencies.setdefault(wanted, Dependency(wanted, range_, dev, path, section == "optionalDependencies"))
    programs = dig(package, dict, "bin") or {name.rpartition("/")[2]: dig(package, str, "bin")}
    node = dig(package, str, "engines", "node").replace(" ", "")
    return Manifest(
        path=path,
        language="typescript",
        name=name,
        description=dig(package, str, "description"),
        requires=f"Node {node}" if node else "",
        dependencies=tuple(dependencies.values()),
        entry_points=tuple(EntryPoint(name, target) for name, target in programs.items() if dig(target, str)),
        commands=tuple(_commands(folder, package)),
    )


def _package(folder: Folder) -> Any:
    import json

    return folder.parse("package.json", json.loads)


def _commands(folder: Folder, package: Any) -> Iterator[Command]:
    manager = _package_manager(folder)
    scripts = {name: dig(script, str) for name, script in dig(package, dict, "scripts").items()}
    for purpose, names in _SCRIPTS.items():
        name = next((name for name in names if scripts.get(name) and "no test specified" not in scripts[name]), "")
        if name:
            # `bun test` is Bun's own test runner, not the script.
            is_short = name == "test" and manager != "bun"
            yield Command(purpose, f"{manager} test" if is_short else f"{manager} run {name}", scripts[name])
        elif purpose == "typecheck" and _plain_tsc_checks(folder, package):
            yield Command(purpose, f"{_RUNS_A_BINARY[manager]} tsc --noEmit")


def _plain_tsc_checks(folder: Folder, package: Any) -> bool:
    """At the top of a workspace, or with project references, it would check the wrong files or none."""
    if dig(package, dict).get("workspaces") or folder.has("pnpm-workspace.yaml") or not folder.has("tsconfig.json"):
        return False
    installed = dig(package, dict, "devDependencies") | dig(package, dict, "dependencies")
    return "typescript" in installed and '"references"' not in folder.text("tsconfig.json")


def _package_manager(folder: Folder) -> str:
    for above in folder.upwards():
        stated = re.match(r"\w*", dig(_package(above), str, "packageManager"))
        if stated and stated[0] in _LOCK_FILES:
            return stated[0]
        for manager, files in _LOCK_FILES.items():
            if above.has(*files):
                return manager
    return "npm"
