"""`impact --org`: one repository offers, another uses."""

import os

import pytest
from publishing import publish
from serving import Served

from tenure import Tenure
from tenure.store.team.bases import all_bases

# The library's files, the user's, what changes, and the places that use it.
PAIRS = {
    "python": (
        {
            "pyproject.toml": '[project]\nname = "acme-money"\n',
            "src/money/__init__.py": "from money._core import Purse as Wallet, open_purse\n",
            "src/money/_core.py": "class Purse:\n    def spend(self): ...\ndef open_purse() -> Purse: ...\n",
            "src/money/other.py": "class Card:\n    def spend(self): ...\n",
        },
        {
            "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["acme_money>=2"]\n',
            "shop.py": """
                import money.other
                from money import Wallet
                def pay(wallet: Wallet):
                    wallet.spend()
                    money.open_purse().spend()
                    money.other.Card().spend()
                class Mine(Wallet):
                    def spend(self): ...
                """,
        },
        "Purse.spend",
        {"shop.py:4", "shop.py:5", "shop.py:8"},
    ),
    "typescript": (
        {
            "package.json": '{"name": "@acme/money", "exports": {".": "./dist/index.js", "./*": "./dist/*.js"}}',
            "src/index.ts": "export * from './core'\nexport * as tools from './core'\n"
            "export { add as plus } from './core'",
            "src/core.ts": "export function add() {}\nexport function other() {}",
        },
        {
            "package.json": '{"name": "shop", "dependencies": {"@acme/money": "^2"}}',
            "a.ts": "import * as money from '@acme/money'\nmoney.plus()\nmoney.tools.add()\nmoney.other()",
            "b.js": "const { add } = require('@acme/money/core')\nadd()",
            "c.ts": "import { add } from 'lodash'\nadd()",
        },
        "add",
        {"a.ts:2", "a.ts:3", "b.js:1", "b.js:2"},
    ),
    "commonjs": (
        {
            "package.json": '{"name": "money", "main": "lib/m.js"}',
            "lib/m.js": "function add() {}\nmodule.exports = { add }",
        },
        {"package.json": '{"dependencies": {"money": "2"}}', "a.js": "const money = require('money')\nmoney.add()"},
        "lib/m.js::add",
        {"a.js:2"},
    ),
    "go": (
        {
            "go.mod": "module example.com/acme/money\n",
            "purse/a.go": "package purse\ntype Purse struct{}\nfunc New() *Purse { return nil }\n",
            "purse/b.go": "package purse\nfunc (p *Purse) Spend() {}\n",
        },
        {
            "go.mod": "module example.com/shop\nrequire example.com/acme/money v1.0.0\n",
            "a.go": 'package a\nimport "example.com/acme/money/purse"\n'
            "func F(p *purse.Purse) {\np.Spend()\npurse.New().Spend()\n}",
        },
        "Spend",
        {"a.go:4", "a.go:5"},
    ),
    "java and kotlin": (
        {"src/Purse.java": "package com.acme;\npublic class Purse { public void spend(int n) {} }"},
        {
            "A.java": "package shop;\nimport com.acme.Purse;\nclass A { void m(Purse p) {\np.spend(1); } }",
            "B.java": "package shop;\nimport com.acme.*;\nclass B { void m() {\nnew Purse().spend(1); } }",
            "C.java": "package shop;\nimport org.other.Purse;\nclass C { void m(Purse p) {\np.spend(1); } }",
            "D.kt": "package shop\nimport com.acme.Purse\nfun m(p: Purse) {\np.spend(1)\n}",
        },
        "Purse.spend",
        {"A.java:4", "B.java:4", "D.kt:4"},
    ),
    "csharp": (
        {"Purse.cs": "namespace Acme.Money;\npublic class Purse { public void Spend() {} }"},
        {
            "A.cs": "using Acme.Money;\nnamespace Shop;\nclass A { void M(Purse p) {\np.Spend(); } }",
            "B.cs": "using Other;\nnamespace Shop;\nclass B { void M(Purse p) {\np.Spend(); } }",
        },
        "Purse.Spend",
        {"A.cs:4"},
    ),
    "rust": (
        {
            "Cargo.toml": '[package]\nname = "acme-money"\n',
            "src/lib.rs": "pub mod core;\npub use crate::core::Purse;",
            "src/core.rs": "pub struct Purse;\nimpl Purse { pub fn spend(&self) {} }",
        },
        {
            "Cargo.toml": '[package]\nname = "shop"\n[dependencies]\nacme-money = "2"\n',
            "src/main.rs": "use acme_money::Purse;\n"
            "fn f(p: Purse, q: acme_money::core::Purse) {\np.spend();\nq.spend();\n}",
        },
        "Purse.spend",
        {"src/main.rs:3", "src/main.rs:4"},
    ),
    "php": (
        {"Purse.php": "<?php\nnamespace Acme\\Money;\nclass Purse { function spend() {} }"},
        {"a.php": "<?php\nnamespace Shop;\nuse Acme\\Money\\Purse;\nfunction f(Purse $p) {\n$p->spend(); }"},
        "Purse.spend",
        {"a.php:5"},
    ),
    "ruby": (
        {"lib/acme.rb": "module Acme\n  class Purse\n    def self.open; end\n    def spend; end\n  end\nend"},
        {"a.rb": "require 'acme'\ndef f\n  Acme::Purse.new.spend\n  Other::Purse.new.spend\nend"},
        "spend",
        {"a.rb:3"},
    ),
    "swift": (
        {
            "Package.swift": 'let p = Package(name: "Money")',
            "Sources/Money/P.swift": "public class Purse { func spend() {} }",
        },
        {"A.swift": "import Money\nfunc f(p: Purse) {\np.spend()\n}", "B.swift": "func g(p: Purse) {\np.spend()\n}"},
        "Purse.spend",
        {"A.swift:3"},
    ),
    "c": (
        {"money.c": "int spend(int n) { return n; }"},
        {"a.c": "#include <money.h>\nint main() {\nreturn spend(1); }"},
        "spend",
        {"a.c:3"},
    ),
}
LIBRARY, SHOP = PAIRS["python"][:2]
API = {
    "api.py": """
        from fastapi import FastAPI
        app = FastAPI()
        def load(id): ...
        @app.get("/api/orders/{id}")
        def order(id): return load(id)
        @app.get("/api/orders/latest")
        def latest(): ...
        """
}


