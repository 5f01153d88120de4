"""Imports lead to the right file and the right definition."""

import json

import pytest

RUN = "export function run() {}"


def calls_run(specifier):
    return f"import {{ run }} from '{specifier}'; run()"


def test_names_pass_through_aliases_and_barrels(edges):
    found = edges(
        {
            "lib/a.ts": """
                export function one() {}
                const two = () => {}
                export { two as second }
                export default () => {}
            """,
            "lib/b.ts": "export default class Three { m() {} }; export function one() {}",
            "lib/index.ts": """
                export * from './a.js'
                export type * from './a.js'
                export * as b from './b'
                export { default as Three } from './b'
            """,
            "main.ts": """
                import { one as first, second, Three, b } from './lib'
                import * as lib from './lib/'
                import anonymous from './lib/a'
                const named = () => { first(); second(); new Three().m(); anonymous() }
                const nested = () => b.one()
                const spread = () => ({ ...lib }).one()
                async function later() { const { one } = await import('./lib/b'); one() }
            """,
        }
    )
    assert found == {
        "main.ts::named -> lib/a.ts::one",
        "main.ts::named -> lib/a.ts::two",
        "main.ts::named -> lib/a.ts::default",
        "main.ts::named -> lib/b.ts::Three",
        "main.ts::named -> lib/b.ts::Three.m",
        "main.ts::nested -> lib/b.ts::one",
        "main.ts::spread -> lib/a.ts::one",
        "main.ts::later -> lib/b.ts::one",
    }


def test_a_lazy_component_is_its_modules_default(edges):
    main = "import { lazy } from 'react'; const Later = lazy(() => import('./page')); const App = () => <Later />"
    assert "main.tsx::App -> page.tsx::Page" in edges(
        {"page.tsx": "export default function Page() {}", "main.tsx": main}
    )


def test_a_declaration_file_stands_in_for_its_module(edges):
    files = {
        "lib.d.ts": "export declare class Cat { speak(): void }\nexport declare function cat(): Cat",
        "m.ts": "import { cat } from './lib'; cat().speak()",
    }
    assert edges(files) == {"m.ts -> lib.d.ts::cat", "m.ts -> lib.d.ts::Cat.speak"}


def test_what_is_not_exported_is_not_found(edges):
    assert edges({"a.ts": "function run() {}; export {}", "b.ts": calls_run("./a")}) == set()


def test_commonjs(edges):
    found = edges(
        {
            "named.js": "exports.one = function () { exports.two() }; module.exports.two = () => {}",
            "listed.js": "function one() {}; module.exports = { one, two() {} }",
            "whole.js": "exports = module.exports = make; function make() {}; exports.extra = function () {}",
            "class.js": "module.exports = class Store { save() {} }",
            "again.js": "module.exports = require('./named')",
            "old.ts": "function legacy() {}; export = legacy",
            "main.js": """
                const named = require('./again'), { one, two: second } = require('./listed')
                const make = require('./whole'), Store = require('./class')
                function f() { named.one(); one(); second(); make(); make.extra(); new Store().save() }
            """,
            "main.ts": "import legacy = require('./old'); import make from './whole'; legacy(); make()",
        }
    )
    reached = ["named.js::one", "listed.js::one", "listed.js::two", "whole.js::make", "whole.js::extra"]
    assert found == {
        *(f"main.js::f -> {target}" for target in (*reached, "class.js::Store", "class.js::Store.save")),
        "named.js::one -> named.js::two",
        "main.ts -> old.ts::legacy",
        "main.ts -> whole.js::make",
    }


@pytest.mark.parametrize(
    ("importer", "specifier", "files"),
    [
        ("m.ts", "./a.js", ["a.ts", "a.js"]),
        ("m.js", "./a.js", ["a.js", "a.ts"]),
        ("m.ts", "./a.mjs", ["a.mts"]),
        ("m.ts", "./a", ["a.js", "a.d.ts"]),
        ("m.ts", "./a", ["a.tsx", "a/index.ts"]),
        ("m.ts", "./a.service", ["a.service.ts", "a.ts"]),
        ("a/m.ts", "..", ["index.ts"]),
    ],
)
def test_a_relative_import_takes_the_first_file(edges, importer, specifier, files):
    assert edges({importer: calls_run(specifier)} | dict.fromkeys(files, RUN)) == {f"{importer} -> {files[0]}::run"}


def test_paths_and_base_url_come_through_extends(edges):
    found = edges(
        {
            "tsconfig.base.json": b'\xef\xbb\xbf{\r\n// "paths": {}\r\n"compilerOptions": {"baseUrl": "src", /**/\r\n'
            b'"paths": {"@/*": ["missing/*", "app/*",], "@/deep/*": ["other/*"]},},}',
            "src/tsconfig.json": '{"extends": "../tsconfig.base"}',
            "src/app/a.ts": RUN,
            "src/app/deep/a.ts": RUN,
            "src/other/a.ts": RUN,
            "src/one.ts": calls_run("@/a"),
            "src/two.ts": calls_run("@/deep/a"),
            "src/three.ts": calls_run("other/a"),
            "outside.ts": calls_run("@/a"),
        }
    )
    assert found == {
        "src/one.ts -> src/app/a.ts::run",
        "src/two.ts -> src/other/a.ts::run",
        "src/three.ts -> src/other/a.ts::run",
    }


def test_an_edit_to_tsconfig_moves_the_edge(edges):
    def aliased(folder):
        return {
            "tsconfig.json": '{"references": [{"path": "./tsconfig.app.json"}]}',
            "tsconfig.app.json": json.dumps({"compilerOptions": {"paths": {"~/*": [f"./{folder}/*"]}}}),
        }

    assert edges(aliased("a") | {"a/x.ts": RUN, "b/x.ts": RUN, "m.ts": calls_run("~/x")}) == {"m.ts -> a/x.ts::run"}
    assert edges(aliased("b")) == {"m.ts -> b/x.ts::run"}


def test_a_workspace_package_leads_to_its_source(edges):
    exports = {".": {"types": "./dist/index.d.ts", "import": "./dist/esm/index.mjs"}, "./tools/*": "./dist/tools/*.js"}
    found = edges(
        {
            "packages/ui/package.json": json.dumps(
                {"name": "@acme/ui", "exports": exports, "imports": {"#own/*": "./src/tools/*.ts"}}
            ),
            "packages/ui/src/index.ts": RUN,
            "packages/ui/src/tools/a.ts": RUN,
            "packages/ui/src/inner.ts": calls_run("#own/a"),
            "packages/old/package.json": '{"name": "old", "main": "lib/main.js"}',
            "packages/old/lib/main.js": RUN,
            "app/one.ts": calls_run("@acme/ui"),
            "app/two.ts": calls_run("@acme/ui/tools/a"),
            "app/three.ts": calls_run("old"),
            "app/four.ts": calls_run("ui"),
        }
    )
    assert found == {
        "app/one.ts -> packages/ui/src/index.ts::run",
        "app/two.ts -> packages/ui/src/tools/a.ts::run",
        "app/three.ts -> packages/old/lib/main.js::run",
        "packages/ui/src/inner.ts -> packages/ui/src/tools/a.ts::run",
    }
