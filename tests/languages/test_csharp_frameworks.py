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
