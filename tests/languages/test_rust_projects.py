"""What the conformance suite does not ask of Rust: axum's routes, SQL, documentation and the `use` reader."""

import pytest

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


def test_a_nested_router_keeps_its_prefix_through_a_wrapper_or_a_result(repo):
    code = """
        use axum::{routing::get, Router};
        async fn show() {}
        fn guarded(router: Router) -> Router { router }
        fn items() -> Result<Router, Error> { Ok(Router::new().route("/", get(show))) }
        fn app() -> Result<Router, Error> {
            let admin = Router::new().route("/stats", get(show));
            Ok(Router::new().route("/", get(show)).nest("/admin", guarded(admin)).nest("/items", items()?))
        }
    """
    repo.write({"Cargo.toml": FILES["Cargo.toml"], "src/main.rs": code})
    assert {each.route for each in Tenure(repo.root).routes().routes} == {"/", "/admin/stats", "/items"}


@pytest.mark.parametrize(
    "code",
    [
        "fn go(job: &(dyn Run + Send)) { job.run() }",
        "fn go(job: axum::Json<Job>) { job.run() }",
        "fn go(axum::Json(job): axum::Json<Job>) { job.run() }",
        "fn go(Path((id, job)): axum::extract::Path<(u32, Job)>) { job.run() }",
        "fn go(text: &str) { text.parse::<Job>().unwrap().run() }",
        "fn go(text: &str) { serde_json::from_str::<Job>(text)?.run() }",
        "fn go(jobs: Vec<Job>) { for job in jobs.into_iter().collect::<Vec<_>>() { job.run() } }",
    ],
)
def test_a_receiver_is_known(edges, code):
    found = edges({"lib.rs": f"trait Run {{ fn run(&self) {{}} }}\nstruct Job;\nimpl Run for Job {{}}\n{code}"})
    assert found == {"lib.rs::go -> lib.rs::Run.run"}


def test_a_test_makes_no_table(repo):
    code = 'fn make() { query("CREATE TABLE a (n int)"); }\n#[test]\nfn tries() { query("CREATE TABLE b (n int)"); }'
    assert [each.name for each in Tenure(repo.write({"lib.rs": code}).root).tables().tables] == ["a"]


@pytest.mark.parametrize(
    ("made", "nested"),
    [
        ('let items: Router<App> = Router::new().route("/a", get(show));', "items"),
        ('let items = Router::default().route("/a", get(show));', "items.clone()"),
        ('let items = guarded(Router::new().route("/a", get(show)), 3);', "items"),
        ('let items = guarded(Router::new().route("/a", get(show)), 3);', "items.into()"),
        ('let items = OpenApiRouter::new().routes(routes!(other)).route("/a", get(show));', "items"),
    ],
)
def test_a_router_in_a_local_keeps_its_prefix(repo, made, nested):
    code = f"""
        use axum::{{routing::get, Router}};
        async fn show() {{}}
        fn app() -> Router {{ {made} Router::new().nest("/items", {nested}) }}
    """
    repo.write({"Cargo.toml": FILES["Cargo.toml"], "src/main.rs": code})
    assert [each.route for each in Tenure(repo.root).routes().routes] == ["/items/a"]


def test_a_router_that_is_assigned_takes_the_later_routes(repo):
    code = """
        use axum::{middleware::from_fn, routing::get, Router};
        async fn show() {}
        async fn auth() {}
        fn api(debug: bool) -> Router {
            let mut app = Router::new().route("/items", get(show));
            if debug { app = app.route("/debug", get(show)); }
            app = app.layer(from_fn(auth));
            app = Router::new().nest("/v1", app);
            app = app.route("/health", get(show));
            app
        }
        fn app() -> Router { Router::new().nest("/api", api(true)) }
    """
    repo.write({"Cargo.toml": FILES["Cargo.toml"], "src/main.rs": code})
    with open_graph(find_project(repo.root)) as graph:
        edges = [edge for edge, _, _ in graph.all_edges() if edge.source.startswith("route:")]
    guarded = {"route:GET /api/v1/items", "route:GET /api/v1/debug"}
    assert {edge.source for edge in edges} == {*guarded, "route:GET /api/health"}
    assert {edge.source for edge in edges if edge.target == "src/main.rs::auth"} == guarded
