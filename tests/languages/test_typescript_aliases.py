"""Aliases that Vite sets, and aliases that name a folder."""

import pytest

RUN = "export function run() {}"
HEADER = """
import path, { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { helper } from './helper'
const SOURCE = path.resolve(__dirname, 'src')
const circle = circle + circle
const alias = { '@': SOURCE }
"""
REACHED = {"web/main.js -> web/src/u.js::run"}


def project(options, specifier="@/u"):
    return {
        "web/vite.config.ts": f"{HEADER}export default defineConfig(() => ({{ {options} }}))",
        "web/src/u.js": RUN,
        "web/src/src/u.js": RUN,
        "web/main.js": f"import {{ run }} from '{specifier}'; run()",
    }


def from_main(found):
    return {edge for edge in found if "main.js" in edge}


@pytest.mark.parametrize(
    ("aliases", "specifier"),
    [
        ("alias: { '@': path.resolve(__dirname, 'src') }", "@/u"),
        ("alias: { '@': resolve('./src') }", "@/u"),
        ("alias: { '@': join(process.cwd(), '/src') }", "@/u"),
        ("alias: { '@': fileURLToPath(new URL('./src', import.meta.url)) }", "@/u"),
        ("alias: { '@': new URL('./src', import.meta.url).pathname }", "@/u"),
        ("alias: { '@': '/src' }", "@/u"),
        ("alias: { '~/': `${SOURCE}/` }", "~/u"),
        ("alias: { tools: resolve(SOURCE, 'u.js') }", "tools"),
        ("alias", "@/u"),
        ("alias: [{ find: 'vue', replacement: 'vue/dist' }, { find: '@', replacement: SOURCE }]", "@/u"),
        (r"alias: [{ find: /^\/@\//, replacement: SOURCE + '/' }]", "/@/u"),
        ("alias: { '@': SOURCE, '@/u': resolve('src/src/u') }", "@/u"),
    ],
)
def test_an_alias_of_vite_leads_to_its_file(edges, aliases, specifier):
    assert from_main(edges(project(f"resolve: {{ {aliases} }}", specifier))) == REACHED


@pytest.mark.parametrize(
    ("aliases", "specifier"),
    [
        ("{ '@': SOURCE }", "@src/u"),
        ("{ '@': 'src' }", "@/u"),
        ("{ '@': helper('src') }", "@/u"),
        ("{ '@': circle }", "@/u"),
        ("{ '@/u': 'a-package', '@': SOURCE }", "@/u"),
    ],
)
def test_an_alias_that_does_not_fit_or_is_not_known_leads_nowhere(edges, aliases, specifier):
    assert from_main(edges(project(f"resolve: {{ alias: {aliases} }}", specifier))) == set()


def test_a_path_from_the_root_follows_the_root_option(edges):
    found = edges(project("root: 'src', resolve: { alias: { '@': '/src' } }"))
    assert from_main(found) == {"web/main.js -> web/src/src/u.js::run"}


def test_an_alias_holds_only_in_its_own_package(edges):
    main = "import { run } from '@/u'; run()"
    others = {"main.js": main, "web/inner/main.js": main, "web/inner/package.json": "{}"}
    assert from_main(edges(project("resolve: { alias }") | others)) == REACHED


def test_imports_follow_edits_of_the_configuration(edges):
    files = project("resolve: { alias }")
    configuration = {"web/vite.config.ts": files.pop("web/vite.config.ts")}
    assert from_main(edges(files)) == set()
    assert from_main(edges(configuration)) == REACHED
    moved = {"web/vite.config.ts": "export default { resolve: { alias: { '@': '/src/src' } } }"}
    assert from_main(edges(moved)) == {"web/main.js -> web/src/src/u.js::run"}
    assert from_main(edges({"web/vite.config.ts": None})) == set()


@pytest.mark.parametrize("specifier", ["$lib/dialog/", "@/dialog/", "~/dialog/", "ui/"])
def test_a_trailing_slash_names_a_folder(edges, specifier):
    files = {
        "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/lib/*"]}}}',
        "vite.config.js": "export default { resolve: { alias: { '~': '/src/lib' } } }",
        "src/lib/dialog.ts": RUN,
        "src/lib/dialog/index.ts": RUN,
        "src/lib/dialog/package.json": '{"name": "ui"}',
        "main.js": f"import {{ run }} from '{specifier}'; run()",
    }
    assert edges(files) == {"main.js -> src/lib/dialog/index.ts::run"}
