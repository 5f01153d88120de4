"""What a language tells the rest of Tenure. The linker knows nothing about any language beyond this."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from tenure.languages.headers import bases_after_name
from tenure.model.summary import Summary

if TYPE_CHECKING:
    from tenure.languages.markers.signs import MarkedSource
    from tenure.languages.usage import Usage
    from tenure.model.manifest import Folder, Manifest


class Tree(Protocol):
    """The indexed files, as module resolution sees them. Every question is recorded, so that a file is linked again
    when the answer changes. Resolution must therefore keep no cache of its own."""

    def has_file(self, path: str) -> bool: ...

    def has_folder(self, path: str) -> bool: ...

    def has_namespace(self, namespace: str) -> bool:
        """Whether any file declares it. It ends in `/`."""

    def declarers(self, namespace: str, name: str) -> Sequence[str]:
        """The files that declare a name in a namespace."""

    def ending(self, tail: str) -> Sequence[str]:
        """The sorted paths whose last one or two parts are `tail`."""

    def setting(self, path: str, key: str) -> Any:
        """A value that the language's `extract` took from a configuration file; None if there is none."""


class Rules(Protocol):
    """A module with the code of one language. It is imported only when a file needs it."""

    def extract(self, source: bytes, dialect: str) -> Summary:
        """Summarise a file. `dialect` is its suffix in lower case, or the name of a configuration file.

        Broken code gives a partial summary. A file that cannot be read at all raises `ProjectError`.
        """

    def prelude(self) -> Summary:
        """The built-ins that pass values through, such as containers. It declares the generic classes `Iterable` and,
        if the language has `await`, `Awaitable`, and the language's own containers extend them."""

    def locate(self, specifier: str, importer: str, tree: Tree) -> Sequence[str]:
        """The files that an import may mean, in the order to try them. None: it is outside.

        A folder or a namespace ends in `/`.
        """

    def submodule(self, module: str, name: str, tree: Tree) -> str | None:
        """The file or folder that is reached as a member of this one, though nothing declares it."""

    def package(self, specifier: str) -> str | None:
        """The outside package that an import which `locate` did not find belongs to.

        None if the import is broken; empty if it is of something that is no code, such as a style sheet.
        """

    def expand(self, template: str, path: str, tree: Tree) -> str | None:
        """The text of a PLACED constant in the file at `path`; None if it has no meaning there."""


class ProjectRules(Protocol):
    """For a language in which a file sees only the projects that its own refers to."""

    def project_of(self, path: str, tree: Tree) -> str:
        """The name of the project that a file is in; empty if it is in none."""

    def refers_to(self, project: str, other: str, tree: Tree) -> bool:
        """Whether a project may use all of another. In doubt, it may."""

    def borrows(self, project: str, path: str, tree: Tree) -> bool:
        """Whether it may use this one file of a project that it does not refer to."""


class WrittenCall(Protocol):
    @property
    def callee(self) -> str: ...

    def receivers(self) -> tuple[int, ...]:
        """If it calls a method: the numbers of arguments that it may pass before those that are written."""

    def misfit(self, function: Any, receivers: int) -> str:
        """Why it must fail on a function from `WrittenSource.function`; empty if it may not."""


class WrittenSource(Protocol):
    """A file, parsed to check calls against parameters. Where there is any doubt, it gives None."""

    def function(self, name: str, line: int) -> object | None:
        """Its parameters, as a value that is equal for functions that take the same calls."""

    def call(self, names: set[str], line: int) -> WrittenCall | None: ...


class Support(NamedTuple):
    """How well a language is understood. The table in docs/languages.md is made of these."""

    title: str
    level: Literal["typed", "scoped", "schema"]
    """`typed` follows the types of values; `scoped` resolves what scopes and imports decide; `schema` has tables."""
    blind_spots: tuple[str, ...]
    """The uses that give no edge, or a wrong one. Each is a phrase in Markdown."""
    frameworks: tuple[str, ...] = ()
    """Those whose routes or tables are read."""


