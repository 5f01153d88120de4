"""Read a Gemfile and a gemspec. They are programs, which are read as text and never run."""

import re
from collections.abc import Iterator

from tenure.model.manifest import Command, Dependency, EntryPoint, Folder, Manifest

_GEM = re.compile(r"""(?:gem|\w+\.add_(\w*)dependency)[ (]+(?:["']|%q<)([\w.-]+)["'>](.*)""")
_RANGE = re.compile(r"""["']([~<>=!]*\s*\d[\w.]*)["']""")
_GROUPS = re.compile(r"\bgroups?\b(.*)")
_OPENS = re.compile(r"(?:if|unless|case|begin|def)\b|.*\bdo(?:\s*\|[^|]*\|)?$")
_COMMENT = re.compile(r"(?:^|\s)#(?!\{).*")


def read_manifest(folder: Folder) -> Manifest:
    specs = [name for name in folder.marks if name.endswith(".gemspec")]
    files = {name: folder.text(name) for name in (*specs, "Gemfile")}
    spec = files[specs[0]] if specs else ""
    listed = [each for name, text in files.items() for each in _dependencies(text, folder.locate(name))]
    dependencies = {each.name: each for each in reversed(listed)}
    pinned = re.search(r"""^ruby[ (]+["']([^"'\n]+)""", files["Gemfile"], re.MULTILINE)
    version = _setting(spec, "required_ruby_version") or (pinned[1] if pinned else "")
    programs = sorted(path for path in folder.project_files if path.rpartition("/")[0] == folder.locate("exe"))
    return Manifest(
        path=folder.locate(next(iter(files))),
        language="ruby",
        name=_setting(spec, "name") or "".join(specs[:1]).removesuffix(".gemspec"),
        description=_setting(spec, "summary"),
        requires=version and f"Ruby {version}",
        dependencies=tuple(reversed(dependencies.values())),
        entry_points=tuple(EntryPoint(path.rpartition("/")[2], path) for path in programs),
        commands=tuple(_commands(folder, set(dependencies))),
    )


def _setting(spec: str, key: str) -> str:
    found = re.search(rf"""^[ \t]*\w+\.{key}[ \t]*=[ \t]*(["'])([^\n#]*?)\1""", spec, re.MULTILINE)
    return found[2] if found else ""


def _dependencies(text: str, path: str) -> Iterator[Dependency]:
    blocks: list[bool] = []  # for each that is open, whether it is for development alone
    for written in text.splitlines():
        line = _COMMENT.sub("", written[:1000]).strip()
        if gem := _GEM.match(line):
            is_dev = gem[1] == "development_" or any(blocks) or _is_for_development(gem[3])
            ranges = _RANGE.findall(re.split(r"\b\w+:|=>", gem[3])[0])
            yield Dependency(gem[2], ", ".join(ranges), is_dev, path)
        elif _OPENS.match(line):
            blocks.append(_is_for_development(line))
        elif line == "end" and blocks:
            blocks.pop()


def _is_for_development(words: str) -> bool:
    groups = _GROUPS.search(words)
    return bool(groups and re.search("development|test", groups[1]) and not re.search("production|default", groups[1]))


def _commands(folder: Folder, gems: set[str]) -> Iterator[Command]:
    run = "bundle exec " * any(above.has("Gemfile") for above in folder.upwards())
    if folder.has(".rspec") or gems & {"rspec", "rspec-rails"}:
        yield Command("test", f"{run}rspec")
    elif folder.has("bin/rails"):
        yield Command("test", "bin/rails test")
    elif "TestTask" in folder.text("Rakefile"):
        yield Command("test", f"{run}rake test")
    if folder.has(".standard.yml") or "standard" in gems:
        yield Command("lint", f"{run}standardrb")
    elif folder.has(".rubocop.yml") or "rubocop" in gems:
        yield Command("lint", f"{run}rubocop")
    if "sorbet" in gems:
        yield Command("typecheck", f"{run}srb tc")
    elif folder.has("Steepfile"):
        yield Command("typecheck", f"{run}steep check")
