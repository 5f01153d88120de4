"""Each case lists every call that its function makes, so a wrong edge fails it as surely as a missing one."""

import pytest

from tenure import Tenure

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
    "src/main/java/shop/Device.java": """
        package shop;
        class Device { Cart print(long n) {} void take(Order o) {} }
        class Printer extends Device { Order print(String s) {} void take(Entity e) {} }
        class Log extends java.io.Writer { void write(Cart cart) {} }""",
    "src/main/java/shop/Values.java": """
        package shop;
        record Point(Cart cart) {}
        enum Size { BIG { int cost() {} }; int cost() {} }
        @lombok.Data @lombok.Builder class Bean { Cart cart; boolean open; }""",
}
IMPORTS = "import java.util.*; import shop.*; import static shop.Order.make; import static org.junit.Assert.*;"
CASES = [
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
    ("void run(Printer p) { p.print(1).save(); }", "Device.print Cart.save"),
    ('void run(Printer p) { p.print("a" + 1).save(); }', "Printer.print Order.save"),
    ("void run(Printer p, Order o) { p.take(o); }", "Device.take"),
    ("void run(Printer p, Entity e) { p.take(e); }", "Printer.take"),
    ("void run(Log log) { log.write('c'); }", ""),
    ("void run(Point p) { p.cart().save(); }", "Point.cart Cart.save"),
    ("void run() { for (var s : Size.values()) s.cost(); }", "Size.cost"),
    ("void run(Bean b) { b.setOpen(b.isOpen()); b.getCart().save(); }", "Bean.open Bean.cart Cart.save"),
    ("void run() { Bean.builder().open(true).build().getCart(); }", "Bean.open Bean Bean.cart"),
    ("void run(List<Order> all) { all.stream().map(Order::cart).findFirst().get().save(); }", "Cart.save"),
    ("void run(Map<String, Cart[][]> all) { all.forEach((type, c) -> c[0][1].save()); }", "Cart.save"),
    ("void run(Order o) { o.new Line(); }", "Order.Line"),
    ("void run() { shop.Order.make(); }", "Order.make"),
    ("void run(Cart c) { assertNotNull(c); c.toString(); c.save(); }", "Cart.save"),
    (
        "void run(Rush r) { r.line().price(); } class Rush extends Order { Line line() {} }",
        "Main.Rush.line Order.Line.price",
    ),
]


def test_a_call_is_resolved_by_type(edges):
    mains = {
        f"app{at}/Main.java": f"package app{at}; {IMPORTS} class Main {{ {code} }}"
        for at, (code, _) in enumerate(CASES)
    }
    found = edges(SHOP | mains)
    assert not any("other/" in edge for edge in found)
    reached = {
        code: {edge.split("::")[-1] for edge in found if edge.startswith(f"{path}::Main.run ->")}
        for path, (code, _) in zip(mains, CASES, strict=True)
    }
    assert reached == {code: set(expected.split()) for code, expected in CASES}


def test_the_nearest_of_two_modules_is_meant_and_a_use_counts_as_an_import(edges):
    files = {f"{module}/p/Util.java": "package p; class Util { static void go() {} }" for module in "ab"}
    files["b/p/Main.java"] = "package p; class Main { void run() { Util.go(); } }"
    assert edges(files) == {"b/p/Main.java::Main.run -> b/p/Util.java::Util.go"}
    assert edges({}, "imports") == {"b/p/Main.java -> b/p/Util.java"}
    assert edges({"b/p/Util.java": None}) == {"b/p/Main.java::Main.run -> a/p/Util.java::Util.go"}


def test_an_override_takes_the_same_types(edges):
    code = """
        interface Store { void put(int a); void drop(int a); void find(String a); }
        class Disk implements Store { public void put(int a) {} public void drop() {} void find(int a) {} }
        class Main { Store make() { return new Store() { public void put(int a) {} }; } }"""
    assert edges({"A.java": code}, "overrides") == {
        "A.java::Disk.put -> A.java::Store.put",
        "A.java::Main.make.put -> A.java::Store.put",
    }


def test_a_package_called_example_is_part_of_the_product(repo):
    path = "src/main/java/com/example/Cart.java"
    code = """
        package com.example;
        class Cart {
            /** @deprecated use {@link #sum(int, int)} */
            void add() {}
            void sum(int a, int b) {}
        }"""
    tenure = Tenure(repo.write({path: code, f"examples/{path}": code}).root)
    repo.commit()
    tenure.learn()
    facts = [fact for fact in tenure.export_facts() if fact["kind"] == "deprecation"]
    assert [(*fact["about"], fact["replacement"]) for fact in facts] == [(f"{path}::Cart.add", f"{path}::Cart.sum")]


@pytest.mark.parametrize(
    "code",
    [
        "orders.stream().collect(groupingBy(it -> it.id()))",
        "orders.stream().collect(Collectors.toMap(it -> 1, it -> it.id()))",
        "orders.stream().collect(groupingBy(it -> 1, summingInt(it -> it.id())))",
        "orders.sort(Comparator.comparing(it -> it.id()).reversed())",
        "Collections.sort(orders, comparing(it -> 1).thenComparing(it -> it.id()))",
        "orders.stream().collect(Collectors.toList()).get(0).id()",
        "var made = mock(Order.class); made.id()",
        "verify(order, times(2)).id()",
        "doThrow(error).when(order).id()",
    ],
)
def test_a_library_passes_the_type_on(edges, code):
    order = "class Order { int id() { return 1; } }"
    main = f"import static org.mockito.Mockito.*;\nclass A {{ void go(List<Order> orders, Order order) {{ {code}; }} }}"
    assert edges({"Order.java": order, "A.java": main}) == {"A.java::A.go -> Order.java::Order.id"}


@pytest.mark.parametrize(
    "code",
    [
        "orders.sort(comparing(it -> line, comparing(it -> it.id())))",
        "orders.sort(byName.thenComparing(it -> line, comparing(it -> it.id())))",
        "orders.stream().collect(flatMapping(it -> lines, groupingBy(it -> it.id())))",
    ],
)
def test_a_lambda_that_takes_keys_is_not_given_the_elements(edges, code):
    main = f"class A {{ void go(List<Order> orders) {{ {code}; }} }}"
    assert not edges({"Order.java": "class Order { int id() { return 1; } }", "A.java": main})


def test_the_dots_of_a_parameter_may_be_annotated(repo, edges):
    code = "class A { void go() { all(1, 2); } void all(Integer @Nullable ... values) {} }"
    assert edges({"A.java": code}) == {"A.java::A.go -> A.java::A.all"}
    assert Tenure(repo.root).index().partial == []


def test_an_exception_handler_is_no_route(edges):
    code = """
        @ControllerAdvice class Errors {
            @RequestMapping(produces = "application/json") @ExceptionHandler(Exception.class) void handle() {}
        }
    """
    assert not edges({"Errors.java": code}, "handles")
