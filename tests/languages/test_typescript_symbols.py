"""What one file's summary says, however the file was saved and however broken it is."""

import gc
import random
import textwrap
from pathlib import Path

import pytest

from tenure.graph.jobs import summarise
from tenure.languages.typescript import TYPESCRIPT, rules

SOURCE = textwrap.dedent("""\
    /** Orders. */

    import express from "express"
    /**
     * Adds up.
     *
     * More.
     * @param a first
     */
    export function total(a: number): number
    export function total(
      a: number,
      b = 1,
    ): number { const inner = () => a; return inner() }
    export abstract class Größe<T> extends Base {
      /** How many. @see total */
      count = 0
      constructor(private store: Store) { super() }
      get size(): number { return 1 }
      abstract run(): void
    }
    interface Store { save(): void }
    type Options = { deep: boolean }
    enum Colour { Red }
    namespace Tools { export const LIMIT = 5 }
    export const View = async ({ a }: Props) => <a href="/">{a}</a>
    express().route("/a").get(() => db.query(`SELECT * FROM a WHERE ${b}`))
""")


def summary(source, dialect=".tsx"):
    return summarise("typescript", dialect, source if isinstance(source, bytes) else source.encode())


def fingerprint(source):
    return summary(source).symbols[1][7]


def test_symbols_have_kind_line_signature_and_doc():
    found = {
        name: (kind, line, signature, doc) for name, kind, line, _, _, signature, doc, _ in summary(SOURCE).symbols
    }
    assert found == {
        "": ("file", 1, "", "Orders."),
        "total": ("function", 11, "function total(a: number, b = 1): number", "Adds up."),
        "total.inner": ("function", 14, "inner = () =>", ""),
        "Größe": ("class", 15, "abstract class Größe<T> extends Base", ""),
        "Größe.count": ("field", 17, "count = 0", "How many. @see total"),
        "Größe.constructor": ("method", 18, "constructor(private store: Store)", ""),
        "Größe.store": ("field", 18, "private store: Store", ""),
        "Größe.size": ("property", 19, "get size(): number", ""),
        "Größe.run": ("method", 20, "abstract run(): void", ""),
        "Store": ("interface", 22, "interface Store", ""),
        "Store.save": ("method", 22, "save(): void", ""),
        "Options": ("type", 23, "type Options = { deep: boolean }", ""),
        "Options.deep": ("field", 23, "deep: boolean", ""),
        "Colour": ("enum", 24, "enum Colour", ""),
        "Colour.Red": ("field", 24, "Red", ""),
        "Tools": ("namespace", 25, "namespace Tools", ""),
        "Tools.LIMIT": ("variable", 25, "LIMIT = 5", ""),
        "View": ("function", 26, "View = async ({ a }: Props) =>", ""),
        "GET /a": ("function", 27, "() =>", ""),
    }


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("const f = x => new A", "const f = (x) => new A();"),
        ("function f() { g({'a': .50, b: 'it\\'s'}) }", 'function h() {\n  // why\n  g({ a: 0.5, b: "it\'s", });\n}'),
        ("const f = () => a && b || c % d * e", "const f = () => (a && b) || (c % d) * e"),
        ("const f = () => <a>x <b/></a>", 'const f = () => (\n<a>x{" "}\n<b /></a>)'),
        ("type T = 'a' | 'b'", 'type T =\n  | "a"\n  | "b";'),
    ],
)  # fmt: skip
def test_formatting_leaves_the_fingerprint(before, after):
    assert fingerprint(before) == fingerprint(after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("const f = () => (a + b) * c", "const f = () => a + b * c"),
        ("const f = () => a - (b - c)", "const f = () => a - b - c"),
        ("const f = async () => (await a).b", "const f = async () => await a.b"),
        ("const f = () => 10.5", "const f = () => 1.5"),
        ("const f = () => 100.0", "const f = () => 10.0"),
        ("const f = () => 'http://a'", "const f = () => 'http://b'"),
        ("interface A {}; const A = make(1)", "interface A {}; const A = make(2)"),
    ],
)
def test_a_change_of_meaning_changes_the_fingerprint(before, after):
    assert fingerprint(before) != fingerprint(after)


