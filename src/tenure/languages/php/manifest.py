"""Read composer.json."""

import json
from typing import Any

from tenure.model.manifest import (
    Command,
    Dependency,
    EntryPoint,
    Folder,
    Manifest,
    Purpose,
    dig,
    strings,
)

# For each purpose: the names of Composer scripts, and then the tools with their commands, the likeliest first.
_WAYS: dict[Purpose, tuple[tuple[str, ...], dict[str, str]]] = {
    "test": (("test", "tests"), {"pestphp/pest": "pest", "phpunit/phpunit": "phpunit"}),
    "lint": (
        ("lint", "cs"),
        {
            "laravel/pint": "pint --test",
            "friendsofphp/php-cs-fixer": "php-cs-fixer check",
            "squizlabs/php_codesniffer": "phpcs",
        },
    ),
    "typecheck": (
        ("analyse", "analyze", "phpstan", "psalm"),
        {"phpstan/phpstan": "phpstan analyse", "larastan/larastan": "phpstan analyse", "vimeo/psalm": "psalm"},
    ),
}


def read_manifest(folder: Folder) -> Manifest:
    path, data = folder.locate("composer.json"), folder.parse("composer.json", json.loads)
    dependencies = tuple(
        Dependency(name.lower(), version if isinstance(version, str) else "", key == "require-dev", path)
        for key in ("require", "require-dev")
        for name, version in dig(data, dict, key).items()
        if "/" in name  # the others are PHP and its extensions
    )
    version = dig(data, str, "require", "php")
    return Manifest(
        path=path,
        language="php",
        name=dig(data, str, "name"),
        description=dig(data, str, "description"),
        requires=version and f"PHP {version}",
        dependencies=dependencies,
        entry_points=tuple(
            EntryPoint(each.rpartition("/")[2], folder.locate(each)) for each in strings(dig(data, list, "bin"))
        ),
        commands=_commands(dig(data, dict, "scripts"), {each.name for each in dependencies}),
    )


def _commands(scripts: dict[str, Any], installed: set[str]) -> tuple[Command, ...]:
    commands = []
    for purpose, (names, tools) in _WAYS.items():
        if name := next((name for name in names if name in scripts), None):
            steps = scripts[name] if isinstance(scripts[name], list) else [scripts[name]]
            commands.append(Command(purpose, f"composer {name}", " && ".join(strings(steps))))
        elif tool := next((line for package, line in tools.items() if package in installed), None):
            commands.append(Command(purpose, f"vendor/bin/{tool}"))
    return tuple(commands)
