"""Mockito's calls that give back the mock, on which a test then calls the method that it checks."""

from tenure.languages.java.walker import JvmWalker
from tenure.languages.walker.expressions import overload
from tenure.model.summary import CALL, FIRST, MEMBER, Expr, call

NAMES = frozenset(["mock", "verify", "spy", "when", "whenever"])


def result(walker: JvmWalker, name: str, made: Expr) -> Expr:
    """`doNothing().when(mock)` gives the mock, and `when(mock.load())` does not."""
    arguments = made[2]
    gives_mock = arguments and arguments[0][0] != CALL and walker.mentions(b"org.mockito")
    if not gives_mock:
        return made
    instance = call((MEMBER, arguments[0], overload("newInstance", 0)))  # as in `mock(Order.class)`
    return (FIRST, made, instance if name == "mock" else arguments[0])