def places(result):
    return {each.base: {f"{use.path}:{use.line}" for use in each.uses} for each in result.repositories}


@pytest.fixture
def ask(replica):
    def ask(base, name):
        others = [replica.base(row.name) for row in all_bases(replica.database) if row.name != base]
        return replica(replica.base(base, others=lambda: others), "impact", names=[name], org=True)

    return ask


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize("language", PAIRS)
def test_uses_are_found_through_what_the_package_offers(language, make_repo, replica, ask):
    library, user, name, expected = PAIRS[language]
    publish(replica, "money", make_repo("money").write(library))
    publish(replica, "shop", make_repo("shop").write(user))
    result = ask("money", name)
    assert places(result) == {"shop": expected}
    assert {use.match for use in result.repositories[0].uses} == {"import"}


def test_a_request_is_tied_to_the_route_that_the_change_reaches(make_repo, replica, ask):
    publish(replica, "api", make_repo("api").write(API))
    client = """
        export const a = (id) => fetch(`${process.env.ORDERS_URL}/api/orders/${id}?token=abc`)
        export const b = () => fetch("https://user:hunter2x@orders.example.com/api/orders/42")
        export const c = () => fetch("/api/orders/latest")
        export const d = (id) => fetch(`/api/orders/${id}`, { method: "DELETE" })
        """
    publish(replica, "web", make_repo("web").write({"client.ts": client}))
    publish(replica, "whole", make_repo("whole").write(API | {"client.ts": "fetch('/api/orders/1')"}))
    result = ask("api", "load")
    assert places(result) == {"web": {"client.ts:1", "client.ts:2"}}
    assert "(by address)" in result.render()
    assert places(ask("api", "route:GET /api/orders/latest")) == {"web": {"client.ts:3"}}


