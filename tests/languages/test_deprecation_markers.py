"""What each kind of marker is taken to be about. Every case lists all that its file deprecates."""

import textwrap

import pytest

from tenure.languages.markers.wording import successors, tidy
from tenure.learning.deprecations.reading import markers_in
from tenure.model.deprecations import split_usage, with_usage

PYTHON = {
    "decorators": (
        """
        @warnings.deprecated("Use new instead")
        def a(): ...
        @deprecated
        class B:
            def inside(self): ...
        class C:
            @property
            @typing_extensions.deprecated("gone")
            def p(self): ...
            @deprecate_kwarg("old", "new")
            def m(self, new=None): ...
        @ignore_deprecations
        @deprecate_positional_args
        def live(a): ...
        """,
        ["a", "B", "C.p", "C.m(old)"],
    ),
    "overloads": (
        """
        @overload
        @deprecated("Pass a string")
        def f(x: int): ...
        @overload
        def f(x: str): ...
        def f(x): ...
        @overload
        @deprecated("no")
        def g(x: int): ...
        @overload
        @deprecated("no")
        def g(x: str): ...
        def g(x): ...
        """,
        ["f(x: int)", "g"],
    ),
    "a setter alone": (
        """
        class C:
            @property
            def size(self): ...
            @size.setter
            def size(self, value):
                warn("Use resize() instead", DeprecationWarning)
        """,
        ["C.size(...)"],
    ),
    "declared by a framework": (
        """
        @app.get("/old", deprecated=True)
        def old(q: str = Query(deprecated=True)): ...
        @app.get("/new", deprecated=False)
        def new(page: Annotated[int, deprecated("Use cursor")], cursor): ...
        @click.option("--x", deprecated=True)
        def command(x): ...
        class Model:
            name: str = Field(deprecated="Use title")
        """,
        ["old", "new(page)", "Model.name"],
    ),
    "docstrings": (
        '''
        def a():
            """Do it.

            .. deprecated:: 2.0
                Use :func:`b` instead.
            """
        def b(x, y, z):
            """
            .. deprecated:: 2.0
                The ``x`` parameter is deprecated.

            :param y: Why.

                .. deprecated:: 2.1
            :param z: Replaces the deprecated one.
            """
        def c(x, y):
            """
            Args:
                x (int): Deprecated, use y.
                y: Not deprecated.
            """
        def d(x):
            """
            Parameters
            ----------
            x : int
                Size.

                .. deprecated:: 1.0
            """
        def e():
            """This function is deprecated."""
        ''',
        ["a", "b(x)", "b(y)", "c(x)", "d(x)", "e"],
    ),
    "prose about something else": (
        '''
        def a():
            """Replaces `b`, which is deprecated."""
        def skip(options):
            """Deprecated options are skipped."""
        def command(deprecated=False):
            """
            Args:
                deprecated: Whether the command is deprecated.
            """
        def c():
            """Do it.

            .. versionchanged:: 3.0
                The ``old`` parameter is deprecated.
            """
        # deprecated directives
        REPORT = 1
        names = deprecated_names()
        def d():
            # utcnow is deprecated
            with pytest.deprecated_call(): ...
            warnings.filterwarnings("ignore", category=DeprecationWarning)
        ''',
        [],
    ),
    "comments": (
        """
        # Deprecated: use NEW.
        OLD = 1
        NEW = 2
        ALIAS = NEW  # deprecated
        NEXT = 3
        class C:
            # DEPRECATED
            @classmethod
            def first(cls): ...
            def __init__(
                self,
                a,  # Deprecated
                b,
            ):
                #: .. deprecated:: 1.0
                self.field = 1
        """,
        ["OLD", "ALIAS", "C.first", "C.__init__(a)", "C.field"],
    ),
    "warnings": (
        """
        MESSAGE = "whole() is deprecated"
        def whole():
            warnings.warn(MESSAGE)
        class Old:
            def __init__(self):
                warn(f"{type(self).__name__} is going away", RemovedInShop2Warning)
        def once():
            if not _warned:
                logger.warning("once is deprecated")
        def one(a, b=None, **kwargs):
            if b is not None:
                warnings.warn("The 'b' parameter is deprecated.", DeprecationWarning)
            if "c" in kwargs:
                warnings.warn("'c' is deprecated", DeprecationWarning)
            if isinstance(a, bytes):
                warnings.warn("Passing bytes is deprecated", DeprecationWarning)
        def mode(kind):
            if kind == "plain":
                warnings.warn("The plain method is deprecated", DeprecationWarning)
        def guarded(x):
            if x:
                return
            warnings.warn("Use something else", DeprecationWarning)
        """,
        ["whole", "Old", "once", "one(b)", "one(c)", "one(a=...)", "mode(kind='plain')", "guarded(x=...)"],
    ),
    "a parameter that only the test around the warning names": (
        """
        def load(path=None, stream=None, scheme=None, **kwargs):
            encoding = kwargs.pop("encoding", None)
            if encoding is not None:
                warn("'encoding' is deprecated", DeprecationWarning)
            if path is not None:
                warn("load(..., path=...) is deprecated", DeprecationWarning)
            if scheme is None:
                warn("The default scheme will change", DeprecationWarning)
        """,
        ["load(encoding)", "load(path)", "load(scheme=...)"],
    ),
    "warnings on behalf of others": (
        """
        def deprecated(function):
            def wrapper():
                warnings.warn(f"{function.__name__} is deprecated", DeprecationWarning)
            return wrapper
        def complain(name):
            warnings.warn(f"{name} is deprecated", DeprecationWarning)
        def tell(message):
            warnings.warn(message, DeprecationWarning)
        if sys.version_info < (3, 9):
            warnings.warn("Python 3.8 is deprecated", DeprecationWarning)
        class Field:
            def cache_name(self):
                warnings.warn("Override cache_name instead of get_cache_name().", DeprecationWarning)
        """,
        ["Field.cache_name(...)"],
    ),
    "a module": ('warnings.warn("shop.old is deprecated", DeprecationWarning)\ndef f(): ...', [""]),
    "served names": (
        """
        _MOVED = {"c": "x.c", "d": "x.d"}
        def __getattr__(name):
            if name == "a":
                warnings.warn("'a' is deprecated", DeprecationWarning)
                return new_a
            if name == "lazy":
                return load()
            if name in _MOVED:
                warnings.warn(f"{name} has moved", DeprecationWarning)
            raise AttributeError(name)
        """,
        ["a", "c", "d"],
    ),
}
TYPESCRIPT = {
    "tags": (
        """
        /** @deprecated Use {@link b} instead. */
        export function a() {}
        /** Replaces the deprecated `a`. */
        export const b = () => {};
        export interface Options {
          /** @deprecated */
          old?: string;
          live: string;
          queries: string // Deprecated. Goes in v4.
          after: string
        }
        export class C {
          /** @deprecated */
          @Input()
          field = 1;
          /** @deprecated Use create(). */
          constructor() {}
          @deprecated("no") method() {}
        }
        export enum E { /** @deprecated */ A, B }
        /** @deprecated Internal, use with caution (not deprecated) */
        export const internal = 1;
        """,
        ["a", "Options.old", "Options.queries", "C.field", "C.constructor", "C.method", "E.A"],
    ),
    "overloads and parameters": (
        """
        /** @deprecated Pass an object. */
        export function f(a: string, b: number): void;
        export function f(options: object): void;
        export function f(...all: any[]) {}
        export function g(a: string, /** @deprecated */ fatal?: boolean) {}
        export function h(options: { /** @deprecated */ old?: 1; live?: 2 }) {}
        /** @param {string} x - Deprecated: use y. */
        export function i(x, y) {}
        """,
        ["f(a: string, b: number)", "g(fatal)", "h(old)", "i(x)"],
    ),
    "an exported alias": ("const live = 1;\nexport { /** @deprecated */ live as old, live };", ["old"]),
    "commented out": (
        """
        interface I {
          // /** @deprecated */
          // old(): void;
          live(): void;
          /** @deprecated */
          // gone(): void;
          alive(): void;
        }
        """,
        [],
    ),
    "a file": ("/** @module\n * @deprecated Use shop/new. */\nexport const a = 1;", [""]),
}
JAVASCRIPT = {
    "wrappers and calls": (
        """
        var deprecate = require('depd')('shop');
        app.del = deprecate.function(app.delete, 'app.del: Use app.delete instead');
        exports.old = util.deprecate(function () {}, 'old() is deprecated');
        Cart.prototype.sum = function () { console.warn('sum() is deprecated'); };
        res.send = function send(body) {
          if (arguments.length === 2) deprecate('res.send(body, status): Use res.status(status).send(body) instead');
        };
        function open(options) {
          if (options.mode) process.emitWarning('options.mode is deprecated', 'DeprecationWarning');
        }
        function start() {
          if (process.env.OLD) console.warn('OLD is deprecated');
        }
        """,
        ["app.del", "old", "Cart.sum", "res.send(body, status)", "open(mode)"],
    ),
}
CASES = {
    f"{suffix} {name}": (f"a.{suffix}", textwrap.dedent(source), expected)
    for suffix, cases in (("py", PYTHON), ("ts", TYPESCRIPT), ("js", JAVASCRIPT))
    for name, (source, expected) in cases.items()
}


