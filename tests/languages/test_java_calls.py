"""Each case lists every call that its function makes, so a wrong edge fails it as surely as a missing one."""

import pytest

SHOP = {
    "src/main/java/shop/Order.java": """
        package shop;
        public class Order extends Entity {
            public static Order make() { return null; }
            public Cart cart;
            public Cart cart() { return cart; }
            public void save() {}
            public static class Line { public void price() {} }
        }""",
    "src/main/java/shop/Entity.java": "package shop; class Entity { public void save(int times) {} }",
    "src/main/java/shop/Cart.java": "package shop; public class Cart { public void save() {} }",
    "src/main/java/shop/Box.java": "package shop; public interface Box<T> { T open(); }",
    "src/main/java/other/Order.java": "package other; public class Order { public void save() {} }",
}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("void run(Order o) { o.save(); }", "Order.save"),
        ("void run(Order o) { o.save(2); }", "Entity.save"),
        ("void run(shop.Order o) { o.cart.save(); }", "Cart.save"),
        ("void run() { var o = make(); o.cart().save(); }", "Order.make Order.cart Cart.save"),
        ("void run(Order.Line line) { line.price(); }", "Order.Line.price"),
        ("void run(Box<Cart> box) { box.open().save(); }", "Box.open Cart.save"),
        ("void run(List<Cart> all) { for (var c : all) c.save(); }", "Cart.save"),
        ("void run(List<Order> all) { all.stream().map(o -> o.cart).forEach(c -> c.save()); }", "Cart.save"),
        ("void run(Cart... all) { all[0].save(); }", "Cart.save"),
        ("<T extends Cart> void run(T c) { c.save(); }", "Cart.save"),
        ("void run(Object o) { if (o instanceof Cart c) c.save(); }", "Cart.save"),
        ("void run(Object o) { ((Cart) o).save(); }", "Cart.save"),
        ("void run() { held.save(); help(); } Cart held; void help() {}", "Cart.save Main.help"),
        ("void run() { { Order held = null; } held.save(); } Cart held;", "Cart.save"),
        ("void run() { new Cart().save(); }", "Cart Cart.save"),
        ("void run(java.io.File file, Unknown u) { file.save(); u.save(); }", ""),
    ],
)
def test_a_call_is_resolved_by_type(edges, code, expected):
    main = f"package app; import java.util.*; import shop.*; import static shop.Order.make; class Main {{ {code} }}"
    found = edges(SHOP | {"src/main/java/app/Main.java": main})
    assert not any("other/" in edge for edge in found)
    assert {edge.split("::")[-1] for edge in found if "::Main.run ->" in edge} == set(expected.split())


def test_the_nearest_of_two_modules_is_meant_and_a_use_counts_as_an_import(edges):
    files = {f"{module}/p/Util.java": "package p; class Util { static void go() {} }" for module in "ab"}
    files["b/p/Main.java"] = "package p; class Main { void run() { Util.go(); } }"
    assert edges(files) == {"b/p/Main.java::Main.run -> b/p/Util.java::Util.go"}
    assert edges({}, "imports") == {"b/p/Main.java -> b/p/Util.java"}
    assert edges({"b/p/Util.java": None}) == {"b/p/Main.java::Main.run -> a/p/Util.java::Util.go"}


def test_an_override_has_the_same_number_of_parameters(edges):
    code = """
        interface Store { void put(int a); void drop(int a); }
        class Disk implements Store { public void put(int a) {} public void drop() {} }
        class Main { Store make() { return new Store() { public void put(int a) {} }; } }"""
    assert edges({"A.java": code}, "overrides") == {
        "A.java::Disk.put -> A.java::Store.put",
        "A.java::Main.make.put -> A.java::Store.put",
    }
