"""What a language makes of one file, and all that the linker ever reads.

A summary depends on the file's bytes alone, never on its path or on other files. It has three parts:

- symbols: the definitions that users see, with their lines.
- entries, the interface: what each name may hold, as an expression. Entries have no line numbers, so moving code
  changes none of them.
- uses, the body: the places that call, import, extend or mention something, each as an expression.

An expression is symbolic, such as "member `save` of the result of `make`". It is a plain tuple that starts with one
of the operators below, because plain tuples load many times faster than objects.

An entry's key says what it is:

    name             a top-level name            Class.name   a member
    function(name)   a parameter                 function()   what a function returns, or what an alias stands for
    function#name    a local                     name~2       a second definition under one name
    function##name   a local that may depend on itself
    *                the modules whose names this one takes over, as EITHER of IMPORT or of dotted names
    calls name       the calls of anything called `name`, as EITHER of CALL
    calls            (with its space) the calls of what a variable holds
    hands on name    present if the file uses something called `name` as a value, so that a variable may hold it
    Class.*          the calls of `prefix*`: a method of the class that is picked by name at run time
    asks for name    the protocols with a method called `name`, as EITHER of DEFINITION
    shared name      see SHARED
    extends Name     the classes with a base called `Name`, as EITHER of DEFINITION
    declares ns/Name what this file adds to a namespace, such as `jvm:org.shop/`; with no name, that it exists
    part of Name     the parts of a class called `Name`, as EITHER of DEFINITION: see `Shape.whole`
    Class.name`2     where methods are overloaded: those that take two arguments; with no number, all of them

In `declares` and `part of`, a name may start with HERE, which limits it to the file's folder.
"""

from typing import Any, Final, NamedTuple

Expr = tuple[Any, ...]
Slot = int | str
"""An argument's position or keyword."""
Meanings = tuple[str | Expr, ...]
"""What the name after a dot may be, where there are extension functions: see ON."""

NAME: Final = 1
"""(NAME, key): an entry of this file; failing that, a name from a star import, or a built-in."""
MEMBER: Final = 2
"""(MEMBER, receiver, name)"""
CALL: Final = 3
"""(CALL, callee, arguments, ((keyword, argument), ...), type arguments). Calling a class makes an instance."""
IMPORT: Final = 4
"""(IMPORT, specifier, name): a name that a module exports; the module itself if the name is empty."""
DEFINITION: Final = 5
"""(DEFINITION, key): the function, class or alias whose shape is in that entry."""
EITHER: Final = 6
"""(EITHER, option, ...): any of them."""
FIRST: Final = 7
"""(FIRST, option, ...): the first about which anything is known."""
INSTANCE: Final = 8
"""(INSTANCE, type, type arguments): a value of that class, alias or type variable."""
CLASS_OF: Final = 9
"""(CLASS_OF, instance)"""
SELF: Final = 10
"""(SELF, class key): the receiver of a method, which becomes the caller's own type when the method returns it."""
SUPER: Final = 11
"""(SUPER, class key): the receiver, seen from after that class in the inheritance order."""
VARIABLE: Final = 12
"""(VARIABLE, name, bound): a type variable. The name `(x)` stands for the argument given for the parameter x."""
PASSED: Final = 13
"""(PASSED, function key, parameter): whatever the project's calls pass for a parameter with no declared type."""
EXPECTED: Final = 14
"""(EXPECTED, call, position or keyword): the type that the callee declares for that argument."""
PARAMETER: Final = 15
"""(PARAMETER, function type, position or keyword): the type that a function type declares for that parameter."""
ELEMENT: Final = 16
"""(ELEMENT, iterable): what a loop over it yields."""
ITEM: Final = 17
"""(ITEM, sequence, position, method): one place of a tuple. Of anything else: what the method gives, or an element."""
AWAITED: Final = 18
"""(AWAITED, value)"""
TEXT: Final = 19
"""(TEXT, string): a constant whose content matters, such as a URL prefix."""
BUILTIN: Final = 20
"""(BUILTIN, name): a name from the language's prelude, whatever this file calls by that name."""