def test_a_mark_or_other_line_ends_change_nothing():
    assert summary(b"\xef\xbb\xbf" + SOURCE.replace("\n", "\r\n").encode()) == summary(SOURCE)


def test_moving_code_or_editing_text_leaves_the_interface():
    assert summary("\n\nfunction f() { log('a', 1) }").entries == summary("function f() { log('b', 2) }").entries


@pytest.mark.parametrize(
    "source",
    [
        "interface A {\n  (a: 1): B<\n    C\n  >\n\n  // why\n  <T>(a: T): B\n}",
        "let a: import('./b').C<string>; load<typeof import('./b')>()",
        "const A = styled.div<{ a: string }>`x`",
        "const a = <a href='?a=1&b=2'>R&D &amp; more</a>",
    ],
)
def test_valid_code_that_the_grammar_lacks_is_understood(source):
    assert summary(source).problem == ""


def test_a_syntax_error_keeps_the_rest():
    broken = summary("function a() {}\nconst b = (;\nfunction c() {}\n")
    assert broken.problem == "syntax error at line 2"
    assert {"a", "c"} <= {symbol[0] for symbol in broken.symbols}


def test_a_syntax_error_after_many_comments_is_found():
    assert summary("interface A {\na: 1\n" + "/* a */\n\n" * 500 + "; ) }").problem == "syntax error at line 1003"


def test_a_broken_configuration_says_where():
    assert summary('{\n/* a\n */ "a" 1}', "tsconfig.json").problem == "not valid JSON at line 3"


@pytest.mark.parametrize(
    ("start", "end"), [("(", ")"), ("[", "]"), ("f(", ")"), ("({a:", "})"), ("()=>", ""), ("", ".a()")]
)
def test_deep_nesting_is_cut(start, end):
    deep = summary("const a = " + f"{start}\n" * 2000 + "x" + f"{end}\n" * 2000 + "\nfunction after() {}")
    assert deep.problem.startswith("nested more than")
    assert "after" in {symbol[0] for symbol in deep.symbols}


@pytest.mark.parametrize(
    "source", ["x = a" + "\n+ a" * 2000, "type T = A" + "\n| A" * 2000, "if (a) b\nelse " * 2000 + "c"]
)
def test_a_long_chain_is_not_nesting(source):
    assert summary(source).problem == ""


def test_no_mutation_of_a_file_crashes():
    chance = random.Random(1)
    sources = [SOURCE, Path(rules.__file__).with_name("prelude.stub").read_text()[:1500]]
    for _ in range(600):
        words = chance.choice(sources).split(" ")
        for _ in range(chance.randrange(1, 6)):
            words[chance.randrange(len(words))] = chance.choice([*"(){}<>[].,=@`", "", *words])
        source = " ".join(words[: chance.randrange(len(words)) + 1])
        assert rules.extract(source.encode(), chance.choice([".ts", ".tsx", ".js"])).symbols


def test_a_walk_leaves_nothing_for_the_cycle_collector():
    summary(SOURCE)
    gc.collect()
    gc.disable()
    try:
        summary(SOURCE)
        assert gc.collect() == 0
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("path", "is_test", "is_run"),
    [
        ("src/a.test.tsx", True, True),
        ("src/a.e2e-spec.ts", True, True),
        ("test/app.js", True, True),
        ("test/support/env.js", True, False),
        ("src/__mocks__/a.ts", True, False),
        ("src/latest.ts", False, False),
    ],
)
def test_tests_are_told_by_their_path(path, is_test, is_run):
    assert (TYPESCRIPT.is_test(path), TYPESCRIPT.holds_tests(path)) == (is_test, is_run)
