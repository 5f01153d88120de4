"""A well-formed input for each parser, which reaches as much of it as a short one can."""

import json

EVENT = json.dumps(
    {
        "format": 1,
        "id": "wkg1merv7r61",
        "type": "remember",
        "recorded_at": "2024-03-01T12:11:33.873302Z",
        "valid_from": "2024-01-01",
        "kind": "deprecation",
        "text": "Use httpx for HTTP",
        "why": "It speaks HTTP/2",
        "topic": "http.client",
        "value": "httpx",
        "about": ["requests"],
        "replacement": "httpx",
        "scope": ["shop/**"],
        "pattern": "requests.get($$$)",
        "evidence": [{"type": "pr", "ref": "412"}, "ENG-318"],
        "depends_on": ["python.version"],
        "rules": [{"then": "aiohttp", "when": "4"}],
        "saw": ["y32yqnjs8gv6"],
        "supersedes": ["y32yqnjs8gv6"],
        "anchors": [{"name": "shop/web.py::get", "fingerprint": "ab", "twins": ["x"], "unique": True}],
        "packages": {"httpx": ">=0.27"},
        "later": {"field": [1]},
    },
    indent=1,
)

RECORD = """---
status: accepted
date: 2024-03-01
---
# ADR 7. Use PostgreSQL

* Deciders: the team
* Supersedes [ADR 3](0003-use-mysql.md)

| Status | Date |
|---|---|
| Accepted | 1 March 2024 |

## Context
We need `JSONB`. <!-- and more -->

## Decision Outcome
Chosen option: "PostgreSQL", because it has **transactions**.
- See `the manual <https://example.com>`_
"""

RULES = """---
globs: src/**/*.{ts,tsx}, docs/*.md
---
# Rules
@docs/more.md

## Style
- Never use `requests`; use `httpx` instead. See [the guide](docs/guide.md) and src/web.py:12.
1. Always run `make -j 4 test` before you commit.

| Command | Purpose |
|---|---|
| `npm run lint` | You must lint |

```sh
$ CI=1 pnpm --filter web run build && just check # all
```

```
src/
\u251c\u2500\u2500 web.py
```
"""

PROSE = """[10:02] Ana: We moved the cache from Redis to Valkey on 2024-03-01 because of the licence (PR #412, ENG-318).
- Never round twice. Let's use `format_money` instead of format_price, which is deprecated.
We decided not to use GraphQL. Thanks, closing this because it is too slow?
The root cause is ModuleNotFoundError: No module named 'yaml'. The fix is to install the extras.
password = "correct-horse-9" https://example.com/a <system-reminder>x</system-reminder>
"""
SENTENCE = "We moved the cache from requests to httpx in the billing service for HTTP/2 support (PR #412, ENG-318)"
DATE = "March 5, 2024 09:30"

MESSAGE = """feat(web): Revert "Replace requests with httpx" (#412)

This reverts commit 0123456789abcdef0123456789abcdef01234567.
It was slower because each call made a new pool.

Deprecates: `old_get` -> `new_get` because it leaks
Co-authored-by: Someone <someone@example.com>
See merge request shop/web!12
"""

TRANSCRIPT = "\n".join(
    map(
        json.dumps,
        [
            {
                "type": "user",
                "timestamp": "2024-03-01T12:00:00Z",
                "message": {"role": "user", "content": "Never round."},
            },
            {
                "type": "assistant",
                "message": {"content": [{"type": "text", "text": "Done."}, {"type": "tool_use", "name": "Read"}]},
            },
            {"type": "response_item", "payload": {"role": "user", "content": [{"type": "input_text", "text": "Go"}]}},
            {"type": "gemini", "content": "Yes", "toolCalls": [{"name": "replace", "args": {"file_path": "a.py"}}]},
            {"type": "compacted", "payload": {"message": "So far, so good."}},
        ],
    )
)

SQL = """-- orders
CREATE TABLE IF NOT EXISTS shop."Orders" (id int, note text DEFAULT 'it''s');
/* moved */ ALTER TABLE lines RENAME TO items;
WITH late AS (SELECT * FROM orders o, users JOIN items ON true) UPDATE orders SET note = 'x' WHERE id = 1;
DROP TABLE drafts;
"""

