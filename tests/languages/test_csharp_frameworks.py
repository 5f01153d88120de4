"""ASP.NET's routes, Entity Framework's tables, and the projects around them."""

import codecs

from tenure.graph import open_graph
from tenure.graph.manifests import project_manifests
from tenure.repo.project import find_project

CONTROLLERS = {
    "Base.cs": """
        [ApiController, Route(Paths.Api + "/[controller]")]
        public abstract class ApiBase : ControllerBase {}
        static class Paths { public const string Api = "api"; public const string One = "{id:int}"; }
    """,
    "Orders.cs": """
        public class OrdersController : ApiBase {
            [HttpGet] public Task<IActionResult> List() => null;
            [HttpGet(Paths.One), HttpHead("{id?}")] public Order One(int id) => null;
            [HttpPost, Route("[action]")] public void PayAsync() {}
            [HttpDelete("~/purge/{*rest}")] public void Purge() {}
            [NonAction] public IActionResult Helper() => null;
            private IActionResult Hidden() => null;
        }
        public class HomeController : Controller { public IActionResult Index() => null; }
    """,
    "Program.cs": """
        var app = WebApplication.Create();
        var api = app.MapGroup("v1").RequireAuthorization();
        var todos = api.MapGroup("/todos").WithTags("Todos");
        todos.MapGet("/", () => Todos.All());
        todos.MapPost("{id}", Todos.Add).WithName("add");
        api.MapGroup("notes").MapNotes();
        Todos.Map(api);
        app.MapMethods("ping", new[] { "HEAD", HttpMethods.Options }, Ping);
        void Ping() {}
    """,
    "Todos.cs": """
        static class Todos {
            public static void All() {}
            public static void Add(int id) {}
            public static void MapNotes(this RouteGroupBuilder group) { group.MapPut("/{id}", Add); }
            public static void Map(IEndpointRouteBuilder group) { group.MapDelete("all", All); }
        }
    """,
}

ENTITIES = {
    "Model.cs": """
        class Order {}
        class Rush : Order {}
        [Table("people")] class Person {}
        class Line {}
        class Loose {}
        record Place(int Id) : IRequest;
    """,
    "Context.cs": """
        class Context : DbContext {
            public DbSet<Order> Orders => Set<Order>();
            public DbSet<Person> Persons { get; set; }
            public DbSet<Line> Lines { get; set; }
            void OnModelCreating(ModelBuilder model) {
                model.Entity<Line>(line => {
                    line.OwnsOne(each => each.Price, price => price.ToTable("prices"));
                    line.ToTable("order_lines");
                });
            }
        }
        interface IRepository<T> { void Add(T row); T GetOne(); }
    """,
    "Work.cs": """
        class Work(Context db, IRepository<Person> people, List<Order> kept, IMediator mediator) {
            void Read() => db.Orders.Where(order => true).ToListAsync();
            void Query() { var all = from line in db.Lines select line; }
            void Add() => db.Set<Person>().Add(null);
            void Attach() { db.Add(new Rush()); db.Add(new Loose()); }
            void Purge() => db.Lines.Where(line => true).ExecuteDeleteAsync();
            void Stored() => people.Add(people.GetOne());
            void InMemory() { kept.Add(new Order()); kept.Where(order => true); }
            void Raw(int id) => Run($"UPDATE people SET age = 1 WHERE id = {id}");
            void Send() => mediator.Send(new Place(1));
        }
        class Placer : IRequestHandler<Place> { public Task Handle(Place request, CancellationToken token) => null; }
    """,
}


def edges(repo, files, *kinds):
    with open_graph(find_project(repo.write(files).root)) as graph:
        found = [edge for edge, _, _ in graph.all_edges() if edge.kind in kinds]
    return {(edge.source.rpartition("::")[2], edge.kind, edge.target.rpartition("::")[2]) for edge in found}