@pytest.mark.parametrize(("path", "source", "expected"), CASES.values(), ids=CASES)
def test_a_marker_is_tied_to_its_own_target(path, source, expected):
    found = markers_in(path, source.encode())
    assert sorted(with_usage(each.name, each.usage) for each in found) == sorted(expected)
    assert markers_in(path, b"\xef\xbb\xbf" + source.replace("\n", "\r\n").encode()) == found


@pytest.mark.parametrize(("path", "source", "expected"), CASES.values(), ids=CASES)
def test_a_file_that_is_cut_off_anywhere_is_no_error(path, source, expected):
    for end in range(0, len(source), 7):
        assert all(each.line <= source.count("\n") + 1 for each in markers_in(path, source[:end].encode()))


def test_generated_code_deprecates_nothing():
    marked = b"/** @deprecated */\nexport const a = 1;\n"
    assert markers_in("a.ts", marked)
    assert not markers_in("a.ts", b"// Code generated by protoc. DO NOT EDIT.\n" + marked)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Use :meth:`~shop.Cart.total` instead.", "shop.Cart.total"),
        ("Use {@link cuid2 | `z.cuid2()`} instead.", "cuid2"),
        ("Use [`A.extend(B)`](https://example.com) instead.", "A.extend(B)"),
        ("'a' has been renamed to 'b'.", "b"),
        ("Deprecated in favour of fetch_user().", "fetch_user"),
        ("use total instead", "total"),
        ("Do not use old_way. Prefer new_way.", "new_way"),
        ("Use a dedicated parser library instead.", None),
        ("The use of `a` is deprecated.", None),
        ("See https://example.com/why instead.", None),
        ("Will be removed in 3.0.", None),
        ("Throw AppError instead.", "AppError"),
        ("Subclass `Base` instead.", "Base"),
        ("It will raise TypeError instead.", None),
    ],
)
def test_the_successor_is_found_in_the_sentence(message, expected):
    assert next(iter(successors(tidy(message))), None) == expected


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("app/(shop)/a.ts::f(x)", ("app/(shop)/a.ts::f", "x")),
        ("app/(shop)", ("app/(shop)", "")),
        ("a.ts::f(done: () => void)", ("a.ts::f", "done: () => void")),
        ("a.py::f(type='text/html')", ("a.py::f", "type='text/html'")),
    ],
)
def test_a_usage_is_told_from_the_brackets_in_a_path(name, parts):
    assert split_usage(name) == parts
