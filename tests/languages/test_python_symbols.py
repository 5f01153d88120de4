import pytest

from tenure.languages.python.rules import extract


def symbols(code):
    return {symbol[0]: symbol for symbol in extract(code.encode(), ".py").symbols}


def test_definitions_have_kinds_lines_signatures_and_docs():
    found = symbols(
        '"""The shop."""\nLIMIT = 7\nclass Order(Base):\n    total: int\n    @property\n    def size(\n'
        '        self,\n    ) -> int:\n        """How big.\n\n        More."""\n        self.seen = True\n'
    )
    assert {name: symbol[1:7] for name, symbol in found.items()} == {
        "": ("file", 1, 1, 12, "", "The shop."),
        "LIMIT": ("variable", 2, 2, 2, "LIMIT = 7", ""),
        "Order": ("class", 3, 3, 12, "class Order(Base)", ""),
        "Order.total": ("field", 4, 4, 4, "total: int", ""),
        "Order.size": ("property", 6, 5, 12, "def size(self) -> int", "How big."),
        "Order.seen": ("field", 12, 12, 12, "self.seen = True", ""),
    }


BODY = "def f(a, b):\n    if a:\n        g('x', [a, b])\n        h()\n    return (a + b) * 2\n"


@pytest.mark.parametrize(
    "same",
    [
        BODY.replace("def f", "\n\ndef renamed"),
        BODY.replace("\n", "\r\n"),
        BODY.replace("    ", "\t"),
        BODY.replace("'x', [a, b]", '\n "x",  # why\n [a, b,],\n'),
        BODY.replace("(a + b) * 2", "(\n(a + b) * 2\n)"),
        BODY.replace("    if", '    """A doc."""\n    if'),
    ],
)
def test_a_fingerprint_ignores_name_place_and_formatting(same):
    assert list(symbols(same).values())[1][7] == symbols(BODY)["f"][7]


@pytest.mark.parametrize(
    "other", [BODY.replace("2", "3"), BODY.replace("(a + b)", "a + b"), BODY.replace("        h()", "    h()")]
)
def test_a_fingerprint_changes_with_the_meaning(other):
    assert symbols(other)["f"][7] != symbols(BODY)["f"][7]
