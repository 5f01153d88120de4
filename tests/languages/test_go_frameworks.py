import re

import pytest

from tenure import Tenure
from tenure.languages.go.tables import table_name

MODULE = {"go.mod": "module shop\n"}


def short(found):
    return {re.sub(r"\S+::|route:|table:", "", edge) for edge in found}


def test_net_http_patterns_and_nested_muxes(edges):
    main = """
        package main
        import "net/http"
        const version = "/v1"
        type Server struct{ mux *http.ServeMux }
        type Files struct{}
        func (Files) ServeHTTP(w http.ResponseWriter, r *http.Request) {}
        func (s *Server) item(w http.ResponseWriter, r *http.Request) {}
        func list(s *Server) http.Handler { return nil }
        func auth(next http.Handler) http.Handler { return next }
        func admin() http.Handler {
            inner := http.NewServeMux()
            inner.HandleFunc("DELETE /users/{id}", func(w http.ResponseWriter, r *http.Request) { list(nil) })
            var plain http.Handler = inner
            wrapped := auth(plain)
            return wrapped
        }
        func (s *Server) routes() {
            s.mux.HandleFunc("GET "+version+"/items/{id}", s.item)
            s.mux.Handle("POST example.com/items/{$}", auth(http.HandlerFunc(s.item)))
            s.mux.Handle("/files/{path...}", &Files{})
            s.mux.Handle("/admin/", http.StripPrefix("/admin", admin()))
            http.Handle("/all", list(s))
            http.Get("/not/a/route")
            cache.Get("/not/a/route", s.item)
        }"""
    assert short(edges(MODULE | {"main.go": main}, "handles")) == {
        "GET /v1/items/{id} -> Server.item",
        "POST /items/ -> Server.item",
        "ANY /files/{path} -> Files.ServeHTTP",
        "DELETE /admin/users/{id} -> admin.DELETE /users/{id}",
        "ANY /all -> list",
    }
    assert {"POST /items/ -> auth", "admin.DELETE /users/{id} -> list"} <= short(edges({}))


def test_gin_groups_pass_through_parameters_and_middleware_applies_from_then_on(edges):
    files = {
        "main.go": """
            package main
            import ("github.com/gin-gonic/gin"; "shop/users")
            func auth(strict bool) gin.HandlerFunc
            func audit(c *gin.Context) {}
            func main() {
                r := gin.Default()
                v1 := r.Group("/api")
                users.Public(v1.Group("/users"))
                v1.Use(auth(true))
                users.Private(v1.Group("/users", audit))
                r.Handle("PUT", "/files/*name", audit, users.Show)
                db.Group("name").Find(nil)
            }""",
        "users/users.go": """
            package users
            import "github.com/gin-gonic/gin"
            func Show(c *gin.Context) {}
            func Public(router *gin.RouterGroup) { router.GET("/:id", Show) }
            func Private(router gin.IRouter) {
                router = router.Group("/me")
                router.POST("", Show)
            }""",
    }
    routes = ("GET /api/users/{id}", "POST /api/users/me", "PUT /files/{name}")
    assert short(edges(MODULE | files, "handles")) == {f"{route} -> Show" for route in routes}
    before = short(edge for edge in edges({}) if edge.startswith("route:"))
    assert before == {"POST /api/users/me -> auth", "POST /api/users/me -> audit", "PUT /files/{name} -> audit"}


