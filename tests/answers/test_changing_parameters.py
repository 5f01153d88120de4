import pytest

SEND = "def send(to, subject=1): ..."
BOX = "class Box:\n def __init__(self, size=1): ...\n def put(self, a): ...\n @classmethod\n def of(cls, a): ..."


@pytest.fixture
def problems(ask, repo):
    def problems(library, old, new, call):
        ask({"lib.py": library, "use.py": f"import lib\nfrom lib import *\ndef f(x):\n    {call}\n"})
        repo.commit()
        assert old in library
        return [(use.id, use.problem) for use in ask({"lib.py": library.replace(old, new)}).impact(diff="HEAD").broken]

    return problems


@pytest.mark.parametrize(
    ("library", "old", "new", "call", "why"),
    [
        (SEND, ", subject=1", "", "send('é', subject='c')", "'subject'"),
        (SEND, ", subject=1", "", "lib.send(\n*x,\nsubject=2)", "'subject'"),
        (SEND, ", subject=1", "", "print('é', send(1, 2))", "too many"),
        (SEND, "subject=1", "subject", "send(1)", "'subject'"),
        (SEND, "subject=1", "*, subject=1", "send(1, 2)", "too many"),
        (SEND, "to,", "to, /,", "send(to=1)", "'to'"),
        (BOX, "put(self, a)", "put(self, a, user)", "Box().put(1)", "'user'"),
        (BOX, "put(self, a)", "put(self, a, user)", "Box.put(x, 1)", "'user'"),
        (BOX, "cls, a", "cls, a, b", "Box.of(1)", "'b'"),
        (BOX, "size=1", "size", "Box()", "'size'"),
    ],
)
def test_a_call_that_no_longer_fits_is_broken(problems, library, old, new, call, why):
    [(id, problem)] = problems(library, old, new, call)
    assert id == "use.py::f"
    assert why in problem


@pytest.mark.parametrize(
    ("library", "old", "new", "call"),
    [
        (SEND, ", subject=1", "", "send(1)"),
        (SEND, "subject=1", "**rest", "send(1, subject=2)"),
        (SEND, "subject=1", "subject", "send(1, **x)"),
        (SEND, "subject=1", "subject", "send(*x)"),
        (SEND, "subject=1", "subject", "x(send)"),
        (SEND, "subject=1", "subject", "import functools; g = functools.partial(send, subject=1); g(1)"),
        (f"import magic\n@magic.inject\n{SEND}", "subject=1", "subject", "send(1)"),
        (f"{BOX}\nclass Bag(Box):\n def put(self, a, /): ...", "put(self, a)", "put(self, a, b)", "Box().put(1)"),
    ],
)
def test_a_call_that_may_still_fit_is_not(problems, library, old, new, call):
    assert problems(library, old, new, call) == []


def test_the_reply_says_why_under_an_alias_too(ask, repo):
    ask({"lib.py": SEND, "use.py": "from lib import send as post\ndef f():\n    post(1)\n"})
    repo.commit()
    text = ask({"lib.py": "def send(to, user): ..."}).impact(diff="HEAD").render()
    assert "use.py:3 f (send: missing a required argument: 'user')" in text
    assert "1 dependent: 1 broken." in text
