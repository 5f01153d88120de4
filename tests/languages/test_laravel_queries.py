"""What Laravel calls by name: scopes, relations, policies and jobs. And who the signed-in user is."""

from tenure.graph import open_graph
from tenure.repo.project import find_project

REACHED = {
    "Post::query()->when(true, fn ($q) => $q->published())": "posts Post.scopePublished",
    "Post::where(function (Builder $q) { $q->orWhere(fn ($r) => $r->published()); })": "posts Post.scopePublished",
    "User::whereHas('posts', fn (Builder $q) => $q->published())": "users posts User.posts Post.scopePublished",
    "User::with(['posts' => fn ($q) => $q->popular()])": "users posts User.posts Post.popular",
    "User::withCount(['notes', 'posts as all'])": "users notes posts User.notes User.posts",
    "Post::with('author.notes:id')": "posts users notes Post.author User.notes",
    "$post->load('author')": "users Post.author",
    "$post->has('publish')": "posts",
    "view('a')->with('author', 1)": "",
    "Post::popular()->first()->publish()": "posts Post.popular Post.publish",
    "Post::whereSlug('a')->orWhereTitle('b')->first()->publish()": "posts Post.publish",
    "$this->authorize('publish', $post)": "PostPolicy.publish",
    "$this->authorizeForUser($other, 'publish', $post)": "PostPolicy.publish",
    "Gate::forUser($other)->denies('view-any', Post::class)": "PostPolicy.viewAny",
    "Gate::any(['publish', 'viewAny'], [$post, 1])": "PostPolicy.publish PostPolicy.viewAny",
    "$other->check('publish', $post)": "",
    "$other->can('publish', $other)": "",
    "$other->cannot('edit', [new Note, $post])": "Note Rules.edit",
    "$other->can('edit', User::class)": "Stated.edit",
    "dispatch(new Sync)": "Sync Sync.handle",
    "$request->user()->notes()->create([])": "notes User.notes",
    "Auth::user()->save()": "users",
    "auth()->user()?->save()": "users",
    "auth('admin')->user()->save()": "",
    "$other->user()->save()": "",
    "$this->user()->save()": "",
    "$post->notes()->attach(1)": "note_post Post.notes",
    "$post->fans()->sync([])": "likes Post.fans",
    "$post->computed()->detach()": "Post.computed",
    "$post->author()->toggle()": "Post.author",
}

CASES = "\n".join(f"function case{at}(Post $post, $request, $other) {{ {code}; }}" for at, code in enumerate(REACHED))

FILES = {
    "database/migrations/1.php": "<?php Schema::create('note_post'); Schema::create('likes');",
    "_ide_helper_models.php": r"""<?php
/**
 * A helper file for your Eloquent Models
 */
namespace App { class Post extends \Eloquent { function publish() {} } }
""",
    "app/all.php": r"""<?php
namespace App;
use Illuminate\Database\Eloquent\{Attributes\Scope, Attributes\UsePolicy, Builder, Model};
use Illuminate\Support\Facades\{Auth, Gate};

class Post extends Model {
    function scopePublished($query) {}
    #[Scope] protected function popular(Builder $query): void { $query->published(); }
    function publish() {}
    function author() { return $this->belongsTo(User::class); }
    function notes() { return $this->belongsToMany(Note::class)->withPivot('at'); }
    function fans() { return $this->belongsToMany(User::class, 'likes'); }
    function computed() { return $this->belongsToMany(User::class, $this->name); }
}
class Note extends Model {}
#[UsePolicy(Stated::class)]
class User extends \Illuminate\Foundation\Auth\User {
    function posts() { return $this->hasMany(Post::class); }
    function notes() { return $this->hasMany(Note::class); }
}
class PostPolicy { function publish() {} function viewAny() {} }
class NotePolicy { function edit() {} }
class Rules { function edit() {} }
class Stated { function edit() {} }
class AuthServiceProvider extends Provider { protected $policies = [Note::class => Rules::class]; }
class Sync { function handle() {} }
class StoreRequest extends FormRequest { function rules() { $this->user()->notes(); } }
"""
    + f"class Work {{ {CASES} }}",
}


def test_each_call_reaches_just_what_laravel_runs(repo):
    with open_graph(find_project(repo.write(FILES).root)) as graph:
        edges = [edge for edge, _, _ in graph.all_edges(guesses=True) if edge.kind in ("calls", "reads", "writes")]
    for at, (code, reached) in enumerate(REACHED.items()):
        found = {edge.target.rpartition(":")[2] for edge in edges if edge.source.endswith(f".case{at}")}
        assert found == set(reached.split()), code


def test_a_scope_is_given_a_query_and_a_form_request_knows_its_user(named_edges):
    assert ("calls", "Post.popular", "Post.scopePublished") in named_edges
    assert ("calls", "StoreRequest.rules", "User.notes") in named_edges


def test_an_editors_stubs_declare_nothing(repo):
    with open_graph(find_project(repo.write(FILES).root)) as graph:
        assert {each.path for each in graph.named("publish")} == {"app/all.php"}
