"""The sets that a context has from ASP.NET Identity, and the tables that Identity gives them."""

from collections.abc import Sequence

from tenure.languages.builder import parts
from tenure.languages.csharp.entities import BY_LIBRARY, STATED
from tenure.languages.walker.annotations import mark
from tenure.languages.walker.declarations import Base, Declarations
from tenure.languages.walker.scopes import first
from tenure.model import marks
from tenure.model.summary import SHARED, SHARED_AS, TEXT, builtin

# In the order of the type parameters. `Role` is the set `Roles`, the class `IdentityRole` and the table `AspNetRoles`.
_KEY = ""
_CONTEXTS = {
    "IdentityDbContext": ("User", "Role", _KEY, "UserClaim", "UserRole", "UserLogin", "RoleClaim", "UserToken"),
    "IdentityUserContext": ("User", _KEY, "UserClaim", "UserLogin", "UserToken"),
}


def context(walker: Declarations, bases: Sequence[Base]) -> None:
    """Call it after a class's members."""
    kinds, holder = _CONTEXTS.get(walker.word(bases[0].place)) if bases else None, walker.scope.holder
    if not kinds or not holder:
        return
    place, _, arguments = bases[0]
    names = [walker.word(each).partition("<")[0].rpartition(".")[2] for each in parts(place.next_named_sibling)]
    given = dict(zip(kinds, zip(names, arguments, strict=False), strict=False))
    for kind in filter(None, kinds):
        name, row = given.get(kind, (f"Identity{kind}", ()))
        default = (TEXT, f"AspNet{kind}s")
        table = first((SHARED, STATED + name), default)
        if name == f"Identity{kind}":
            row = walker.record([(marks.TABLE, table)])
        else:
            walker.out.bind(SHARED_AS + BY_LIBRARY + name, default)
        mark(walker, place, marks.table(table, "model"))
        if f"{kind}s" not in holder.members:
            walker.add(f"{kind}s", builtin("DbSet`1", row))
