"""A Vue or Svelte component as a symbol, `default`, which uses what its markup names."""

import re
from hashlib import blake2b

from tenure.languages.typescript import EXPORT
from tenure.languages.typescript.components import Component, mentions
from tenure.languages.typescript.frameworks.walk import Walk
from tenure.languages.typescript.patterns import member_of
from tenure.model.summary import FIRST, NAME, Declared, Expr, Shape, Summary

SYMBOL = "default"

_STORE = re.compile(rb"(?<![\w$.])\$([A-Za-z_]\w*)")


def use_markup(walker: Walk, component: Component, suffix: str) -> None:
    """Once the scripts are walked, while their names are still in scope."""
    out, markup = walker.out, component.markup.decode(errors="replace")
    if not out.is_bound(EXPORT + SYMBOL):
        out.bind(EXPORT + SYMBOL, out.define("<component>", Shape(), SYMBOL), SYMBOL)
    # The markup of a component that is a class sees its methods.
    cls = walker.holders.get(f"{EXPORT}.{SYMBOL}")
    own: dict[str, Expr] = {name: (NAME, cls.entry(name)) for name in cls.methods} if cls else {}
    line, at, seen, is_svelte = 1, 0, set(), suffix == ".svelte"
    for name, offset, is_called in mentions(markup, suffix):
        line, at = line + markup.count("\n", at, offset), offset
        first, *rest = name.split(".")
        binding = walker.names.get(first) or (walker.names.get(first.removeprefix("$")) if is_svelte else None)
        implied = walker.in_markup(first)
        value = implied or own.get(first) or (walker.read(binding) if binding else None)
        for member in (*rest, "") if value else ():
            kind = "calls" if is_called and not member else "references"
            if value and (kind == "calls" or value not in seen):
                seen.add(value)
                # As an option of FIRST it is no guess if it is not found: it may be a global, and no prop at all.
                out.use(kind, SYMBOL, line, (FIRST, value) if implied else value)
            value = value and member_of(walker.seen_in_markup(value), member)
    stores = {found[1].decode(): found.start() for found in _STORE.finditer(component.script) if is_svelte}
    for name, offset in stores.items():
        if binding := walker.names.get(name):
            out.use("references", SYMBOL, component.script.count(b"\n", 0, offset) + 1, walker.read(binding))


def with_component(summary: Summary, component: Component) -> Summary:
    """The file and its component change when the markup does."""
    layout = b"".join(component.markup.split())
    file, *symbols = summary.symbols
    if not any(symbol[0] == SYMBOL for symbol in symbols):
        symbols.append((SYMBOL, "function", 1, 1, file[4], "component", file[6], ""))

    def stamped(symbol: Declared) -> Declared:
        return (*symbol[:7], blake2b(symbol[7].encode() + layout, digest_size=8).hexdigest())

    return summary._replace(symbols=[stamped(each) if each[0] in ("", SYMBOL) else each for each in (file, *symbols)])
