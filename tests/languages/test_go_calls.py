"""In these sources, a comment `// -> A B` lists all that its line calls. A line with no such comment calls nothing."""

import re

from tenure import Tenure
from tenure.graph import open_graph
from tenure.repo.project import find_project

MODULE = {"go.mod": "module example.com/shop\n"}
SHOP = """
    package shop

    type Cart struct{ Owner *User }
    type User struct{}
    type Carts []*Cart
    type Kind int
    type Maker func() *Cart
    type Same = Cart
    type Box[T any] struct{ held T }
    type Saver = interface{ Save() }
    type Deep struct{ Cart }
    type Both struct { Deep; *User }

    const (
        Small Kind = iota
        Large
    )

    var Current, failure = Load()

    func New() *Cart { return nil }
    func Load() (cart *Cart, err error) { return }
    func First[T any](all []T) T { return all[0] }
    func Map[T, U any](all []T, change func(T) U) []U { return nil }
    func Zero[T any](n int) (zero T) { return }
"""
METHODS = """
    package shop

    func (c *Cart) Save() {}
    func (c Cart) Pair() (*User, *Cart) { return nil, nil }
    func (User) Save() {}
    func (k Kind) Name() {}
    func (all Carts) Each() { all[0].Save() } // -> Cart.Save
    func (b *Box[V]) Open() V { return b.held }
"""
USES = """
    package app

    import (
        "iter"
        "os"
        "slices"

        "example.com/shop"
    )

    func values(all []shop.Cart, byUser map[*shop.User]shop.Carts, queue chan *shop.Cart, rest ...shop.User) {
        user, cart := all[0].Pair() // -> Cart.Pair
        user.Save() // -> User.Save
        cart.Owner.Save() // -> User.Save
        shop.Current.Save() // -> Cart.Save
        shop.Large.Name() // -> Kind.Name
        (shop.Small | 2).Name() // -> Kind.Name
        shop.Kind(1).Name() // -> Kind Kind.Name
        for key, carts := range byUser {
            key.Save() // -> User.Save
            carts[1:].Each() // -> Carts.Each
        }
        for each := range queue { each.Save() } // -> Cart.Save
        select {
        case cart, _ := <-queue:
            cart.Save() // -> Cart.Save
        }
        if carts, ok := byUser[user]; ok { carts[0].Save() } // -> Cart.Save
        append(rest, rest...)[0].Save() // -> User.Save
        new(shop.New()).Save() // -> New Cart.Save
        new(shop.Same).Save() // -> Cart.Save
        make([]shop.User, 1)[0].Save() // -> User.Save
        for _, test := range []struct{ make func() *shop.User }{{make: nil}} { test.make().Save() } // -> User.Save
    }

    func scopes(shop *shop.User, value any, both shop.Both) {
        shop.Save() // -> User.Save
        both.Save() // -> User.Save
        both.Cart.Save() // -> Cart.Save
        if shop := both.Deep; true { shop.Save() } // -> Cart.Save
        shop.Save() // -> User.Save
        file, _ := os.Open("")
        file.Stat().Sys().Save()
    }

    func narrowing(value shop.Saver) {
        value.(*shop.Cart).Save() // -> Cart.Save
        switch value := value.(type) {
        case *shop.User:
            value.Save() // -> User.Save
        case *shop.Cart, shop.Deep:
            value.Save() // -> Saver.Save
        }
    }

    func generics[S shop.Saver](saver S, box shop.Box[*shop.User], all []*shop.Cart, some iter.Seq[*shop.User]) {
        saver.Save() // -> Saver.Save
        box.Open().Save() // -> Box.Open User.Save
        shop.First(all).Save() // -> First Cart.Save
        shop.Zero[shop.User](1).Save() // -> Zero User.Save
        shop.Map(all, func(c *shop.Cart) *shop.User { return nil })[0].Save() // -> Map User.Save
        slices.Collect(some)[0].Save() // -> User.Save
        for user := range some { user.Save() } // -> User.Save
    }

    func functions(maker shop.Maker, makers []func(int) *shop.User, at int) {
        maker().Save() // -> Cart.Save
        makers[at](1).Save() // -> User.Save
        create, save := shop.New, (*shop.User).Save
        create() // -> New
        defer save(nil) // -> User.Save
        go func(c *shop.Cart) { c.Save() }(nil) // -> Cart.Save
    }
"""


def assert_calls(repo, files):
    repo.write(files)
    expected, found = {}, {}
    for path in files:
        for number, line in enumerate((repo.root / path).read_text().split("\n"), 1):
            if listed := line.partition("// -> ")[2]:
                expected[path, number] = set(listed.split())
    with open_graph(find_project(repo.root)) as graph:
        assert graph.unread() == []
        for edge, _, _ in graph.all_edges(guesses=True):
            if edge.kind == "calls":
                is_whole = any("::" in each for each in expected.get((edge.path, edge.line), ()))
                found.setdefault((edge.path, edge.line), set()).add(
                    edge.target if is_whole else edge.target.split("::")[1]
                )
    assert found == expected


def test_a_call_is_resolved_by_type(repo):
    shop = SHOP.replace("= Load()", "= Load() // -> Load")
    assert_calls(repo, MODULE | {"shop.go": shop, "methods.go": METHODS, "app/app.go": USES})


