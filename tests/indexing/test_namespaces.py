"""A name is sought only in the namespaces that declare it, so an update must notice when those change."""

MAIN = "using Shop.Orders; using Shop.Stock; namespace Shop.Web; class Main { void Run() { %s; } }"
OTHERS = {"Orders.cs": "namespace Shop.Orders; class Order {}", "Stock.cs": "namespace Shop.Stock; class Item {}"}
TOOL = "namespace %s; static class Tool { public static void Go() {} }"
CALL = {"Main.cs::Main.Run -> Tool.cs::Tool.Go"}


def test_a_name_that_comes_moves_and_goes_is_followed(edges):
    assert edges({"Main.cs": MAIN % "Tool.Go()", **OTHERS}) == set()
    for namespace, expected in [("Shop.Stock", CALL), ("Shop.Unseen", set()), ("Shop.Orders", CALL)]:
        assert edges({"Tool.cs": TOOL % namespace}) == expected
    assert edges({"Tool.cs": None}) == set()


def test_so_is_a_namespace_within_one_that_the_file_sees(edges):
    assert edges({"Main.cs": MAIN % "Extras.Tool.Go()", "Tool.cs": TOOL % "Shop.Other", **OTHERS}) == set()
    assert edges({"Tool.cs": TOOL % "Shop.Extras"}) == CALL