def test_chi_routes_mounts_and_fields(edges):
    files = {
        "main.go": """
            package main
            import ("net/http"; "github.com/go-chi/chi/v5")
            type API struct{ router chi.Router }
            func show(w http.ResponseWriter, r *http.Request) {}
            func paged(next http.Handler) http.Handler
            func notes(r chi.Router) { r.Method(http.MethodPut, "/{id:[0-9]+}", http.HandlerFunc(show)) }
            func main() {
                api := &API{router: chi.NewRouter()}
                r := chi.NewRouter()
                r.Route("/articles", func(r chi.Router) {
                    r.With(paged).Get("/", show)
                    r.Route("/notes", notes)
                    r.Group(func(r chi.Router) { r.Use(paged); r.Post("/search", show) })
                    r.Delete("/{id}", show)
                })
                r.Mount("/api", api.router)
                r.Mount("/old", old())
            }
            func old() chi.Router {
                r := chi.NewRouter()
                r.Get("/health", show)
                return r
            }""",
        "api.go": 'package main\nfunc (a *API) add() { a.router.Get("/health", show) }',
    }
    routes = ("GET /articles", "POST /articles/search", "PUT /articles/notes/{id}", "DELETE /articles/{id}")
    assert short(edges(MODULE | files, "handles")) == {
        f"{route} -> show" for route in (*routes, "GET /api/health", "GET /old/health")
    }
    assert short(edge for edge in edges({}) if edge.startswith("route:")) == {f"{each} -> paged" for each in routes[:2]}


def test_tables_come_from_queries_and_models(edges):
    files = {
        "models.go": """
            package shop
            import "gorm.io/gorm"
            type Base struct { ID uint `gorm:"primaryKey"` }
            type OrderItem struct { gorm.Model }
            type User struct { Base; Name string `gorm:"index"` }
            type Tag struct { Name string }
            type Report struct { Total int }""",
        "store.go": """
            package shop
            const byName = `-- name: ByName :one
                SELECT id FROM authors WHERE name = $1`
            func (User) TableName() string { return "accounts" }
            func (s *Store) migrate() { s.db.AutoMigrate(&Tag{}) }
            func (s *Store) list() (all []OrderItem) { s.db.Where("x").Find(&all); return }
            func (s *Store) count(n *Report) { s.db.Model(&Tag{}).Scan(n) }
            func (s *Store) rename(user *User) { s.db.Save(user); s.cache.Delete(&Tag{}) }
            func (s *Store) named() { s.db.Table("events e").Delete(nil) }
            func (s *Store) raw(at string) { s.db.Exec("UPDATE " + "stock SET n = " + at); log("Delete from it") }""",
    }
    assert short(edges(MODULE | files, "reads")) == {
        "byName -> authors",
        "Store.list -> order_items",
        "Store.count -> tags",
    }
    assert short(edges({}, "writes")) == {"Store.rename -> accounts", "Store.named -> events", "Store.raw -> stock"}
    mapped = short(edge for edge in edges({}, "references") if "table:" in edge)
    assert mapped == {"OrderItem -> order_items", "User -> accounts", "User.TableName -> accounts"}


@pytest.mark.parametrize(
    "pair", ["APIKey api_keys", "Category categories", "Address addresses", "Person people", "Settings settings"]
)
def test_a_model_is_named_as_gorm_names_it(pair):
    assert table_name(pair.split()[0]) == pair.split()[1]


@pytest.mark.parametrize(
    ("code", "routes"),
    [
        ('r.Group("/a").Use(show).POST("/b", show)', {"POST /a/b"}),
        ('a := r.Group("/a").Use(show); a.GET("/b", show)', {"GET /a/b"}),
        ('r.Match([]string{"GET", http.MethodHead}, "/a", show)', {"GET /a", "HEAD /a"}),
        ('v := r.Group("/v1"); v.GET("/a", show); v = r.Group("/v2"); v.GET("/b", show)', {"GET /v1/a", "GET /v2/b"}),
        ('http.HandleFunc(http.MethodGet+" /a", show)', {"GET /a"}),
    ],
)
def test_other_ways_to_add_a_route(edges, code, routes):
    main = 'package main\nimport ("net/http"; "github.com/gin-gonic/gin")\nfunc show() {}\n'
    found = edges(MODULE | {"main.go": f"{main}func main() {{ r := gin.New(); {code} }}"}, "handles")
    assert short(found) == {f"{route} -> show" for route in routes}


