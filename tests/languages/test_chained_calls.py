"""Chains of calls, in the languages where a name after a dot may be an extension."""

import pytest

from tenure.graph import open_graph
from tenure.graph.org.outside import outside_uses
from tenure.repo.project import find_project

KOTLIN = """
import org.outside.Client
class Order { fun ship() {} }
class Builder {
    fun add(count: Int): Builder = this
    fun each(visit: (Order) -> Unit): Builder = this
    fun build(): Order = Order()
    fun client(): Client = Client()
}
fun Builder.twice(): Builder = this
fun run(start: Builder) {
%s
}"""
CSHARP = """
using Outside;
class Order { public void ship() {} }
class Builder {
    public Builder add(int count) => this;
    public Builder each(System.Action<Order> visit) => this;
    public Order build() => null;
    public Outside.Client client() => null;
}
static class More { public static Builder twice(this Builder builder) => builder; }
class Main { void run(Builder start) {
%s
} }"""
LANGUAGES = pytest.mark.parametrize(("path", "code"), [("Main.kt", KOTLIN), ("Main.cs", CSHARP)], ids=["kt", "cs"])
LINKS = ".add(1).twice()"


def called(found):
    return {edge.rpartition("::")[2].rpartition(".")[2] for edge in found if "run -> " in edge}


@LANGUAGES
def test_a_chain_is_followed_at_the_end_of_a_long_function(edges, path, code):
    body = f"start{LINKS * 5};\n" * 30 + f"start{'.add(1)' * 20}.build().ship();"
    assert {"build", "ship"} <= called(edges({path: code % body}))


@LANGUAGES
def test_a_lambda_late_in_a_chain_is_given_its_type(edges, path, code):
    visit = ".each { it.ship() }" if path.endswith(".kt") else ".each(order => order.ship())"
    assert "ship" in called(edges({path: code % f"start{LINKS * 20}{visit};"}))


@LANGUAGES
def test_a_use_of_another_package_is_found_after_a_long_chain(repo, path, code):
    with open_graph(find_project(repo.write({path: code % f"start{LINKS * 20}.client().send();"}).root)) as graph:
        assert any(names[-3:] == ("Client", "()", "send") for *_, names in outside_uses(graph))


def test_the_receiver_chooses_among_extension_properties_of_a_class(edges):
    code = """
    class Request { fun again() {} }
    class Response { fun close() {} }
    class Codec {
        val Request.other: Response get() = Response()
        val Response.other: Request get() = Request()
        fun run(request: Request, response: Response) {
            request.other.close()
            response.other.again()
        }
    }"""
    assert {"close", "again"} <= called(edges({"Codec.kt": code}))
