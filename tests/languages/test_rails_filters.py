"""The filters that the routes of a Rails application run."""

from tenure import Tenure

FILES = {
    "config/routes.rb": """
Rails.application.routes.draw do
  resources :posts, only: %i[index show create]
  resources :pages, only: %i[index show]
end
""",
    "app/controllers/application_controller.rb": """
module Tracking
  included { after_action :track, only: :show }
  def track; end
end

class ApplicationController < ActionController::Base
  include Tracking
  before_action :authenticate
  around_action :localise, except: :create
  def locale_name; end

  private

  def authenticate; end
  def localise; end
end
""",
    "app/controllers/posts_controller.rb": """
class PostsController < ApplicationController
  skip_before_action :authenticate, only: :index
  skip_around_action :localise, if: :bot?
  before_action :load, except: READING
  with_options(only: :create) { before_action :limit }
  def index; end
  def show; end
  def create; end
  def load; end
  def limit; end
end
""",
    "app/controllers/pages_controller.rb": """
class PagesController < ApplicationController
  skip_before_action :authenticate
  skip_after_action :track, except: :index
  around_action :localise, only: :show
  def index; end
  def show; end
  def localise; end
end
""",
}


def test_routes_call_the_filters_that_their_controllers_declare_and_inherit(named_edges):
    authenticate, localise = "ApplicationController.authenticate", "ApplicationController.localise"
    assert {(source[6:], target) for kind, source, target in named_edges if kind == "calls" and ":" in source} == {
        ("GET /posts", localise),
        *(("GET /posts/{id}", each) for each in (authenticate, localise, "Tracking.track")),
        *(("POST /posts", each) for each in (authenticate, "PostsController.limit")),
        ("GET /pages/{id}", "PagesController.localise"),
    }


def test_a_public_helper_calls_no_filter(named_edges):
    assert not [edge for edge in named_edges if edge[1] == "ApplicationController.locale_name"]


def test_a_skip_that_is_added_changes_the_routes_of_a_filter(repo):
    def routes():
        return {each.route for each in Tenure(repo.root).impact(["authenticate"]).routes}

    repo.write(FILES)
    assert routes() == {"/posts", "/posts/{id}"}
    path = "app/controllers/posts_controller.rb"
    repo.write({path: FILES[path].replace("only: :index", "only: %i[index show]")})
    assert routes() == {"/posts"}


def test_the_generated_way_to_let_anyone_in_skips_authentication(repo):
    repo.write({path: code.replace("authenticate", "require_authentication") for path, code in FILES.items()})
    path = "app/controllers/posts_controller.rb"
    allowed = "allow_unauthenticated_access only: %i[index show]"
    repo.write({path: FILES[path].replace("skip_before_action :authenticate, only: :index", allowed)})
    assert {each.id for each in Tenure(repo.root).impact(["require_authentication"]).routes} == {"route:POST /posts"}
