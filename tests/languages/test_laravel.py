"""Routes, tables and deprecations in a Laravel application."""

from tenure import Tenure
from tenure.languages.php import PHP

FILES = {
    "routes/web.php": r"""<?php
use App\Http\Controllers\{PostController, Ping};
use Illuminate\Support\Facades\Route;

Route::get('/', fn () => view('home'));
Route::match(['get', 'post'], 'ping/{host?}', Ping::class);
Route::prefix('admin')->middleware(['auth'])->group(function () {
    Route::group(['prefix' => 'old'], function () {
        Route::get('posts/{post:slug}', 'PostController@show')->name('old');
    });
    Route::controller(PostController::class)->group(function () {
        Route::delete('purge', 'purge');
    });
    require __DIR__ . '/more.php';
});
Route::resource('blogs.posts', PostController::class)->only(['store', 'show']);
""",
    "routes/more.php": "<?php Route::put('more', [App\\Http\\Controllers\\PostController::class, 'store']);",
    "routes/api.php": r"""<?php
Route::apiResource('posts', App\Http\Controllers\PostController::class)->except('index');
""",
    "app/Http/Controllers/PostController.php": r"""<?php
namespace App\Http\Controllers;

use App\Models\Post;
use Illuminate\Support\Facades\DB;

class Ping { public function __invoke() { return DB::select('SELECT 1 FROM pings'); } }

class Meter { public function add() {} }
class Meters extends Facade { protected static function getFacadeAccessor() { return Meter::class; } }
/** @mixin Meter */
class Gauge {}
function by_facade() { Meters::add(); }
function by_mixin(Gauge $gauge) { $gauge->add(); }

class PostController {
    public function store(Post $post) { $post->replies()->create([]); }
    public function show() { return Post::where('a', 1)->visible()->first()->excerpt(); }
    public function purge() { DB::table('drafts as d')->where('a', 1)->delete(); }
    public function update(Post $post) { foreach ($post->replies as $reply) { $reply->save(); } }
}
""",
    "app/Models/Post.php": r"""<?php
namespace App\Models;

abstract class Entity extends \Illuminate\Database\Eloquent\Model {}
class Post extends Entity {
    public function replies() { return $this->hasMany(Reply::class); }
    public function scopeVisible($query) {}
    public function excerpt() {}
}
class Reply extends Entity { protected $table = 'comments'; }
class Praise extends Reply {}
class PostCategory extends Entity {}
class NoModel extends \Exception { protected $table = 'none'; }
""",
    "database/migrations/2024_01_01_make.php": """<?php
return new class extends Migration {
    public function up() { Schema::create('jobs', fn () => 1); Schema::create('old', fn () => 1); }
    public function down() { Schema::dropIfExists('jobs'); }
};
""",
    "database/migrations/2024_02_01_rename.php": "<?php Schema::rename('old', 'new');",
    "database/migrations/2024_03_01_more.php": "<?php function add_markdown() { Schema::create('pages', fn () => 1); }",
}


def test_routes_take_the_prefixes_of_their_groups_and_files(named_edges):
    assert {(route[6:], handler) for kind, route, handler in named_edges if kind == "handles"} == {
        ("GET /ping/{host}", "Ping.__invoke"),
        ("POST /ping/{host}", "Ping.__invoke"),
        ("GET /admin/old/posts/{post}", "PostController.show"),
        ("DELETE /admin/purge", "PostController.purge"),
        ("PUT /admin/more", "PostController.store"),
        ("POST /blogs/{blog}/posts", "PostController.store"),
        ("GET /blogs/{blog}/posts/{post}", "PostController.show"),
        ("POST /api/posts", "PostController.store"),
        ("GET /api/posts/{post}", "PostController.show"),
        ("PUT /api/posts/{post}", "PostController.update"),
        ("PATCH /api/posts/{post}", "PostController.update"),
    }


def test_queries_reach_tables_scopes_and_the_methods_of_their_records(named_edges, repo):
    assert {edge for edge in named_edges if edge[0] in ("reads", "writes")} == {
        ("reads", "Ping.__invoke", "table:pings"),
        ("writes", "PostController.store", "table:comments"),
        ("reads", "PostController.show", "table:posts"),
        ("writes", "PostController.purge", "table:drafts"),
        ("writes", "PostController.update", "table:comments"),
    }
    assert {("calls", "PostController.show", f"Post.{name}") for name in ("scopeVisible", "excerpt")} <= named_edges
    tables = {table.name for table in Tenure(repo.root).tables().tables}
    assert tables == {"posts", "comments", "post_categories", "jobs", "new", "drafts", "pings", "pages"}


def test_attributes_and_warnings_deprecate_unless_they_depend_on_the_call():
    source = b"""<?php class A {
        #[\\Deprecated(message: 'use b() instead', since: '2.0')] function a() {}
        function c() { @trigger_error('c is deprecated', E_USER_DEPRECATED); }
        function d($x) { if ($x) { trigger_deprecation('acme', '1.0', 'no x'); } }
    }"""
    signs = [(sign.holder.name, sign.message) for sign in PHP.read_markers(source, ".php").signs()]
    assert signs == [("A.a", "use b() instead"), ("A.c", "c is deprecated")]


def test_facades_and_mixins_pass_calls_on(named_edges):
    assert {edge[1] for edge in named_edges if edge[::2] == ("calls", "Meter.add")} == {"by_facade", "by_mixin"}


def test_names_may_be_written_as_php_writes_them(repo):
    tenure = Tenure(repo.write(FILES).root)
    for name in (r"App\Http\Controllers\PostController::purge", "PostController->purge"):
        assert [each.route for each in tenure.impact([name]).routes] == ["/admin/purge"]
