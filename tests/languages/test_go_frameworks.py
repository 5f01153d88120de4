import re

import pytest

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
