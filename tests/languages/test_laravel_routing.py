"""How a Laravel application loads its routes, and the middleware that they run."""

from tenure import Tenure

MIDDLEWARE = ("Admin", "Audit", "Everywhere", "Json", "Locale")

FILES = {
    "bootstrap/app.php": r"""<?php
return Application::configure(basePath: dirname(__DIR__))
    ->withRouting(web: __DIR__.'/../routes/web.php', api: [__DIR__.'/../routes/api.php'], apiPrefix: 'v2')
    ->withMiddleware(function (Middleware $middleware) {
        $middleware->alias(['admin' => Admin::class])->append(Everywhere::class);
        $middleware->web(remove: [Admin::class], append: [Locale::class]);
        $middleware->appendToGroup('staff', ['admin', Audit::class . ':all']);
    })->create();
""",
    "app/Http/Kernel.php": "<?php class Kernel { protected $middlewareGroups = ['api' => [Json::class]]; }",
    "app/middleware.php": "<?php " + " ".join(f"class {name} {{ function handle() {{}} }}" for name in MIDDLEWARE),
    "routes/web.php": """<?php
Route::inertia('/about', 'About');
Route::post('ban', [C::class, 'ban'])->middleware('admin:strict');
Route::middleware('staff')->group(fn () => Route::get('desk', [C::class, 'desk']));
Route::middleware('staff')->group(function () {
    Route::get('open', [C::class, 'open'])->withoutMiddleware([Locale::class, 'admin']);
});
$find = fn () => Route::getRoutes()->get('GET');
""",
    "routes/api.php": """<?php
Route::prefix('s')->group(fn () => Route::singleton('profile', C::class)->except('edit'));
Route::apiSingleton('photos.thumb', C::class)->creatable();
Route::singleton('avatar', C::class)->destroyable()->only('destroy', 'store');
Route::get('bare', C::class)->withoutMiddleware('api');
""",
}


def test_routes_take_the_api_prefix_and_may_be_singletons(repo):
    assert {f"{each.method} {each.route}" for each in Tenure(repo.write(FILES).root).routes().routes} == {
        *("GET /about", "POST /ban", "GET /desk", "GET /open", "GET /v2/bare", "DELETE /v2/avatar"),
        *(f"{method} /v2/s/profile" for method in ("GET", "PUT", "PATCH")),
        *(f"{method} /v2/photos/{{photo}}/thumb" for method in ("GET", "POST", "PUT", "PATCH", "DELETE")),
    }


def test_routes_call_middleware_by_alias_and_by_group(named_edges):
    expected = {
        "GET /about": "Locale",
        "POST /ban": "Locale Admin",
        "GET /desk": "Locale Admin Audit",
        "GET /open": "",
        "DELETE /v2/avatar": "Json",
        "GET /v2/bare": "",
    }
    for route, classes in expected.items():
        found = {edge[2] for edge in named_edges if edge[:2] == ("calls", f"route:{route}")}
        assert found == {f"{name}.handle" for name in ("Everywhere", *classes.split())}, route