def test_generic_helpers_pass_their_type_on(edges):
    main = """
        package main
        import "gorm.io/gorm"
        type User struct{ gorm.Model }
        func (User) Greet() {}
        func Must[T any](value T, err error) T { return value }
        func load(db *gorm.DB) (User, error) { return gorm.G[User](db).Where("a").First(nil) }
        func main() { Must(load(nil)).Greet() }
    """
    assert "main -> User.Greet" in short(edges(MODULE | {"main.go": main}))
    assert short(edges({}, "reads")) == {"load -> users"}


@pytest.mark.parametrize(
    ("served", "handler", "middleware"),
    [
        ("list(store)", "list", []),
        ("auth(list(NewStore(1)))", "list", ["auth"]),
        ("logged(auth(list(store)))", "list", ["auth", "logged"]),
        ("chain(home, auth, logged)", "home", ["chain"]),
        ('chain(list(store), only("GET"))', "list", ["chain", "only"]),
        ("adapt(store, page, all...)", "page", ["adapt"]),
        ('http.TimeoutHandler(list(store), 3, "slow")', "list", []),
        ("either(home, list(store))", "list", ["either"]),
    ],
)
def test_a_handler_is_told_from_what_it_is_made_with(edges, served, handler, middleware):
    parts = """
        package main
        import "net/http"
        type Store struct{}
        type Middleware func(http.Handler) http.Handler
        func NewStore(size int) *Store { return nil }
        func list(s *Store) http.HandlerFunc { return nil }
        func home(w http.ResponseWriter, r *http.Request) {}
        func page(s *Store, c WebContext) {}
        func auth(next http.Handler) http.Handler { return nil }
        func logged(next http.Handler) http.Handler { return nil }
        func only(method string) Middleware { return nil }
        func either(a, b http.Handler) http.Handler { return nil }
        func chain(h http.Handler, all ...Middleware) http.Handler { return nil }
        func adapt(s *Store, h PageHandler, all ...Middleware) http.Handler { return nil }"""
    main = f"""
        package main
        import "net/http"
        func serve(all []Middleware) {{
            store := NewStore(1)
            http.Handle("GET /a", {served})
        }}"""
    assert short(edges(MODULE | {"main.go": main, "parts.go": parts}, "handles")) == {f"GET /a -> {handler}"}
    called = {edge.removeprefix("GET /a -> ") for edge in short(edges({})) if edge.startswith("GET /a")}
    assert called == set(middleware)


def test_chi_prefixes_that_are_joined_or_bare(edges):
    main = """
        package main
        import ("path"; "github.com/go-chi/chi/v5")
        const version = "v1"
        type Server struct{ router chi.Router }
        func show() {}
        func (s *Server) routes() {
            r := s.router
            r.Route(path.Join("/api", version, "items"), func(r chi.Router) {
                r.Route("/", func(r chi.Router) { r.Get("/", show) })
            })
        }"""
    assert short(edges(MODULE | {"main.go": main}, "handles")) == {"GET /api/v1/items -> show"}


def test_a_gin_route_may_follow_another(edges):
    main = """
        package main
        import "github.com/gin-gonic/gin"
        func show(c *gin.Context) {}
        func routes(e *gin.Engine) { e.Group("/v1").GET("/a", show).POST("/b", show) }"""
    assert short(edges(MODULE | {"main.go": main}, "handles")) == {"GET /v1/a -> show", "POST /v1/b -> show"}


def test_columns_that_a_model_embeds_are_no_table(repo):
    code = (
        'package shop\ntype Order struct {\n\tID int `gorm:"primaryKey"`\n\tAddress\n}\n'
        'type Address struct {\n\tCity string `gorm:"size:80"`\n}\ntype Listed struct {\n\tOrder\n}\n'
    )
    repo.write(MODULE | {"models.go": code})
    assert [each.name for each in Tenure(repo.root).tables().tables] == ["orders"]