JOINED: Final = 21
"""(JOINED, text, ...): one constant made of several."""
CONSTANT_OR: Final = 22
"""(CONSTANT_OR, value, string): the value if it is one constant, and else the string."""
PLACED: Final = 23
"""(PLACED, template): a constant that depends on where the file is. The language's `expand` fills it in."""
ROUTER: Final = 24
"""(ROUTER, tag): a router made here. With (PLACED, template) as its tag, all files that expand it alike share it."""
SHARED: Final = 25
"""(SHARED, name): what the files of any language hold under the key `shared name`."""
REPLACED: Final = 50
"""(REPLACED, text, string, text): the first constant, with the second wherever it has the string."""
ON: Final = 41
"""(ON, receiver, meanings): FIRST of the meanings, in which a string is a member of the receiver. A call of this passes
the receiver as EXTENDED, whatever stands there."""
PICKED: Final = 40
"""(PICKED, call): only as a use. The callee, less the overloads that do not suit the arguments."""

CHAINED: Final = frozenset([CALL, MEMBER, FIRST])
"""The linker evaluates these once in a file's uses, however many of them hold the same one."""

UNKNOWN: Final[Expr] = (EITHER,)
PRIMITIVE: Final[Expr] = (TEXT, "")
"""A string, number or the like: known to be no object of the project."""

MAX_ARGUMENTS: Final = 64
"""Inference ignores the arguments of a call, and the parameters of a function, after this many."""

INLINE_TEST: Final = "test"
"""The kind of a symbol that a test runner runs, whatever file it is in."""

STARS: Final = "*"
PUBLIC: Final = "*public"
"""An entry that limits what a star import takes, as EITHER of TEXT."""
METHODS: Final = ".<methods>"
"""After a class's key: the names of its methods, as one TEXT that holds a tuple."""
SPELLED: Final = ".<types>"
"""After a method's key: its types as one TEXT. A method fits one that an interface asks for only if these are equal."""
WHOLE: Final = "="
"""An export that stands for the whole module, as CommonJS has."""
CALLS_OF: Final = "calls "
EXTENDS: Final = "extends "
SHARED_AS: Final = "shared "
PROGRAM: Final = f"{SHARED_AS}<program>"
"""Present if part of the file runs only when the file is started as a program."""
ASKS_FOR: Final = "asks for "
HANDS_ON: Final = "hands on "
DECLARES: Final = "declares "
PART_OF: Final = "part of "
HERE: Final = "./"
FOLDER: Final = "folder:"
ARITY: Final = "`"
CLASS_SIDE: Final = "`class"
"""After a method's name, where a class and its instances have different methods: it is the class's."""
LENDERS: Final = "<lenders>"
"""The member that holds the classes whose instance methods are on this one's class side."""
PREPENDED: Final = "<prepended>"
"""The member that holds those of a class's bases which are asked before the class itself."""
QUERY: Final = "<Query>"
"""A generic class of the prelude. The members that it lacks are those of the class that it is a query for."""
EXTENDED: Final = "this"
"""The keyword under which an extension function, or a closure with a receiver, is given that receiver."""
EXTENSION: Final = "this "
"""Before a name: the extension functions so called, from all the namespaces that a file sees and not only the first."""

TRAILING: Final = "{}"
"""The keyword of a closure that is written after a call's brackets. It goes to the last parameter."""

IS_CLASS: Final = 1
IS_ALIAS: Final = 2
IS_PROPERTY: Final = 4
"""Reading it calls it."""
IS_CLOSURE: Final = 8
"""It can mention the receiver or the type variables of what encloses it: methods, nested and anonymous shapes."""
IS_FOR_OUTSIDE: Final = 1024
"""An extension function that counts only if it extends no class of the project, which would have it as a member."""
IS_TUPLE: Final = 16
"""A class that takes one type argument per place. Its one type parameter stands for any of them."""
TAKES_RECEIVER: Final = 32
"""A method that, when reached through its class, is given its receiver as a first argument."""
IS_INTERFACE: Final = 64
"""A class that is declared as an interface, a protocol or a trait of Rust's kind."""