def test_what_is_only_alike_is_said_to_be(make_repo, replica, ask):
    files = {"src/money/loose.py": "def find(kind): return globals()[kind]()\n"}
    publish(replica, "money", make_repo("money").write(LIBRARY | files))
    publish(replica, "shop", make_repo("shop").write({"a.py": "from money.loose import find\nfind('x').spend()"}))
    text = ask("money", "Purse.spend").render()
    assert "a.py:2 (by name)" in text
    assert "In shop (undeclared)" in text


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_value_is_followed_out_of_a_factory_and_into_a_callback(make_repo, replica, ask):
    library = "export class Reply { send() {} }\nexport class App { on(handle: (r: Reply) => void) {} }"
    publish(replica, "web", make_repo("web").write({"package.json": '{"name": "web"}', "index.ts": library}))
    user = {
        "make.ts": "import { App } from 'web'\nexport function make() { return new App() }",
        "a.ts": "import { make } from './make'\nmake().on(\n(reply) => reply.send())",
    }
    publish(replica, "shop", make_repo("shop").write(user))
    for name, expected in (("App.on", (2, "import")), ("Reply.send", (3, "name"))):
        assert [(use.line, use.match) for use in ask("web", name).repositories[0].uses] == [expected]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_too_many_uses_are_owned_up_to(make_repo, replica, ask, monkeypatch):
    publish(replica, "money", make_repo("money").write(LIBRARY))
    publish(replica, "shop", make_repo("shop").write(SHOP))
    monkeypatch.setattr("tenure.graph.org.receiving.MOST_USES", 1)
    assert "repositories may be missing" in ask("money", "Purse").render()


def test_publishing_again_drops_the_uses_that_are_gone(make_repo, replica, ask):
    publish(replica, "money", make_repo("money").write(LIBRARY))
    publish(replica, "shop", shop := make_repo("shop").write(SHOP))
    assert ask("money", "Purse").repositories[0].requires == ["acme-money >=2"]
    publish(replica, "shop", shop.write({"shop.py": "import money"}))
    assert ask("money", "Purse").repositories == []


@pytest.fixture
def organisation(served, make_repo, monkeypatch):
    """Three published repositories, and the library's working tree, whose token may not read `secret`."""
    for name, files in (("shop", SHOP), ("secret", SHOP), ("money", LIBRARY)):
        repo = make_repo(name).write(files)
        repo.commit()
        monkeypatch.setenv("TENURE_URL", f"{served.url}/v1/bases/{name}")
        monkeypatch.setenv("TENURE_TOKEN", served.token(name, "write"))
        assert Tenure(repo.root).publish().status == "published"
    grants = {"bases": ["money", "shop"], "role": "read"}
    monkeypatch.setenv("TENURE_TOKEN", served.post("/v1/tokens", served.operator, grants).json()["token"])
    return repo


def test_only_the_bases_that_the_token_may_read_are_searched(organisation, served):
    token = os.environ["TENURE_TOKEN"]
    local = Tenure(organisation.root).impact(["Purse.spend"], org=True)
    assert list(places(local)) == ["shop"]
    assert "Searched 2 published graphs" in local.render()
    for path, request in (("impact", {"names": ["Purse"], "org": True}), ("uses", {"modules": ["python:"]})):
        reply = served.post(f"/v1/bases/money/{path}", token, request).text
        assert '"shop"' in reply
        assert "secret" not in reply
        alone = served.post(f"/v1/bases/money/{path}", served.token("money", "read"), request).text
        assert "shop" not in alone


def test_a_diff_names_the_users_of_what_it_removed(organisation):
    organisation.write({"src/money/_core.py": "class Purse:\n    def spend(self): ...\n"})
    organisation.write({"src/money/__init__.py": "from money._core import Purse as Wallet\n"})
    uses = Tenure(organisation.root).impact(diff="HEAD", org=True).repositories[0].uses
    assert ("shop.py", 5, "src/money/_core.py::open_purse") in {(use.path, use.line, use.target) for use in uses}


@pytest.mark.filterwarnings("ignore::tenure.TenureWarning")
def test_without_the_server_the_local_answer_is_still_given(make_repo, monkeypatch):
    repo = make_repo("money").write(LIBRARY)
    with Served(database=f"sqlite:///{repo.root.parent / 'gone.db'}") as gone:
        monkeypatch.setenv("TENURE_URL", f"{gone.url}/v1/bases/money")
        monkeypatch.setenv("TENURE_TOKEN", gone.token("money", "read"))
    result = Tenure(repo.root).impact(["Purse"], org=True)
    assert result.repositories is None
    assert "open_purse" in result.render()
    assert "Other repositories were NOT searched" in result.render()
