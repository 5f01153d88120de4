"""The C# expressions that take their type from where they stand."""

import pytest

from tenure.languages.csharp import CSHARP

SETTING = {
    "Passed": "void Passed() => Take(1, new() { Qty = 1 });",
    "Named": "void Named() => this.Take(order: new() { Qty = 1 }, count: 1);",
    "Added": "void Added(List<Order> all) => all.Add(new() { Qty = 1 });",
    "Listed": "List<Order> Listed() => [new() { Qty = 1 }];",
    "PassedListed": "void PassedListed() => TakeAll([new() { Qty = 1 }]);",
    "Assigned": "void Assigned(Box box) { box.All = [new() { Qty = 1 }]; }",
    "Initialized": "object Initialized() => new List<Order> { new() { Qty = 1 } };",
    "InArray": "object InArray() => new Order[] { new() { Qty = 1 } };",
    "Keyed": "object Keyed() => new Dictionary<int, Order> { [1] = new() { Qty = 1 } };",
    "Chosen": "Order Chosen(Order old) => old ?? (true ? null : new() { Qty = 1 });",
    "Yielded": "IEnumerable<Order> Yielded() { yield return new() { Qty = 1 }; }",
    "Got": "Order Got { get { return new() { Qty = 1 }; } }",
    "Nested": "object Nested() => new Box { One = { Qty = 1 } };",
    "NestedList": "object NestedList() => new Box { All = { new() { Qty = 1 } } };",
    "Tree": "void Tree(IQueryable<Order> all) => all.WhereIf(true, each => each.Qty > 0);",
}
FILES = {
    "Model.cs": """
        class Order { public int Qty { get; set; } }
        class Box { public Order One { get; } public List<Order> All { get; set; } public int Qty { get; set; } }
        static class Queries {
            public static IQueryable<T> WhereIf<T>(this IQueryable<T> all, bool on, Expression<Func<T, bool>> test) {}
        }
    """,
    "Use.cs": f"""class Use {{
        void Take(int count, Order order) {{}}
        void TakeAll(IEnumerable<Order> all) {{}}
        Order InLambda() {{ Run(() => {{ return new() {{ Qty = 1 }}; }}); }}
        {" ".join(SETTING.values())}
    }}""",
    "Parser.cs": "namespace App.Parser; class Parser { static int Norm(int n); } class Rules { static int Go(); }",
    "Inside.cs": "using App.Parser; namespace App; class In { int Run() => Parser.Parser.Norm(Parser.Rules.Go()); }",
    "Outside.cs": "using App.Parser; namespace Other; class Out { void Run() => Parser.Norm(1); }",
}


def test_what_is_wanted_gives_the_type(named_edges):
    found = {(source, target) for _, source, target in named_edges if target.endswith(".Qty")}
    assert found == {(f"Use.{name}", "Order.Qty") for name in SETTING}


def test_a_namespace_and_a_class_may_have_one_name(named_edges):
    calls = {edge[1:] for edge in named_edges if edge[0] == "calls" and edge[1].endswith(".Run")}
    assert calls == {("In.Run", "Parser.Norm"), ("In.Run", "Rules.Go"), ("Out.Run", "Parser.Norm")}


@pytest.mark.parametrize("attribute", ['property: Obsolete("Gone.")', 'property:System.Obsolete("Gone.")'])
def test_a_record_deprecates_a_property_on_its_parameter(attribute):
    source = f"record Line(int Kept, [{attribute}] int Old);".encode()
    assert [(sign[1][0], sign[3]) for sign in CSHARP.read_markers(source, ".cs").signs()] == [("Line.Old", "Gone.")]
