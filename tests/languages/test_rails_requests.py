"""The actions that Rails' tests ask for."""

import pytest

ROUTES = """
Rails.application.routes.draw do
  root "pages#home"
  get "about-us", to: "pages#about"
  get "p/:id", to: "pages#show", as: :page
  get "about_us", to: "pages#show"
  resources :posts do
    post :publish, on: :member
    collection { get :search }
    get :preview
    resources :comments, shallow: true
  end
  resources :sheep, only: %i[index show]
  namespace :admin do
    get :report
    resources :posts, as: :stories, only: :index
    resource(:profile, only: %i[show new]) { get :photo }
  end
end
"""
ACTIONS = "home about show index new edit update create destroy publish search preview report photo"
CONTROLLERS = ("Pages", "Posts", "Comments", "Sheep", "Admin", "Admin::Posts", "Admin::Profiles")
REQUESTS = {
    "visit root_path": "Pages.home",
    "get about_us_url": "Pages.about",
    "get page_path(1)": "Pages.show",
    "get posts_path": "Posts.index",
    "post posts_path, params: {}": "Posts.create",
    "get new_post_path": "Posts.new",
    "get edit_post_path(1)": "Posts.edit",
    "put post_path 1": "Posts.update",
    "delete(post_url(1))": "Posts.destroy",
    "post publish_post_path(1)": "Posts.publish",
    "get search_posts_path": "Posts.search",
    "get post_preview_path(1)": "Posts.preview",
    "get new_post_comment_path(1)": "Comments.new",
    "get post_comments_path(1)": "Comments.index",
    "get comment_path(1)": "Comments.show",
    "get sheep_index_path": "Sheep.index",
    "get sheep_path(1)": "Sheep.show",
    "get admin_report_path": "Admin.report",
    "get admin_stories_path": "Admin.Posts.index",
    "get new_admin_profile_path": "Admin.Profiles.new",
    "get photo_admin_profile_path": "Admin.Profiles.photo",
    "delete posts_path": "",
    "get admin_posts_path": "",
    "get posts_path + '/x'": "",
    "get posts_path(1).sub('a', 'b')": "",
    "client.get posts_path": "",
    "posts_path = '/'; get posts_path": "",
    "get search_posts_url": "",
}
BODY = "".join(f"def {action}; end\n" for action in ACTIONS.split())
CASES = "".join(f"def test_{at}\n  {request}\nend\n" for at, request in enumerate(REQUESTS))

FILES = {
    "config/routes.rb": ROUTES,
    "app/controllers/all.rb": "".join(f"class {name}Controller\n{BODY}end\n" for name in CONTROLLERS),
    "test/site_test.rb": f"class SiteTest\n{CASES}def search_posts_url; end\nend\n",
    "spec/posts_spec.rb": "RSpec.describe PostsController do\n  it('lists') { get :index }\n  get :gone\nend\n",
}


@pytest.fixture
def called(named_edges):
    return {(source, target) for kind, source, target in named_edges if kind == "calls" and "Controller." in target}


def test_a_request_by_a_routes_name_calls_its_action(called):
    found = {(source, target.replace("Controller", "")) for source, target in called if source.startswith("SiteTest")}
    assert found == {(f"SiteTest.test_{at}", action) for at, action in enumerate(REQUESTS.values()) if action}


def test_it_refers_to_the_controller_and_so_reaches_the_filters(named_edges):
    assert ("references", "SiteTest.test_0", "PagesController") in named_edges


def test_a_controllers_spec_calls_the_action_that_it_names(called):
    assert {target for source, target in called if not source.startswith("SiteTest")} == {"PostsController.index"}


def test_a_route_that_names_no_controller_has_that_of_its_namespace(named_edges):
    assert ("handles", "route:GET /admin/report", "AdminController.report") in named_edges