class Shape(NamedTuple):
    """A function, class or alias."""

    flags: int = 0
    holder: str = ""
    """The key of the class that a method belongs to."""
    parameters: tuple[str, ...] = ()
    """Without the receiver. `*name` takes the remaining arguments; those after it go by keyword."""
    typed: tuple[str, ...] = ()
    """The parameters with a declared type."""
    required: int = 0
    type_parameters: tuple[str, ...] = ()
    bases: tuple[Expr, ...] = ()
    """Each an INSTANCE."""
    decorators: tuple[Expr, ...] = ()
    """Innermost first."""
    overloads: tuple[str, ...] = ()
    """The keys of the signatures that callers see instead of this one."""
    members: tuple[str, ...] = ()
    """The names of a class's methods. Stored apart, under METHODS, so that a new method does not change the class."""
    whole: Expr = ()
    """Set for a part, such as an extension, an `impl` or a partial class: the class that gets its members and bases."""

    def parameter(self, slot: Slot) -> tuple[str | None, bool]:
        """The parameter that an argument goes to, and whether it has a declared type."""
        found = None
        if slot == TRAILING:
            found = next((name for name in reversed(self.parameters) if name != EXTENDED), None)
        elif isinstance(slot, str):
            found = slot if slot in self.parameters else next((n for n in self.parameters if n[:2] == "**"), None)
        elif slot >= 0:
            for position, name in enumerate(self.parameters):
                if name.startswith("*") or position == slot:
                    found = None if name == "*" or name.startswith("**") else name
                    break
        return found, found in self.typed


Entry = tuple[Expr, str, tuple[Any, ...] | None]
"""What the key may hold; the name of the symbol that it declares, or ""; its Shape as a plain tuple, or None."""

Use = tuple[str, str, int, Expr]
"""The kind of edge; the name of the symbol that it is in, or "" for the file; its line; what it uses."""

Declared = tuple[str, str, int, int, int, str, str, str]
"""A symbol's name, kind, line, first line, last line, signature, doc and fingerprint. The name "" is the file."""


class Summary(NamedTuple):
    symbols: list[Declared]
    entries: dict[str, Entry]
    uses: list[Use]
    problem: str = ""
    """Why the file was only partly understood."""


def folder_namespace(path: str) -> str:
    """What HERE means in a file."""
    return f"{FOLDER}{path.rpartition('/')[0]}/"


def either(*options: Expr) -> Expr:
    """Any of the options, in its smallest form."""
    if len(options) < 2:  # the commonest case, which needs no hashing
        return options[0] if options else UNKNOWN
    flat: dict[Expr, None] = {}
    for option in options:
        if option[0] != EITHER:
            flat[option] = None
        elif len(option) > 1:
            flat.update(dict.fromkeys(option[1:]))
    return next(iter(flat)) if len(flat) == 1 else (EITHER, *flat)


def options(expr: Expr) -> Expr:
    """The options of an EITHER, or else the expression alone."""
    return expr[1:] if expr[0] == EITHER else (expr,)


def spelled_out(receiver: Expr, meanings: Meanings) -> Expr:
    """What ON is short for."""
    return (FIRST, *[(MEMBER, receiver, each) if isinstance(each, str) else each for each in meanings])


def call(callee: Expr, *arguments: Expr) -> Expr:
    return (CALL, callee, arguments, (), ())


def builtin(name: str, *arguments: Expr) -> Expr:
    """An instance of a class from the prelude, such as a list of something."""
    return (INSTANCE, (BUILTIN, name), arguments)
