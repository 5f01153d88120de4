"""A part of a route's path that is computed shows as a hole. It is never dropped, which would name another route."""

import pytest

from tenure import Tenure

RAILS = """
Rails.application.routes.draw do
  %w[v1 v2].each do |version|
    scope("/api/#{version}") { get "ping", to: "pings#show" }
    namespace(version) { resources :books, only: :index }
    get "/old/#{version}/list", to: "pings#show"
    post "/old/#{version}" => "pings#show"
  end
  scope(path: ADMIN) { get "panel", to: "pings#show" }
  scope(module: :shop) { get "cart", to: "carts#show" }
end
"""
LARAVEL = """<?php
foreach (['v1', 'v2'] as $version) {
    Route::prefix("api/$version")->group(function () { Route::get('ping', Ping::class); });
    Route::post('old/' . $version, Ping::class);
}
Route::group(['prefix' => config('admin.path')], function () { Route::get('panel', Ping::class); });
Route::prefix('')->group(function () { Route::get('/', Ping::class); });
"""
AXUM = """
use axum::{routing::get, Router};
const SHOP: &str = "/shop";
async fn ping() {}
pub fn app(version: &str) -> Router {
    Router::new()
        .route(SHOP, get(ping))
        .route(&format!("{SHOP}/carts/{{id}}"), get(ping))
        .nest(&format!("/api/{version}"), Router::new().route("/ping", get(ping)))
        .nest(version, Router::new().route("/panel", get(ping)))
}
"""
MINIMAL_API = """
var app = WebApplication.Create();
foreach (var version in versions) app.MapGroup(version).MapGet("/ping", () => 1);
app.Map("/any", (int id) => id);
app.Map("/branch", branch => branch.Run(handler));
"""
CASES = {
    "config/routes.rb": (
        RAILS,
        {"GET /api/{}/ping", "GET /{}/books", "GET /old/{}/list", "POST /old/{}", "GET /{}/panel", "GET /cart"},
    ),
    "routes/web.php": (LARAVEL, {"GET /api/{}/ping", "POST /old/{}", "GET /{}/panel", "GET /"}),
    "src/lib.rs": (AXUM, {"GET /shop", "GET /shop/carts/{id}", "GET /api/{version}/ping", "GET /{}/panel"}),
    "Program.cs": (MINIMAL_API, {"GET /{}/ping", "ANY /any"}),
}


@pytest.mark.parametrize("path", CASES)
def test_computed_parts_of_a_path_are_holes(repo, path):
    source, expected = CASES[path]
    routes = Tenure(repo.write({path: source}).root).routes().routes
    assert {f"{each.method} {each.route}" for each in routes} == expected


SPRING = '@RestController class Files { @GetMapping("%s") void show() {} }'
ASP_NET = 'var app = WebApplication.Create(); app.MapGet("%s", () => 1);'
HONO = "import { Hono } from 'hono'\nconst app = new Hono()\napp.get('%s', (c) => c)"
EXPRESS = "import express from 'express'\nconst app = express()\napp.get('%s', (req, res) => res)"


@pytest.mark.parametrize(
    ("path", "source", "served"),
    [
        ("Files.java", SPRING % "/files/{name:[^/]+}/raw", "/files/{name}/raw"),
        ("Files.java", SPRING % "/{name:[a-z]+}-{year:[0-9]{4}}.jar", "/{name}-{year}.jar"),
        ("Program.cs", ASP_NET % "/on/{day:regex(^[0-9]{{2}}/[0-9]{{2}}$)}/{id:int}", "/on/{day}/{id}"),
        ("app.ts", HONO % "/files/:name{[^/]{1,9}}/:id{[0-9]+}", "/files/{name}/{id}"),
        ("app.ts", EXPRESS % "/files/:name([^/]+)/:from([0-9]+)-:to([0-9]+)", "/files/{name}/{from}-{to}"),
        ("app.ts", EXPRESS % "/files/:name([(a-z]+)/raw", "/files/{name}/raw"),
    ],
)
def test_a_constraint_is_left_out_whatever_it_holds(repo, path, source, served):
    assert [each.route for each in Tenure(repo.write({path: source}).root).routes().routes] == [served]
