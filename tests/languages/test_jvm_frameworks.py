"""Routes and tables in Java and Kotlin. One project holds every case, and each list is complete."""

from tenure import Tenure

WEB = {
    "Paths.java": """
        package shop;
        public interface Paths { String API = "/api"; String ORDERS = API + "/orders"; }""",
    "Orders.java": """
        package shop;
        @RequestMapping({Paths.ORDERS, "v1"})
        class Orders extends Crud {
            static final String ONE = "/{id:[0-9]+}";
            @GetMapping void all() {}
            @RequestMapping(path = ONE, method = {RequestMethod.PUT, PATCH}) void change() {}
        }""",
    "Crud.java": 'package shop; abstract class Crud { @DeleteMapping("/{id}") void drop() {} }',
    "Health.java": """
        package shop;
        @RequestMapping("${probes:/probe}") abstract class Probe {}
        class Health extends Probe { @RequestMapping("up") void up() {} }""",
    "Clients.java": """
        package shop;
        @FeignClient("stock") interface Stock { @GetMapping("/stock") void count(); }
        interface Retrofit { @GET("/weather") void today(); }""",
    "Books.java": """
        package shop;
        import jakarta.ws.rs.*;
        @Path("books") class Books {
            @POST void add() {}
            @GET @Path("{isbn}") void one() {}
            @Path("{isbn}/pages") Pages pages() { return null; }
        }
        class Pages { @GET void list() {} }""",
    "Carts.kt": """
        package shop
        private const val CARTS = "/carts"
        @RequestMapping("${Paths.API}$CARTS")
        class Carts {
            @PostMapping(value = ["/new", "/"])
            fun add() {}
            @RequestMapping("/{id}", method = [RequestMethod.GET])
            fun one() {}
        }""",
}

DATA = {
    "Models.java": """
        package shop;
        import jakarta.persistence.*;
        @Entity @Table(name = "ORDERS") class Order { @JoinTable(name = "order_tags") Object tags; }
        @Entity class RushOrder extends Order {}
        @Entity @Inheritance(strategy = InheritanceType.JOINED) class PayMethod {}
        @Entity class GiftCard extends PayMethod {}""",
    "Repositories.java": """
        package shop;
        import org.springframework.data.jpa.repository.*;
        interface Base<T> extends JpaRepository<T, Long> {}
        interface Orders extends Base<Order> {
            Order findByCode(String code);
            void deleteByCode(String code);
            @Query("update PayMethod p set p.used = true") void findNothing();
            @Query(value = "SELECT * " + "FROM archive", nativeQuery = true) void old();
        }
        interface Plain { void save(Order order); Order findById(Long id); }""",
    "Service.java": """
        package shop;
        import jakarta.persistence.EntityManager;
        class Service {
            Orders orders; Plain plain; EntityManager manager; java.util.List<Order> held;
            void place(Order order) { orders.save(order); }
            void list() { orders.findAll(); }
            void persist(RushOrder order) { manager.persist(order); }
            void load() { manager.find(PayMethod.class, 1); }
            void neither(Order order) { plain.save(order); held.remove(order); }
        }""",
    "Notes.kt": """
        package shop
        import jakarta.persistence.Entity
        import org.springframework.data.repository.CrudRepository
        @Entity
        class Note
        interface Notes : CrudRepository<Note, Long>
        fun clear(notes: Notes) = notes.deleteAll()
        fun count(table: String) = run("SELECT * FROM visits JOIN $table")""",
}


def test_routes_are_composed_from_classes_methods_and_constants(repo):
    routes = Tenure(repo.write(WEB).root).routes().routes
    orders = {
        f"{method} {prefix}{rest} {handler}"
        for prefix in ("/api/orders", "/v1")
        for method, rest, handler in (
            ("GET", "", "Orders.all"),
            ("PUT", "/{id}", "Orders.change"),
            ("PATCH", "/{id}", "Orders.change"),
            ("DELETE", "/{id}", "Crud.drop"),
        )
    }
    assert {f"{each.method} {each.route} {each.handler.partition('::')[2]}" for each in routes} == orders | {
        "ANY /probe/up Health.up",
        "POST /books Books.add",
        "GET /books/{isbn} Books.one",
        "GET /books/{isbn}/pages Pages.list",
        "POST /api/carts/new Carts.add",
        "POST /api/carts/ Carts.add",
        "GET /api/carts/{id} Carts.one",
    }


def test_entities_are_tables_that_repositories_and_queries_reach(repo):
    def names(ids):
        return " ".join(sorted(each.partition("::")[2] for each in ids))

    tables = Tenure(repo.write(DATA).root).tables().tables
    assert {each.name: (names(each.models), names(each.readers), names(each.writers)) for each in tables} == {
        "orders": (
            "Order RushOrder",
            "Orders.findByCode Service.list",
            "Orders.deleteByCode Service.persist Service.place",
        ),
        "order_tags": ("Order.tags", "", ""),
        "pay_method": ("PayMethod", "Service.load", "Orders.findNothing"),
        "gift_card": ("GiftCard", "", ""),
        "archive": ("", "Orders.old", ""),
        "note": ("Note", "", "clear"),
        "visits": ("", "count", ""),
    }


def test_kotlins_ways_to_use_a_repository(edges):
    code = """
        import jakarta.persistence.*
        @Entity
        @Table(name = "OrderNote")
        class Note
        interface Notes : JpaRepository<Note, Long>
        fun load(notes: Notes) = notes.findByIdOrNull(1)
        fun keep(notes: Notes, note: Note) = note.let(notes::save)
    """
    assert edges({"A.kt": code}, "reads") == {"A.kt::load -> table:order_note"}
    assert edges({}, "writes") == {"A.kt::keep -> table:order_note"}
