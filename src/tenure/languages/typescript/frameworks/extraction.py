"""One file's summary, by the walk that suits it."""

from tenure.languages.builder import Builder
from tenure.languages.typescript import COMPONENTS
from tenure.languages.typescript.components import split
from tenure.languages.typescript.frameworks import markup, vite
from tenure.languages.typescript.frameworks.vue import VueWalk, may_use_vue
from tenure.languages.typescript.frameworks.walk import Walk
from tenure.languages.typescript.syntax import TYPED_DIALECTS, parse
from tenure.model.summary import Summary


def summarise(source: bytes, dialect: str) -> Summary:
    suffix, component = dialect, split(source) if dialect in COMPONENTS else None
    if component:
        source, dialect = component.script, component.dialect
    root = parse(source, dialect)
    out, is_typed, is_vue = Builder(source, root, (b"//", b"/*")), dialect in TYPED_DIALECTS, suffix == ".vue"
    walker = VueWalk(out, root, is_typed, is_vue) if is_vue or may_use_vue(source) else Walk(out, root, is_typed)
    try:
        walker.walk()
        if component:
            markup.use_markup(walker, component, suffix)
        elif b"alias" in source:
            vite.note_aliases(walker)
    finally:
        vars(walker).clear()  # its handlers refer back to it, and the indexer runs with the cycle collector off
    return markup.with_component(out.finish(), component) if component else out.finish()
