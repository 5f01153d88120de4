"""What the conformance suite does not ask of Rust: axum's routes, SQL, documentation and the `use` reader."""

from tenure import Tenure
from tenure.graph import open_graph
from tenure.languages.rust.usage import USAGE
from tenure.repo.project import find_project

FILES = {
    "Cargo.toml": '[package]\nname = "api"\n[dependencies]\naxum = "0.8"\n',
    "migrations/1.sql": "create table users (id int);",
    "src/main.rs": """
use axum::{middleware, routing::get, Router};
mod users;
const API: &str = "/api";
fn app() -> Router {
    let private = Router::new().nest("/users", users::router()).route_layer(middleware::from_fn(auth));
    let app = Router::new().nest(API, private).route("/health", get(health));
    app.merge(Router::new().route("/old/:id", axum::routing::any(health))).with_state(())
}
async fn health() {}
async fn auth() {}
#[cfg(test)]
mod tests { fn app() { axum::Router::new().route("/tried", axum::routing::get(super::health)); } }
fn elsewhere(map: Map) { map.route("/not", health); }
""",
    "src/users.rs": """//! The people who sign in.
use axum::{extract::State, routing::get, Router};
pub fn router() -> Router<Db> { Router::new().route("/{id}", get(show).delete(remove)) }
struct Db;
impl Db { fn pool(&self) {} }
/// Shows one.
#[tracing::instrument]
async fn show(State(db): State<Db>) {
    sqlx::query!(r#"select id as "id!" from users where id = $1"#, 1).fetch_one(db.pool()).await;
}
async fn remove() { sqlx::query("DELETE FROM users WHERE id = $1"); }
""",
}


def test_routes_tables_and_docs(repo):
    repo.write(FILES)
    routes = {(each.method, each.route, each.handler) for each in Tenure(repo.root).routes().routes}
    assert routes == {
        ("GET", "/api/users/{id}", "src/users.rs::show"),
        ("DELETE", "/api/users/{id}", "src/users.rs::remove"),
        ("GET", "/health", "src/main.rs::health"),
        ("ANY", "/old/{id}", "src/main.rs::health"),
    }
    with open_graph(find_project(repo.root)) as graph:
        edges = {(edge.source, edge.kind, edge.target) for edge, _, _ in graph.all_edges()}
        assert edges >= {
            ("src/users.rs::show", "reads", "table:users"),
            ("src/users.rs::remove", "writes", "table:users"),
            ("src/users.rs::show", "calls", "src/users.rs::Db.pool"),
        }
        guarded = {source for source, _, target in edges if target == "src/main.rs::auth" and "::" not in source}
        assert len(guarded) == 2
        assert all("/api/users" in route for route in guarded)
        assert graph.symbol("src/users.rs::show").doc == "Shows one."
        assert graph.symbol("src/users.rs").doc == "The people who sign in."


def test_a_renamed_function_breaks_the_calls_through_its_module(repo):
    repo.write(FILES).commit()
    repo.write({"src/users.rs": FILES["src/users.rs"].replace("fn router", "fn routes")})
    assert [each.id for each in Tenure(repo.root).impact(diff="HEAD").broken] == ["src/main.rs::app"]


def test_a_use_tree_is_read_without_a_parser():
    assert USAGE.imports("pub(crate) use a::{\n    self,\n    b::{c as d, *},\n    e,\n};\nextern crate f;") == [
        ("a", "", "a"),
        ("a::b", "c", "d"),
        ("a::b", "*", ""),
        ("a", "e", "e"),
        ("f", "", "f"),
    ]
