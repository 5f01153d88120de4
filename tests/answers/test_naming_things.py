import pytest

from tenure.model.errors import AmbiguousNameError, InvalidInputError, UnknownNameError

CENTS = "shop/money.py::cents"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *((name, CENTS) for name in (CENTS, "cents", "cents()", " `cents` ", "money.cents", "shop.money.cents")),
        *((name, CENTS) for name in ("./shop/money.py::cents", r"shop\money.py::cents", "money.py::cents")),
        *((name, CENTS) for name in ("shop/money.py:cents", "shop/money.py:5", "shop/money.py:5:3")),
        *((name, "shop/money.py") for name in ("./shop/money.py", r".\shop\money.py", "money.py", "shop.money")),
        *((name, "shop") for name in ("shop", "shop/", "./shop/", "shop\\")),
        (f"{CENTS}(rounding)", f"{CENTS}(rounding)"),
        ("shop.place", "shop/orders.py::place"),
        ("Disk.close", "shop/stores.py::Store.close"),
        ("shop/stores.py::Disk::save", "shop/stores.py::Disk.save"),
        ("httpx", "httpx"),
        ("left-pad", "left-pad"),
        ("README.md", "README.md"),
        ("./", "."),
    ],
)
def test_a_name_is_understood_as_people_write_it(shop, written, meant):
    assert shop.explore(written).id == meant


def test_an_absolute_path_works_only_inside_the_project(shop, tmp_path):
    assert shop.explore(f"{shop.root / 'shop' / 'money.py'}::cents").id == CENTS
    (tmp_path / "outside.py").write_text("def f(): ...")
    for name in (str(tmp_path / "outside.py"), "../outside.py"):
        with pytest.raises(UnknownNameError):
            shop.explore(name)


def test_an_ambiguous_name_gets_its_candidates_most_used_first(shop):
    with pytest.raises(AmbiguousNameError) as error:
        shop.impact(["save"])
    assert error.value.candidates[0] == "shop/stores.py::Store.save"
    assert len(error.value.candidates) == 3


def test_a_namesake_in_the_tests_is_only_noted(shop, ask):
    found = ask({"tests/test_other.py": "def cents(): ...\n"}).explore("cents")
    assert found.id == CENTS
    assert "tests/test_other.py::cents" in found.render()


@pytest.mark.parametrize(
    ("written", "nearest"),
    [("cnets", CENTS), ("CENTS", CENTS), ("shop/orders.py::cents_", CENTS), ("shop/mony.py", "shop/money.py")],
)
def test_an_unknown_name_gets_the_nearest(shop, written, nearest):
    with pytest.raises(UnknownNameError) as error:
        shop.explore(written)
    assert error.value.candidates[0] == nearest


def test_a_parameter_must_exist(shop):
    with pytest.raises(UnknownNameError, match="no parameter round"):
        shop.impact([f"{CENTS}(round)"])


@pytest.mark.parametrize(
    "written", ["'; DROP TABLE symbols; --", "%", "::", "route:", "table:", "(", "a::", "\udc80", "/"]
)
def test_odd_text_is_an_unknown_name(shop, written):
    with pytest.raises((UnknownNameError, InvalidInputError)):
        shop.impact([written])


@pytest.mark.parametrize("names", [[], [""], ["x" * 1001]])
def test_no_name_or_an_endless_one_is_refused(shop, names):
    with pytest.raises(InvalidInputError):
        shop.impact(names)


def test_a_member_of_an_outside_base_is_unknown_and_not_gone(ask):
    source = "import unittest\nclass T(unittest.TestCase):\n def test(self): self.assertEqual(1, 1)"
    with pytest.raises(UnknownNameError):
        ask({"test_a.py": source}).impact(["assertEqual"])


def test_the_end_of_a_path_is_made_of_whole_names(shop, repo):
    repo.write({"shop/old_money.py": "def cents(): ...\ndef pence(): ...\n"})
    assert shop.explore("money.py::cents").id == CENTS
    with pytest.raises(UnknownNameError):
        shop.explore("money.py::pence")