def test_controllers_and_minimal_apis_declare_routes(repo):
    assert {(route[6:], handler) for route, _, handler in edges(repo, CONTROLLERS, "handles")} == {
        ("GET /api/Orders", "OrdersController.List"),
        ("GET /api/Orders/{id}", "OrdersController.One"),
        ("HEAD /api/Orders/{id}", "OrdersController.One"),
        ("POST /api/Orders/Pay", "OrdersController.PayAsync"),
        ("DELETE /purge/{rest}", "OrdersController.Purge"),
        ("ANY /Home/Index", "HomeController.Index"),
        ("GET /v1/todos", "GET /"),
        ("POST /v1/todos/{id}", "Todos.Add"),
        ("PUT /v1/notes/{id}", "Todos.Add"),
        ("DELETE /v1/all", "Todos.All"),
        ("HEAD /ping", "Ping"),
        ("OPTIONS /ping", "Ping"),
    }


def routes(repo, source):
    return {(route[6:], handler) for route, _, handler in edges(repo, {"A.cs": source}, "handles")}


def test_the_nearest_template_and_area_hide_those_above(repo):
    source = """
        [Area("a"), Route("api/[controller]")] public class Base : ControllerBase {}
        [Area("b"), Route("z/[area]")] public class Mid : Base {}
        public class ListController : Mid { [HttpGet] public int Get() => 1; [HttpPost("add")] public void Add() {} }
    """
    assert routes(repo, source) == {("GET /z/b", "ListController.Get"), ("POST /z/b/add", "ListController.Add")}


def test_accept_verbs_names_the_methods_and_may_give_the_template(repo):
    source = """
        [Route("lines")] public class LinesController : ControllerBase {
            [AcceptVerbs("put", "POST", Route = "get", Name = "delete")] public void Save() {}
            [AcceptVerbs("GET", "HEAD"), Route("all")] public void All() {}
        }
        public class HomeController : Controller {
            [AcceptVerbs(HttpVerbs.Get | HttpVerbs.Post)] public ActionResult Find() => null;
        }
    """
    assert routes(repo, source) == {
        ("PUT /lines/get", "LinesController.Save"),
        ("POST /lines/get", "LinesController.Save"),
        ("GET /lines/all", "LinesController.All"),
        ("HEAD /lines/all", "LinesController.All"),
        ("GET /Home/Find", "HomeController.Find"),
        ("POST /Home/Find", "HomeController.Find"),
    }


def test_a_class_that_is_no_controller_serves_nothing_and_nor_do_its_subclasses(repo):
    source = """
        [Route("[controller]")] public class OpenController : ControllerBase { [HttpGet] public void All() {} }
        [NonController] public class ShutController : OpenController { [HttpPost("/add")] public void Add() {} }
        public class HeirController : ShutController { [HttpPut("one")] public void Put() {} }
    """
    assert routes(repo, source) == {("GET /Open", "OpenController.All")}


def test_an_action_is_served_by_each_controller_that_inherits_it(repo):
    source = """
        public abstract class Crud<T> : ControllerBase {
            [HttpGet("{id}")] public virtual IActionResult One(int id) => null;
            [HttpPost] public void Add(T row) {}
        }
        [Route("api/[controller]")] public abstract class Api<T> : Crud<T> {}
        public class LinesController : Api<int> { public override IActionResult One(int id) => null; }
        [Route("by/[action]")] public class NamedController : Api<int> {}
        public class PlainController : Crud<int> {}
        [Route("v1")] public class OldController : ControllerBase { [HttpGet("ping")] public void Ping() {} }
        [Route("v2"), Route("latest")] public class NewController : OldController {}
        public abstract class UnusedController : ControllerBase { [HttpGet("never")] public void Never() {} }
    """
    assert routes(repo, source) == {
        *[(f"GET {path}/{{id}}", "Crud.One") for path in ("/api/Lines", "/by/One", "")],
        *[(f"POST {path}", "Crud.Add") for path in ("/api/Lines", "/by/Add", "/Plain/Add")],
        *[(f"GET /{version}/ping", "OldController.Ping") for version in ("v1", "v2", "latest")],
    }