CSS = """/* theme */
@layer base { :root { --brand: #ff0066; --gap: 12px !important; --link: var(--brand); --ink: 210 40% 8%; } }
.card { color: rgb(255, 0, 102); padding: 12px; background: url("a.png"); }
"""

TOKENS = json.dumps(
    {
        "color": {
            "$type": "color",
            "brand": {"$value": {"colorSpace": "srgb", "components": [1, 0, 0.4], "alpha": 1, "hex": "#ff0066"}},
            "link": {"$value": "{color.brand}", "$deprecated": "Use brand", "$description": "Links"},
            "same": {"$value": {"$ref": "#/color/brand/$value"}},
        },
        "gap": {"$value": {"value": 12, "unit": "px"}},
        "font": {"$value": ["Inter", "sans-serif"]},
    },
    indent=1,
)

SETTINGS = '{\n  // ours\n  "mcpServers": {"other": {"command": "x", "args": ["-y",]}},\n  "hooks": {}\n}\n'

MANIFESTS = {
    "pyproject.toml": """[project]
name = "shop"
description = "Sells things"
requires-python = ">=3.11"
dependencies = ["httpx[http2]>=0.27; python_version > '3'"]
optional-dependencies = { test = ["pytest"] }
scripts = { shop = "shop:main" }
[dependency-groups]
dev = ["ruff", { include-group = "test" }]
[tool.poetry.dependencies]
flask = { version = "^3", optional = true }
""",
    "setup.py": 'from setuptools import setup\nNEEDS = ["six>=1"]\nsetup(name="shop", install_requires=NEEDS)\n',
    "setup.cfg": "[metadata]\nname = shop\n[options]\ninstall_requires =\n  six>=1\n",
    "requirements.txt": "-r base.txt\nhttpx==0.27 \\\n  --hash=sha256:ab # web\ngit+https://example.com/a#egg=a\n",
    "package.json": json.dumps(
        {
            "name": "shop",
            "bin": {"shop": "bin/shop.js"},
            "engines": {"node": ">=20"},
            "packageManager": "pnpm@9",
            "scripts": {"test": "vitest run", "lint": "eslint ."},
            "dependencies": {"zod": "^3", "old": "npm:new@1"},
            "devDependencies": {"vitest": "1"},
        },
        indent=1,
    ),
    "composer.json": json.dumps(
        {"name": "a/b", "require": {"php": "^8", "laravel/framework": "^11"}, "scripts": {"test": ["phpunit"]}},
        indent=1,
    ),
    "go.mod": "module example.com/shop\n\ngo 1.22\n\nrequire (\n\tgithub.com/lib/pq v1.10.9 // indirect\n)\n",
    "Cargo.toml": '[package]\nname = "shop"\n[[bin]]\nname = "shop"\n[dependencies]\nserde = { version = "1" }\n',
    "pom.xml": """<project><artifactId>shop</artifactId><properties><v>5</v></properties>
<dependencies><dependency><groupId>org.junit</groupId><artifactId>junit</artifactId><version>${v}</version>
<scope>test</scope></dependency></dependencies></project>""",
    "build.gradle": "plugins { id 'java' }\n// web\ndependencies {\n  implementation 'com.example:web:1.0'\n}\n",
    "shop.csproj": '<Project><ItemGroup>\n<PackageReference Include="xunit" Version="2" /></ItemGroup></Project>',
    "shop.sln": 'Project("{A}") = "Shop", "Shop\\Shop.csproj", "{B}"\n',
    "Gemfile": "ruby '3.3'\ngem 'rails', '~> 7.1', require: false\ngroup :test do\n  gem 'rspec'\nend\n",
    "Package.swift": 'Package(name: "Shop", dependencies: [.package(url: "https://a.test/b.git", from: "1.0")])\n',
    "CMakeLists.txt": 'project(shop VERSION 1.0 DESCRIPTION "Sells")\nfind_package(ZLIB 1.2)\nenable_testing()\n',
    "Makefile": "PY ?= python\n.PHONY: test\ntest lint: build\n\t@$(PY) -m pytest \\\n\t  -q\n",
    "justfile": "set shell := ['sh']\ntest *args: build\n    pytest {{args}}\n",
}

