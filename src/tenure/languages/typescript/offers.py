"""The specifiers that installing a package lets others import."""

from collections.abc import Iterator, Sequence

from tenure.languages.language import Tree
from tenure.languages.typescript.modules import locate
from tenure.model.manifest import Manifest


def offers(manifest: Manifest, paths: Sequence[str], tree: Tree) -> Iterator[tuple[str, str]]:
    if not manifest.name:
        return
    keys = [key.removeprefix(".") for key, _ in tree.setting(manifest.path, "exports") or ()]
    stems = [path[len(manifest.folder) :].lstrip("/").rpartition(".")[0].removesuffix(".d") for path in paths]
    stems += [stem.removesuffix("/index") for stem in stems]
    rests = ["", *(key for key in keys if "*" not in key)]
    for key in (key for key in keys if "*" in key):
        tails = {stem.split("/", at)[-1] for stem in stems for at in range(stem.count("/") + 1)}
        rests += [key.replace("*", tail) for tail in sorted(tails)]
    if not keys:  # any file may be named, as it was built
        built = [stem.replace("src/", output, 1) for stem in stems for output in ("src/", "", "dist/", "lib/")]
        rests += [f"/{stem}{suffix}" for stem in built for suffix in ("", ".js")]
    for specifier in dict.fromkeys(manifest.name + rest for rest in rests):
        yield from ((specifier, module) for module in locate(specifier, manifest.path, tree))