def test_an_update_gives_an_abstract_controller_its_first_routes(repo):
    base = 'public abstract class Crud : ControllerBase { [HttpGet("{id}")] public void One(int id) {} }'
    assert not edges(repo, {"Crud.cs": base}, "handles")
    assert routes(repo, '[Route("lines")] public class Lines : Crud {}') == {("GET /lines/{id}", "Crud.One")}
    assert not routes(repo, "")


def test_entries_factories_and_finds_reach_their_tables(repo):
    source = """
        class Work(Context db, IDbContextFactory<Context> factory) {
            void Mark(Order order) { db.Entry(order).State = EntityState.Modified; }
            void Either(Line line) { var it = db.Attach(line); it.State = a ? EntityState.Added : EntityState.Deleted; }
            void Forget(Order order) { db.Entry(order).State = EntityState.Detached; }
            void Copy(Order order) => db.Entry(order).CurrentValues.SetValues(null);
            void Find() => db.FindAsync<Order>(1);
            void Made() { using var made = factory.CreateDbContext(); made.Orders.Add(null); }
            async void Awaited() { await using var made = await factory.CreateDbContextAsync(); made.Lines.Any(); }
        }
    """
    assert edges(repo, ENTITIES | {"Work.cs": source}, "reads", "writes") == {
        ("Work.Mark", "writes", "table:Orders"),
        ("Work.Either", "writes", "table:order_lines"),
        ("Work.Copy", "writes", "table:Orders"),
        ("Work.Find", "reads", "table:Orders"),
        ("Work.Made", "writes", "table:Orders"),
        ("Work.Awaited", "reads", "table:order_lines"),
    }


def test_identity_names_its_tables_unless_the_context_does(repo):
    source = """
        class Member : IdentityUser {}
        class Rank : IdentityRole {}
        class Context : IdentityDbContext<Member, Rank, string> {
            public DbSet<Member> Members { get; set; }
            void OnModelCreating(ModelBuilder model) {
                model.Entity<Rank>().ToTable("ranks");
                model.Entity<IdentityUserLogin<string>>().ToTable("logins");
            }
        }
        class Work(Context db) {
            void Users() => db.Users.ToList();
            void Members() => db.Members.ToList();
            void Roles() => db.Roles.ToList();
            void Logins() => db.UserLogins.ToList();
            void Grant() => db.UserRoles.Add(null);
        }
    """
    assert edges(repo, {"A.cs": source}, "reads", "writes") == {
        ("Work.Users", "reads", "table:AspNetUsers"),
        ("Work.Members", "reads", "table:AspNetUsers"),
        ("Work.Roles", "reads", "table:ranks"),
        ("Work.Logins", "reads", "table:logins"),
        ("Work.Grant", "writes", "table:AspNetUserRoles"),
    }


def test_the_tables_are_those_that_the_migrations_leave(repo):
    first = """class First : Migration {
        void Up(MigrationBuilder to) {
            to.CreateTable(name: "kept", columns: table => new {});
            to.CreateTable(name: "old", columns: table => new {});
            to.Sql("UPDATE gone SET a = 1");
        }
        void Down(MigrationBuilder to) { to.DropTable(name: "kept"); }
    }"""
    second = """class Second : Migration {
        void Up(MigrationBuilder to) {
            to.DropTable("gone");
            to.RenameTable(name: "old", newName: "renamed");
            to.RenameTable(name: "kept", newSchema: "other");
        }
    }"""
    with open_graph(find_project(repo.write({"1_First.cs": first, "2_Second.cs": second}).root)) as graph:
        assert {table.id for table in graph.wired("table")} == {"table:kept", "table:renamed"}


