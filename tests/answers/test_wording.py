import re

import pytest

from tenure.cli.run import run
from tenure.model.errors import AmbiguousNameError


def test_a_mark_is_explained_once_and_only_where_it_is_used(ask):
    library = "class Bag:\n def __len__(self): return 0\ndef f(): Bag()\ndef g(): Bag()\n"
    project = ask({"lib.py": library, "tests/test_a.py": "import lib\ndef test(): lib.f()"})
    text = project.impact(["Bag.__len__"]).render()
    assert (text.count("\n(implicit): "), text.count("\n(maybe): ")) == (1, 1)
    assert not re.search("implicit|maybe", project.impact(["f"]).render())


def test_a_namesake_on_the_way_is_given_with_its_file(ask):
    files = {
        "a.py": "def hash(): ...\ndef create(): hash()\ndef other(): hash()",
        "b.py": "import a\ndef create(): a.create()",
    }
    assert "b.py:2 create (via a.py::create)" in ask(files).impact(["hash"]).render()


def test_one_more_file_is_not_plural(ask):
    project = ask({"a.py": "def f(): ..."} | {f"{'u' * 90}{at}.py": "import a\ndef g(): a.f()" for at in range(8)})
    texts = "\n".join(project.impact(["f"], budget=budget).render() for budget in range(200, 320, 15))
    assert "+1 more file\n" in texts


@pytest.mark.parametrize(("imported", "is_loop"), [("web.view0", True), ("web.forms", False)])
def test_parts_that_use_each_other_are_a_cycle_only_if_files_loop(ask, imported, is_loop):
    files = {f"web/view{at}.py": "import db.core" for at in range(3)} | {"web/forms.py": ""}
    files |= {f"{name}/big.py": "x = 1\n" * 50 for name in "abcde"} | {"db/core.py": f"import {imported}"}
    result = ask(files).explore()
    assert [cycle.among_files for cycle in result.architecture.cycles] == [is_loop]
    assert ("Import cycles" in result.render()) == is_loop


def test_a_line_goes_with_the_end_of_a_path(shop, ask):
    assert shop.explore("money.py:5").id == "shop/money.py::cents"
    with pytest.raises(AmbiguousNameError):
        ask({"other/money.py": "x = 1\n" * 9}).explore("money.py:5")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["traverse", "cents", "--kind", "call"], "`--kind` cannot be"),
        (["impact"], "Give NAME, or `--diff`"),
        (["recall", "--as-of", "whenever"], "--as-of"),
    ],
)
def test_the_command_line_names_what_is_typed(shop, capsys, arguments, expected):
    assert run(["-C", str(shop.root), *arguments]) == 2
    assert expected in capsys.readouterr().err
