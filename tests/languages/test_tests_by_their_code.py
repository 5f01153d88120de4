"""C# and Swift say in the code what is a test, whatever the file is called."""

import pytest

from tenure import Tenure
from tenure.graph import open_graph
from tenure.repo.project import find_project

PRICES = {
    "Shop/Prices.cs": "class Prices { public static int Total() => 1; public static int Tax() => 2; }",
    "Shop/Prices.swift": "func total() -> Int { 1 }\nfunc tax() -> Int { 2 }\n",
}


def chosen(repo, files, symbol):
    return Tenure(repo.write(PRICES | files).root, warn=pytest.fail).impact([symbol]).tests


@pytest.mark.parametrize(
    ("attribute", "is_test"),
    [
        *((each, True) for each in ("Fact", "Theory, InlineData(1)", "SkippableFact", "Xunit.FactAttribute")),
        *((each, True) for each in ("Test", "TestCase(1)", "TestMethod", "DataTestMethod")),
        *((each, False) for each in ("Obsolete", "TestOnly", "Factory")),
    ],
)
def test_an_attribute_makes_a_test_of_a_csharp_method(repo, attribute, is_test):
    files = {
        "Checks/Paying.cs": f"class Paying {{ [{attribute}] void Adds() {{ Sum(); }} int Sum() => Prices.Total(); }}",
        "Checks/Taxing.cs": "class Taxing { [Fact] public void Taxes() { Prices.Tax(); } }",
    }
    assert list(chosen(repo, files, "Shop/Prices.cs::Prices.Total")) == ["Checks/Paying.cs"] * is_test


@pytest.mark.parametrize(
    ("source", "is_test"),
    [
        ("import XCTest\nclass Paying: XCTestCase { func testAdds() async throws { total() } }", True),
        ("import XCTest\nextension Paying { @MainActor func testAdds() { total() } }", True),
        ('import Testing\n@Test("adds") func adds() { total() }', True),
        ("import Testing\nstruct Paying { @Test func adds() { total() } }", True),
        ("import XCTest\nclass Paying: XCTestCase { func testAdds(_ count: Int) { total() } }", False),
        ("import XCTest\nclass Paying: XCTestCase { private func testAdds() { total() } }", False),
        ("import XCTest\nclass Paying: XCTestCase { static func testAdds() { total() } }", False),
        ("import XCTest\nclass Paying: XCTestCase { class func testAdds() { total() } }", False),
        ("class Paying: Service { func testConnection() { total() } }", False),
    ],
)
def test_swifts_two_runners(repo, source, is_test):
    found = chosen(repo, {"Checks/Paying.swift": source + "\n"}, "Shop/Prices.swift::total")
    assert list(found) == ["Checks/Paying.swift"] * is_test


def test_a_file_that_is_named_like_a_helper_is_run_if_it_holds_a_test(repo):
    files = {
        "Tests/ShopTests/Paying.swift": "import Testing\n@Test func adds() { total() }\n",
        "Tests/ShopTests/Samples.swift": "func sample() { total() }\n",
    }
    assert list(chosen(repo, files, "Shop/Prices.swift::total")) == ["Tests/ShopTests/Paying.swift"]


def test_a_test_is_called_and_overridden_as_any_method(repo):
    source = """
        class Paying { [Fact] public virtual void Adds() {} }
        class Refunding : Paying { [Fact] public override void Adds() { base.Adds(); } }
    """
    with open_graph(find_project(repo.write({"Checks.cs": source}).root)) as graph:
        edges = {(edge.kind, edge.source, edge.target) for edge, _, _ in graph.all_edges()}
    assert {(kind, "Checks.cs::Refunding.Adds", "Checks.cs::Paying.Adds") for kind in ("calls", "overrides")} <= edges