_RICH = {"type": "doc", "content": [{"type": "paragraph", "content": [{"type": "text", "text": "Round once"}]}]}
_COMMENT = {"body": _RICH, "author": {"displayName": "Ana"}, "created": "2024-03-01T12:00:00.000+0000"}
_FIELDS = {"summary": "Refunds", "description": _RICH, "status": {"name": "Done"}, "comment": {"comments": [_COMMENT]}}

DOCUMENTS = {
    "a.md": RECORD,
    "a.rst": "=====\nTitle\n=====\n\n.. note:: Mind\n\nPart\n----\n\nSome ``code``::\n\n    x = 1\n",
    "a.adoc": "= Title\n:toc:\n\n== Part\n\n----\ncode\n----\n",
    "a.html": "<title>T</title>\n<nav>x</nav><h1>A</h1>\n<p>B &amp; <b>c</b></p>\n<table><tr><td>1</td></tr></table>",
    "jira.csv": 'Issue key,Summary,Created,Comment\nENG-1,"Refunds",01/Mar/24 9:30 AM,"01/Mar/24 9:30 AM;ana;Done"\n',
    "jira.json": json.dumps(
        {"issues": [{"key": "ENG-1", "self": "https://a/rest/api/3", "fields": _FIELDS}]}, indent=1
    ),
    "slack.json": json.dumps(
        [
            {"type": "message", "user": "U1", "ts": "1709294400.1", "thread_ts": "1709294400.1", "text": "<@U2> <a|b>"},
            {"type": "message", "user_profile": {"real_name": "Ana"}, "ts": "1709294500.1", "text": "Use httpx"},
        ],
        indent=1,
    ),
    "records.jsonl": json.dumps(
        {"id": 1, "title": "A", "body": "B", "date": "2024-03-01", "comments": [{"text": "C"}]}
    ),
    "session.jsonl": TRANSCRIPT,
    "log": f"commit {'a' * 40}\nAuthor: A <a@example.com>\n\n    Round once\n\n    Because twice loses cents.\n",
}

SOURCES = {
    "a.py": '''import warnings
from django.db import models
@deprecated("Use :func:`new` instead")
def old(a, b=1):
    """Sum.

    :param a: Deprecated: use b.
    """
    warnings.warn("old is deprecated", DeprecationWarning)
class Order(models.Model):
    raise ValueError("SELECT * FROM orders WHERE id = 1")
''',
    "a.ts": """import { Hono } from "@hono/node-server";
/** @deprecated Use {@link fresh} instead. */
export function old(a: number /* n */ = 1.50): void { throw new Error(`x`); }
// deprecated
app.use("/api", auth).get("/a/:id", () => fetch("/api/b"));
""",
    "a.go": 'package a\nimport "net/http"\n// Deprecated: Use [New].\nfunc Old(a http.Client) { db.Find(&a) }\n',
    "A.java": """import java.util.List;
/** Sums {@link Total}.
 * @deprecated use {@code b} */
@Deprecated(since = "1")
class A { int a; // deprecated
  void f() { java.util.Map.of(); } }
""",
    "A.kt": 'import a.b.C\n/** Sums. */\n@Deprecated("Use g", ReplaceWith("g()"))\nfun f() { a.b.Cd.e() }\n',
    "A.cs": """using System;
/// <summary>Sums <see cref="B"/>.</summary>
[Obsolete("Use B")]
class AController { public ActionResult Index() { throw new Exception(); } }
""",
    "a.rs": 'use a::{b, c};\n/// Sums.\n#[deprecated(note = "use `g`")]\npub fn f() { println!("a"); }\n',
    "a.php": "<?php\nuse const A\\B;\n/** @deprecated use g() */\nfunction f() { throw new E('a'); }\n",
    "a.rb": "require 'a'\n# @deprecated Use {#g}\ndef f(a)\n  raise E, 'a'\nend\n",
    "a.swift": 'import A\n/// Sums.\n@available(*, deprecated, renamed: "g")\nfunc f() {}\n',
    "a.c": '#include "a.h"\n#if A\n/** @deprecated use g */\nint f(void) { return 1; }\n#endif\n',
    "schema.prisma": 'model Order {\n  id Int @id // key\n  @@map("orders")\n}\n',
    "openapi.yaml": "openapi: 3.0.0\nservers: [{url: /api}]\npaths:\n  /a/{id}:\n    get: {operationId: a}\n",
}
