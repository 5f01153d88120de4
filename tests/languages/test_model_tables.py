"""Which table a model maps, and which classes map none."""

from tenure import Tenure

FILES = {
    "app/models.php": r"""<?php
namespace App;
use Illuminate\Database\Eloquent\{Model, Relations\BelongsToMany, Relations\HasMany};

class Token extends \Laravel\Passport\Token {}
class Role extends Model {}
class Boss extends Role { protected $table = 'chiefs'; }
class User extends Model {
    /** @return HasMany<Token, $this> */
    function tokens(): HasMany { return $this->hasMany(Token::class); }
    /** @return BelongsToMany<Role, $this, Pivot> */
    function roles(): BelongsToMany { return $this->linked(); }
}
function logout(User $user) { $user->tokens()->delete(); }
function rename(User $user) { $user->roles()->update([]); }

class BaseResource extends \Illuminate\Http\Resources\Json\JsonResource {}
/** @mixin User */
class UserResource extends BaseResource {}
class ShortUserResource extends UserResource {}
/** @mixin Boss */
class BossResource extends BaseResource {}
function touch_it(UserResource $resource) { $resource->touch(); }
""",
    "app/models.rb": """
class ApplicationRecord < ActiveRecord::Base
  self.abstract_class = true
end
module Hiding
  def hide = update!(hidden: true)
end
class Post < ApplicationRecord
  include Hiding
end
class Tag < ApplicationRecord; end
""",
}


def test_documented_relations_mixins_and_concerns_write_the_tables_of_their_models(named_edges):
    assert {edge[1:] for edge in named_edges if edge[0] == "writes"} == {
        ("rename", "table:roles"),
        ("touch_it", "table:users"),
        ("Hiding.hide", "table:posts"),
    }


def test_a_table_comes_neither_from_a_mixin_nor_from_a_subclass(named_edges, repo):
    mapped = {"Role": "roles", "Boss": "chiefs", "User": "users", "Post": "posts", "Tag": "tags"}
    found = {edge[1:] for edge in named_edges if edge[0] == "references" and edge[2].startswith("table:")}
    assert found == {(model, f"table:{table}") for model, table in mapped.items()}
    assert {table.name for table in Tenure(repo.root).tables().tables} == set(mapped.values())
