"""Sound Kotlin that the grammar refuses or misreads is still read whole."""

import pytest

from tenure import Tenure

AROUND = """package shop
class Order { fun pay() = true }
fun open(order: Order) = order
%s
fun last(order: Order) = order.pay()
"""


@pytest.mark.parametrize(
    ("code", "caller"),
    [
        ("class Till {\n  companion object { fun go(order: Order) = order.pay() }\n}", "Till.go"),
        ("fun go(order: Order) = object : Runnable { override fun run() { order.pay() } }", "go.run"),
        ("fun go(order: Order) {\n  println()\n  open(order).pay()\n}", "go"),
        ("fun go(where: Order?) {\n  println()\n  where?.pay()\n}", "go"),
        ("fun go(in1: Order) {\n  println()\n  in1.pay()\n}", "go"),
        ("fun go(order: Order) {\n  val work = suspend { order.pay() }\n}", "go"),
        ("fun go(order: Order) {\n  val id = insert { order.pay() } get order\n}", "go"),
        ("fun go(order: Order) {\n  val bit = 1\n  set = order.pay()\n}", "go"),
        ("fun go(it: Any) = when (it) {\n  is Order if ready -> it.pay()\n  else if ready -> 1\n  else -> 2\n}", "go"),
        ("context(log: Logger)\nfun go(order: Order) = order.pay()", "go"),
        ('@Value($$"${till.name:}#{T(a.B).c()}")\nfun go(order: Order) = order.pay()', "go"),
        ("class Till(val order: Order) {\n  val go\n    @OptIn(Beta::class)\n    get() = order.pay()\n}", "Till.go"),
        ('@Api\n@Path("a")\n@Allow("b")\nclass Till {\n  fun go(order: Order) = order.pay()\n}', "Till.go"),
        ("@Check(groups = [])\nfun go(order: Order, all: Map<\n  String,\n  Order,\n>) = order.pay()", "go"),
        ("class Till(order: Order) {\n  val go: Any\n    field = order.pay()\n}", "Till.go"),
        ("fun go(order: Order, badge: @Composable (Row.() -> Unit)) = order.pay()", "go"),
        ("fun go(order: Order) = show { private: Boolean ->\n  order.pay()\n}", "go"),
        ("fun go(private: Order?) = if (private!!.pay()) {\n  private\n} else null", "go"),
        ('fun go(order: Order) = "${ order.pay() } }" + listOf(String?::plus)', "go"),
    ],
)
def test_calls_in_it_and_after_it_are_found(repo, edges, code, caller):
    found = edges({"A.kt": AROUND % code})
    assert {f"A.kt::{name} -> A.kt::Order.pay" for name in (caller, "last")} <= found
    assert Tenure(repo.root).index().partial == []


def test_a_real_error_is_still_reported(repo):
    repo.write({"A.kt": AROUND % "fun go( {"})
    assert [each.path for each in Tenure(repo.root).index().partial] == ["A.kt"]


def test_the_annotations_of_a_class_stay_with_it(edges):
    code = """
        import org.springframework.web.bind.annotation.*

        @RestController
        @RequestMapping("api/orders")
        class Orders {
          @PostMapping
          fun add() = 1
        }

        class Other
    """
    assert edges({"A.kt": code}, "handles") == {"route:POST /api/orders -> A.kt::Orders.add"}


def test_a_composable_may_be_a_method_or_an_extension(edges):
    files = {
        "Card.kt": "package parts\n@Composable fun RowScope.Card() {}",
        "Near.kt": "package shop\n@Composable fun RowScope.Near() {}\n@Composable fun RowScope.Text() {}",
        "Home.kt": """
            package shop
            import androidx.compose.material3.Text
            import parts.Card
            class Home {
              @Composable fun Content() { Row { Title("a"); Item(); Card(); Near(); Own(); Text() } }
              @Composable private fun Title(text: String) {}
              @Composable private fun RowScope.Item() {}
            }
            @Composable private fun RowScope.Own() {}
        """,
    }
    called = ("Home.kt::Home.Title", "Home.kt::Home.Item", "Card.kt::Card", "Near.kt::Near", "Home.kt::Own")
    assert edges(files) == {f"Home.kt::Home.Content -> {each}" for each in called}


@pytest.mark.parametrize(
    "code",
    [
        "all.associate { 1 to it.pay() }",
        "all.distinctBy { 1 }.maxByOrNull { 1 }?.pay()",
        "all.orEmpty().getOrNull(1)?.pay()",
        "byId.values.first().pay()",
        "byId.mapValues { it.value.pay() }",
    ],
)
def test_a_collection_passes_the_type_on(edges, code):
    found = edges({"A.kt": AROUND % f"fun go(all: List<Order>, byId: Map<Int, Order>) = {code}"})
    assert "A.kt::go -> A.kt::Order.pay" in found