def test_tables_are_named_read_and_written_as_entity_framework_does(repo):
    found = edges(repo, ENTITIES, "reads", "writes", "calls")
    assert {edge for edge in found if edge[1] != "calls"} == {
        ("Work.Read", "reads", "table:Orders"),
        ("Work.Query", "reads", "table:order_lines"),
        ("Work.Add", "writes", "table:people"),
        ("Work.Attach", "writes", "table:Orders"),
        ("Work.Purge", "reads", "table:order_lines"),
        ("Work.Purge", "writes", "table:order_lines"),
        ("Work.Stored", "reads", "table:people"),
        ("Work.Stored", "writes", "table:people"),
        ("Work.Raw", "writes", "table:people"),
    }
    assert ("Work.Send", "calls", "Placer.Handle") in found


def test_files_as_visual_studio_saves_them_give_the_same_edges(repo):
    plain = edges(repo, CONTROLLERS, "handles", "calls")
    for mark, encoding in ((codecs.BOM_UTF8, "utf-8"), (b"", "cp1252")):
        saved = {
            path: mark + f"// é\n{text}".replace("\n", "\r\n").encode(encoding) for path, text in CONTROLLERS.items()
        }
        assert edges(repo, saved, "handles", "calls") == plain


def test_branches_that_clash_are_read_by_the_first(repo):
    source = "#if NEW\nclass A : B {\n#else\nclass A {\n#endif\n void Run() => Go(); }\nclass B { public void Go() {} }"
    assert edges(repo, {"A.cs": source}, "calls") == {("A.Run", "calls", "B.Go")}


def test_versions_come_from_the_central_file_and_commands_from_the_solution(repo):
    repo.write(
        {
            "Shop.sln": 'Project("{0}") = "T", "Shop.Tests\\Shop.Tests.csproj", "{1}"',
            "Shop.Slim.sln": "",
            "Directory.Packages.props": """<Project><PropertyGroup><V>2.1</V></PropertyGroup>
                <ItemGroup><PackageVersion Include="dapper" Version="$(V)" /></ItemGroup></Project>""",
            "Shop/Shop.csproj": """<Project xmlns="urn:msbuild"><ItemGroup><PackageReference Include="Dapper" />
                <PackageReference Include="Lint"><Version>1</Version><PrivateAssets>all</PrivateAssets>
                </PackageReference></ItemGroup></Project>""",
            "Bad/Bad.csproj": "<Project>",
        }
    )
    found = {each.path: each for each in project_manifests(find_project(repo.root))}
    assert [each[:3] for each in found["Shop/Shop.csproj"].dependencies] == [
        ("Dapper", "2.1", False),
        ("Lint", "1", True),
    ]
    assert [each.line for each in found["Shop.sln"].commands] == ["dotnet test Shop.sln", "dotnet build Shop.sln"]
    assert "Bad/Bad.csproj was not read" in found["Bad/Bad.csproj"].problems[0]


OWN_ATTRIBUTES = """
    public class VersionedAttribute : Attribute, IRouteTemplateProvider {
        public VersionedAttribute(int version, string name = "[controller]") { Template = $"api/v{version}/{name}"; }
        public string Template { get; }
    }
    public class V1Attribute : VersionedAttribute {
        public V1Attribute(string name = "[controller]") : base(1, name) {}
    }
    public class AdminAttribute : RouteAttribute { public AdminAttribute(string name) : base("admin/" + name) {} }
    public class PutByIdAttribute : HttpPutAttribute { public PutByIdAttribute() : base("{id:int}") {} }
    public class PostOneAttribute : HttpPostAttribute {}
    public class GetByIdAttribute : Attribute, IActionHttpMethodProvider, IRouteTemplateProvider {
        public IEnumerable<string> HttpMethods => new[] { "GET" };
        public string Template => "{id}";
    }
    public class AuditedAttribute : Attribute {}
    public class LogDeleteAttribute : Attribute {}
"""


