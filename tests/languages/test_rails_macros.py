"""The methods that Rails and Devise define, and options that several calls share."""

from tenure import Tenure

WRITES = {
    "Post.find_each { |post| post.update!(a: 1) }": {"posts"},
    "Post.where(a: 1).find_each(&:destroy)": {"posts"},
    "Post.in_batches { |batch| batch.delete_all }": {"posts"},
    "Post.find_in_batches { |batch| batch.each(&:touch) }": {"posts"},
    "Post.draft.update_all(a: 1)": {"posts"},
    "Post.all.not_draft.delete_all": {"posts"},
    "Post.first.archived!": {"posts"},
    "Post.first.size_big!": {"posts"},
    "Post.first.big!": set(),
    "Post.size_big.delete_all": set(),
    "Cover.first.red_tone!": {"covers"},
    "Post.first.publish!": set(),
    "Post.first.create_cover!(a: 1)": {"covers"},
    "Post.first.create_cover": {"covers"},
    "Post.first.build_cover": set(),
    "Post.first.taggings << Tagging.new": {"taggings"},
    "Post.first.tags << Tag.new": {"taggings"},
    "Post.first.users << User.new": {"posts_users"},
    "Post.first.title << 'a'": set(),
    "Post.first.taggings.new.save": {"taggings"},
    "Post.where(a: 1).first_or_initialize.update(a: 2)": {"posts"},
    "Post.page(1).per(5).update_all(a: 1)": {"posts"},
    "current_user.posts.create!": {"posts"},
    "current_user.drafts.create!": {"posts"},
    "current_admin_user.touch": {"admin_users"},
    "current_tag.touch": set(),
}

FILES = {
    "app/models/all.rb": """
class Post < ActiveRecord::Base
  enum :status, { draft: 0, archived: 1 }
  enum :size, big: 0, prefix: true, scopes: false
  has_one :cover
  has_many :taggings
  has_many :tags, through: :taggings
  has_and_belongs_to_many :users
  def publish!; end
end
class Cover < ActiveRecord::Base
  enum color: %i[red], _suffix: :tone
end
class Tag < ActiveRecord::Base; end
class Tagging < ActiveRecord::Base; end
class User < ActiveRecord::Base
  devise :database_authenticatable
  has_many :posts
  with_options(class_name: "Post") { has_many :drafts }
end
class AdminUser < ActiveRecord::Base
  devise :database_authenticatable
end
""",
    "db/schema.rb": "create_join_table :posts, :users\n",
    "app/controllers/work_controller.rb": "\n".join(
        ["class WorkController", *(f"def case{at}\n{code}\nend" for at, code in enumerate(WRITES)), "end"]
    ),
    "config/routes.rb": """
Rails.application.routes.draw do
  with_options only: :index do
    resources :tags
    resources :posts, only: :create
  end
  with_options(only: :new) { |short| short.resources :covers }
  scope(only: :show) { resources :users }
  resource :site, except: %i[new create edit update destroy]
end
""",
}


def test_generated_methods_write_their_tables(named_edges):
    found = {
        code: {edge[2][6:] for edge in named_edges if edge[:2] == ("writes", f"WorkController.case{at}")}
        for at, code in enumerate(WRITES)
    }
    assert found == WRITES


def test_shared_options_limit_resources(repo):
    routes = {f"{each.method} {each.route}" for each in Tenure(repo.write(FILES).root).routes().routes}
    assert routes == {"GET /tags", "POST /posts", "GET /covers/new", "GET /users/{id}", "GET /site"}
