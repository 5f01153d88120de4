"""Routes, tables and deprecations in a Rails application."""

from tenure import Tenure
from tenure.languages.ruby import RUBY

FILES = {
    "config/routes.rb": """
Rails.application.routes.draw do
  root "posts#index"
  concern(:likeable) { post :like, on: :member }
  resources :posts, only: %i[index create], concerns: :likeable do
    collection { get "search(/:page)" }
    resources :replies, only: [:create, :destroy], shallow: true
  end
  namespace :api do
    scope "v1" do
      resource :user_profile, only: :show
    end
  end
  match "old/*rest" => "posts#index", via: [:get, :put]
  get "gone", to: redirect("/")
  draw :more
end
""",
    "config/routes/more.rb": 'get "more", to: "posts#index"\n',
    "lib/client.rb": 'get "not/a/route", to: "posts#index"\n',
    "app/controllers/posts_controller.rb": """
class PostsController < ApplicationController
  before_action :load_post, only: :like

  def index = Post.where(a: 1).visible.each(&:excerpt)
  def create = [PublishJob.perform_later, NewsMailer.with(a: 1).sent.deliver_later]
  def search = run("SELECT 1 FROM searches")
  def like = @post.replies.create!

  private

  def load_post
    @post = Post.find(params[:id])
  end
end

class RepliesController < ApplicationController
  def create; end
  def destroy; end
end

class API::UserProfilesController < ApplicationController
  def show; end
end
""",
    "app/jobs/publish_job.rb": "class PublishJob < ApplicationJob\n  def perform = Story.new.save\nend\n",
    "app/mailers/news_mailer.rb": "class NewsMailer < ApplicationMailer\n  def sent; end\nend\n",
    "app/models/post.rb": """
class ApplicationRecord < ActiveRecord::Base
  self.abstract_class = true
end

class Post < ApplicationRecord
  has_many :replies
  scope :visible, -> { where(hidden: false) }
  def excerpt; end
end

class Story < Post; end
class Post::Draft < ApplicationRecord; end
class Person < ApplicationRecord; end
class NoModel < StandardError; end

class Reply < ApplicationRecord
  self.table_name = "comments"
end

module Billing
  def self.table_name_prefix = "billing_"
  class Plan < ApplicationRecord; end
end
""",
    "db/schema.rb": 'ActiveRecord::Schema[7.1].define do\n  create_table "jobs" do |t|\n  end\nend\n',
    "db/migrate/1_make.rb": """
class Make < ActiveRecord::Migration[7.1]
  def up
    create_table :old
    rename_table :old, :new
  end

  def down = drop_table(:new)
end
""",
}


def test_routes_follow_resources_namespaces_and_scopes(named_edges):
    listing = ("GET /", "GET /posts", "GET /old/{rest}", "PUT /old/{rest}", "GET /more")
    assert {(route[6:], handler) for kind, route, handler in named_edges if kind == "handles"} == {
        *((route, "PostsController.index") for route in listing),
        ("POST /posts", "PostsController.create"),
        ("POST /posts/{id}/like", "PostsController.like"),
        ("GET /posts/search", "PostsController.search"),
        ("POST /posts/{post_id}/replies", "RepliesController.create"),
        ("DELETE /replies/{id}", "RepliesController.destroy"),
        ("GET /api/v1/user_profile", "API.UserProfilesController.show"),
    }


def test_queries_reach_tables_through_scopes_associations_filters_and_jobs(named_edges, repo):
    assert {edge for edge in named_edges if edge[0] in ("reads", "writes")} == {
        *(("reads", name, "table:posts") for name in ("PostsController.index", "PostsController.load_post")),
        ("reads", "Post.visible", "table:posts"),
        ("reads", "PostsController.search", "table:searches"),
        ("writes", "PostsController.like", "table:comments"),
        ("writes", "PublishJob.perform", "table:posts"),
    }
    assert {edge[1:] for edge in named_edges if edge[0] == "calls" and edge[1].startswith("PostsController.")} == {
        ("PostsController.index", "Post.visible"),
        ("PostsController.index", "Post.excerpt"),
        ("PostsController.create", "PublishJob.perform"),
        ("PostsController.like", "Post.replies"),
        ("PostsController.create", "NewsMailer.sent"),
    }
    tables = {table.name for table in Tenure(repo.root).tables().tables}
    assert tables == {"posts", "post_drafts", "people", "comments", "billing_plans", "jobs", "new", "searches"}


def test_deprecate_is_read_in_both_of_its_forms():
    source = b"""class A
      def a; end
      def b; end
      def c; end
      def d = 1
      def e
        ActiveSupport::Deprecation.warn("e goes away")
      end
      def f
        warn "Shop::Other#f is deprecated"
        warn "deprecated option" if x
      end
      deprecate :a, :d, 2030, 1
      deprecate :b, c: "it is slow", deprecator: Shop.deprecator
    end"""
    signs = {sign.holder.name: sign.message for sign in RUBY.read_markers(source, ".rb").signs()}
    assert signs == {
        "A.a": "Use `d` instead.",
        "A.b": "",
        "A.c": "it is slow",
        "A.e": "e goes away",
        "A.f": "Shop::Other#f is deprecated",
    }


def test_names_may_be_written_as_ruby_writes_them(repo):
    tenure = Tenure(repo.write(FILES).root)
    for name in ("API::UserProfilesController#show", "UserProfilesController#show"):
        assert [each.route for each in tenure.impact([name]).routes] == ["/api/v1/user_profile"]


def test_resources_that_multiply_are_cut_short():
    source = "Rails.application.routes.draw do\n" + "resources :a, :b, :c do\n" * 12 + "end\n" * 13
    assert RUBY.rules().extract(source.encode(), ".rb").problem == "more than 10,000 routes"


def test_a_migrations_own_model_keeps_no_table_alive(repo):
    migration = "class {} < ActiveRecord::Migration[7.0]\n  def up\n    {}\n  end\nend\n"
    own = "class Draft < ActiveRecord::Base; end\n"
    repo.write(
        {
            "db/migrate/1_add.rb": own + migration.format("Add", "create_table :drafts; Draft.create"),
            "db/migrate/2_rename.rb": migration.format("Rename", "rename_table :drafts, :notes"),
        }
    )
    assert [table.name for table in Tenure(repo.root).tables().tables] == ["notes"]