def test_the_projects_own_attributes_give_routes(repo):
    source = """
        public abstract class Rest<T> : Controller { [GetById] public T One(int id) => default; }
        [V1] public class TagController : Rest<int> {
            [PostOne] public IActionResult Add() => null;
            [PutById, LogDelete] public IActionResult Change() => null;
        }
        [Audited, V1("config/ui")] public class UiController : Rest<int> {}
        [Audited] public class ThemeController : UiController { [HttpGet("dark")] public void Dark() {} }
        [Admin("users")] public class UserController : Controller { [HttpGet] public void All() {} }
    """
    assert routes(repo, OWN_ATTRIBUTES + source) == {
        ("GET /api/v1/Tag/{id}", "Rest.One"),
        ("POST /api/v1/Tag", "TagController.Add"),
        ("PUT /api/v1/Tag/{id}", "TagController.Change"),
        ("GET /api/v1/config/ui/{id}", "Rest.One"),
        ("GET /api/v1/config/ui/dark", "ThemeController.Dark"),
        ("GET /admin/users", "UserController.All"),
    }


def test_an_update_follows_the_template_of_an_attribute(repo):
    source = '[Admin("users")] public class UserController : Controller { [HttpGet] public void All() {} }'
    for start in ("admin", "staff"):
        repo.write({"Attributes.cs": OWN_ATTRIBUTES.replace("admin/", f"{start}/")})
        assert routes(repo, source) == {(f"GET /{start}/users", "UserController.All")}


def test_another_attribute_leaves_the_route_of_a_partial_class(repo):
    other = "[Audited] public partial class TagController { [HttpPost] public void Add() {} }"
    repo.write({"0.cs": other, "Z.cs": other.replace("Add", "Put").replace("Post", "Put")})
    source = '[Route("tags")] public partial class TagController : Controller { [HttpGet] public void All() {} }'
    assert {route for route, _ in routes(repo, source)} == {"GET /tags", "POST /tags", "PUT /tags"}


def test_an_action_with_no_template_is_under_its_area(repo):
    source = '[Area("Admin")] public class UsersController : Controller { public IActionResult Index() => null; }'
    assert routes(repo, source) == {("ANY /Admin/Users/Index", "UsersController.Index")}


def test_a_query_suits_an_extension_after_its_filters(repo):
    source = """
        class Tag { public void Show() {} }
        class Db : DbContext { public DbSet<Tag> Tags { get; set; } }
        interface IRepository<T> { IQueryable<T> Query(); }
        static class Paging { public static void Page<T>(this IQueryable<T> rows, Action<T> show) {} }
        class Tags { void List(IRepository<Tag> tags) => tags.Query().Where(it => true).Page(it => it.Show()); }
    """
    assert ("Tags.List", "calls", "Tag.Show") in edges(repo, {"A.cs": source}, "calls")
    assert ("Tags.List", "reads", "table:Tags") in edges(repo, {"A.cs": source}, "reads")


def test_then_include_is_given_what_was_last_included(repo):
    source = """
        class Blog { public List<Post> Posts { get; set; } public Person Owner { get; set; } public int Rank; }
        class Post { public Person Author { get; set; } public string Photo { get; set; } }
        class Person { public string Photo { get; set; } }
        class Db : DbContext { public DbSet<Blog> Blogs { get; set; } }
        class Blogs(Db db) {
            void Many() => db.Blogs.Include(it => it.Posts).ThenInclude(it => it.Photo);
            void One() => db.Blogs.Include(it => it.Owner).ThenInclude(it => it.Photo).OrderBy(it => it.Rank);
        }
    """
    found = edges(repo, {"A.cs": source}, "references")
    assert {(user, used) for user, _, used in found if used.endswith(("Photo", "Rank"))} == {
        ("Blogs.Many", "Post.Photo"),
        ("Blogs.One", "Person.Photo"),
        ("Blogs.One", "Blog.Rank"),
    }