@dataclass(frozen=True)
class Language:
    name: str
    suffixes: tuple[str, ...]
    rules: Callable[[], Rules]
    is_test: Callable[[str], bool]
    """Whether the file at a path is a test, or exists to support tests."""
    holds_tests: Callable[[str], bool] = lambda path: False
    """Whether a test runner would run the file at a path."""
    has_inline_tests: bool = False
    """Whether a source file may hold tests. They are symbols of the kind INLINE_TEST."""
    constructor: str = ""
    """The member that runs when a class is called."""
    call_member: str = ""
    """The member that runs when an instance is called."""
    iterator_methods: tuple[str, ...] = ()
    """The methods that give an object's iterator, where it does not extend `Iterable`."""
    next_methods: tuple[str, ...] = ()
    """The methods that give such an iterator's next element."""
    export_prefix: str = ""
    """Put before a name to get the key under which other modules find it."""
    default_export: str = "default"
    """Where there is an `export_prefix`: the name that falls back on the whole module, and that no star passes on."""
    front_files: tuple[str, ...] = ()
    """Without their suffix: the names of the files that stand for their folder."""
    written_bases: Callable[[str], list[str]] = bases_after_name
    """The bases in a class's signature whose code may call its methods."""
    private_prefix: str | None = None
    """Names that start with this are left out of star imports."""
    prelude_modules: frozenset[str] = frozenset()
    """Outside modules whose members are looked for in the prelude."""
    package_files: tuple[str, ...] = ()
    """A folder with one of these is a package of its own. Each must be a source file, or one that it `configures`."""
    configures: Callable[[str], bool] = lambda name: False
    """Whether a file of this name affects module resolution."""
    claims: Callable[[str], bool] | None = None
    """Whether it reads the file at a path, though the suffix is not its own. The suffix is then the dialect."""
    read_calls: Callable[[bytes], WrittenSource] | None = None
    """Set if `impact` can tell the calls that a change of parameters has broken."""
    read_markers: Callable[[bytes, str], "MarkedSource"] | None = None
    """Parses a file, in a dialect, to find what it deprecates. Raises `ProjectError` if it cannot be read at all."""
    marker_words: tuple[bytes, ...] = (b"deprecat",)
    """In lower case. A file that holds none of them deprecates nothing, and is not parsed."""
    has_namespaces: bool = False
    """Whether files find each other's names without importing each other. A use then counts as an import."""
    file_name_suffix: str = ""
    """A name that ends so may stand for a file of a namespace, which `Rules.submodule` finds."""
    has_parts: bool = False
    """Whether a class can get members outside its own definition."""
    has_prototypes: bool = False
    """Whether a function may be declared apart from its definition, which then refers to that declaration."""
    is_static: bool = False
    """Whether a compiler checks its types, so that a member is always declared on the receiver's type, and a name that
    the project lacks is from outside."""
    embeds: bool = False
    """Whether a base only lends its members. The least deep wins, and a method overrides only those of the interfaces
    that its class fits."""
    has_class_side: bool = False
    """Whether a class and its instances have different methods: see CLASS_SIDE."""
    has_prepended: bool = False
    """Whether a base can go before its class: see PREPENDED."""
    special_methods: frozenset[str] = frozenset()
    """The names of methods that the language or its library calls, though the project may not."""
    run_on_load: tuple[str, ...] = ()
    """The names of functions that run before any other code of their folder."""
    is_schema: bool = False
    """Whether it only describes tables."""
    build_files: str = ""
    """A regular expression for a build file's path, relative to the folder that it describes."""
    read_manifest: Callable[["Folder"], "Manifest"] | None = None
    """Reads a folder that has one."""
    offers: Callable[["Manifest", Sequence[str], Tree], Iterable[tuple[str, str]]] | None = None
    """Given a package and its source files: each specifier that another repository may import, with the module that
    it leads to. Without this, the language offers the namespaces that its files declare."""
    usage: Callable[[], "Usage"] | None = None
    """Set if its migrations and patterns can be learned."""
    support: Support | None = None
    """The conformance suite asks every registered language for it."""
    projects: Callable[[], ProjectRules] | None = None
    """Set if a file sees only the projects that its own refers to."""