def test_an_import_leads_where_the_modules_say(repo):
    run = "package lib\nfunc Run() {}\n"
    main = """
        package main
        import (
            "example.com/app/go-tools/v2"
            "example.com/app/misnamed"
            . "example.com/app/dotted"
            used "example.com/lib"
            forked "example.com/upstream/sub"
            released "example.com/app/sdk"
        )
        func main() {
            tools.Run() // -> app/go-tools/v2/a.go::Run
            lib.Run() // -> app/misnamed/a.go::Run
            Run() // -> app/dotted/a.go::Run
            used.Run() // -> lib/a.go::Run
            forked.Run() // -> fork/sub/a.go::Run
            released.Run()
        }"""
    folders = ("app/misnamed", "app/dotted", "app/sdk", "lib", "old/lib", "fork/sub")
    files = {f"{folder}/a.go": run for folder in folders} | {
        "go.work": "go 1.22\nuse (\n\t./app\n\t./lib // shared\n)\n",
        "app/go.mod": 'module "example.com/app"\nrequire example.com/app/sdk v1.0.0\n'
        "replace example.com/upstream v1.0.0 => ../fork\n",
        "lib/go.mod": "module example.com/lib\r\n",
        "old/lib/go.mod": "module example.com/lib\n",
        "app/go-tools/v2/a.go": run.replace("lib", "tools"),
        "app/dotted/a.go": run.replace("lib", "dotted"),
        "app/main.go": main,
    }
    assert_calls(repo, files)


def test_one_folder_holds_several_packages_and_twins(repo):
    twin = "package p\nfunc open() {}\nfunc (f File) Sync() {}\n"
    files = {
        "p/p.go": """
            package p
            type File struct{}
            func helper() {}
            func Use(f File) {
                open() // -> p/p_linux.go::open p/p_windows.go::open
                f.Sync() // -> p/p_linux.go::File.Sync p/p_windows.go::File.Sync
                inTests()
            }""",
        "p/p_linux.go": twin + "func own(f File) { open(); f.Sync() } // -> p/p_linux.go::open p/p_linux.go::File.Sync",
        "p/p_windows.go": twin,
        "p/generate.go": "//go:build ignore\n\npackage main\nfunc helper() {}\nfunc main() { open() }\n",
        "p/export_test.go": "package p\nfunc inTests() {}\nfunc Exported() { helper() } // -> p/p.go::helper",
        "p/helper_test.go": "package p_test\nfunc helper() {}\n",
        "p/p_test.go": """
            package p_test
            import "example.com/shop/p"
            func Test() { helper(); p.Exported(); open() } // -> p/helper_test.go::helper p/export_test.go::Exported""",
    }
    assert_calls(repo, MODULE | files)


def test_an_interface_is_fitted_by_the_types_of_its_methods(edges):
    files = {
        "api/api.go": """
            package api
            type Item struct{}
            type Closer interface{ Close() error }
            type Store interface { Closer; Put(a, b *Item, rest ...any) (n int, err error) }
            type sealed interface{ seal() }""",
        "impl/impl.go": """
            package impl
            import "example.com/shop/api"
            type Putter struct{}
            func (Putter) Put(_ *api.Item, other *api.Item, all ...interface{}) (int, error)
            type Disk struct{ Putter }
            func (*Disk) Close() error
            type Unlike struct{ Disk }
            func (Unlike) Close()
            func (Unlike) seal()""",
    }
    short = lambda found: {re.sub(r"\S+::", "", edge) for edge in found}  # noqa: E731
    assert short(edges(MODULE | files, "overrides")) == {"Disk.Close -> Closer.Close", "Putter.Put -> Store.Put"}
    embedded = {"Store -> Closer", "Disk -> Putter", "Unlike -> Disk"}
    assert short(edges({}, "inherits")) == {*embedded, "Disk -> Closer", "Disk -> Store"}


def test_answers_know_packages_and_methods_in_other_files(repo):
    files = {
        "store/disk.go": "package store\n\n// Disk keeps files.\ntype Disk struct{}\nfunc Open(name string) *Disk\n",
        "store/save.go": "package store\n\n// Save writes.\nfunc (d *Disk) Save() {}\nfunc (d *Disk) String() string\n",
        "store/setup.go": "package store\nfunc init() { register() }\nfunc register() {}\n",
        "errors.go": "package shop\n",
        "app/app.go": """
            package app
            import ("errors"; "example.com/shop/store")
            func Run() { store.Open(errors.New("")).Save() }
            func Show(disk store.Disk) {}""",
        "app/app_test.go": "package app\nfunc TestRun() { Run() }\n",
    }
    repo.write(MODULE | files).commit()
    tenure = Tenure(repo.root)
    disk = tenure.explore("store.Disk")
    assert (disk.signature, disk.doc) == ("type Disk struct", "Disk keeps files.")
    assert [member.id for member in disk.members] == ["store/save.go::Disk.Save", "store/save.go::Disk.String"]
    assert tenure.explore("store.Disk.Save").doc == "Save writes."
    assert tenure.explore("store.Open(name)").id == "store/disk.go::Open(name)"
    assert "app/app.go::Show" in [each.id for each in tenure.impact(["Disk.String"]).dependents]
    assert tenure.impact(["register"]).tests == ["app/app_test.go"]
    repo.write({"errors.go": None, "store/disk.go": None, "store/moved.go": "package store\ntype Disk struct{}\n"})
    assert [(use.id, use.missing) for use in tenure.impact(diff="HEAD").broken] == [
        ("app/app.go::Run", "store/disk.go::Open")
    ]
