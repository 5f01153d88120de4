"""SwiftUI's ways to reach a model."""

FILES = {
    "Models.swift": """
        final class Store {
            var name = ""
            func save() {}
        }
        struct List { init(id: String) {} }
    """,
    "Screen.swift": """
        import SwiftUI
        struct Screen: View {
            @Environment(Store.self) private var store
            @State var draft = Store()
            var button: some View { Button("Save") { store.save() } }
            var field: some View { TextField("", text: $draft.name) }
            var rows: some View { List { Text("a") } }
            func add() { List(id: "a") }
        }
    """,
}


def test_the_environment_gives_the_type_that_it_is_asked_for(named_edges):
    assert ("calls", "Screen.button", "Store.save") in named_edges


def test_a_binding_stands_for_its_property(named_edges):
    assert {target for _, source, target in named_edges if source == "Screen.field"} == {"Screen.draft", "Store.name"}


def test_a_view_is_not_the_model_of_its_name(named_edges):
    assert {source for kind, source, target in named_edges if (kind, target) == ("calls", "List")} == {"Screen.add"}
