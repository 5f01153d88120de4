"""How the imports and errors of TypeScript and JavaScript read, and what their well-known packages are for."""

import re
from itertools import islice

from tenure.languages.typescript import modules
from tenure.languages.usage import Imported, Middleware, Usage

_QUOTED = r"""["']([^"'\n]{1,300})["']"""
_STATEMENT = rf"[ \t]*+(?:import|export)\b(?:([\w$\s,*]{{0,200}}?(?:\{{[^{{}}]{{0,8000}}+\}})?)\s*\bfrom)?\s*{_QUOTED}"
# Starting with a line break, not `^`, lets the search skip from line to line.
_IMPORT = re.compile(rf"\n{_STATEMENT}")
_REQUIRE = re.compile(rf"require\(\s*{_QUOTED}\s*\)(?:\.([\w$]+))?")
_ASSIGNED = re.compile(r"(\{[^{}]*\}|(?<![\w$])[\w$]++)\s*=\s*$")
_RENAMED = re.compile(r"(?:type\s+)?([\w$]+|\*)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?")
_LOOK_BACK = 400
_USE = re.compile(rf"\.use\(\s*(?:{_QUOTED})?((?>[^()]|\((?>[^()]|\([^()]*+\))*+\)){{0,600}}+)")
_GLOBAL_GUARD = re.compile(r"(?:APP_GUARD,\s*use(?:Class|Existing):|\.useGlobalGuards\(\s*new)\s*([\w$]+)")
_APPLY = re.compile(r"\.apply\(([^()]*+)\)\s*\.forRoutes\(([^()]*+)\)")
_FOR_ROUTE = re.compile(rf"{_QUOTED}(?:,\s*method:\s*RequestMethod\.(\w+))?")
_MOST_MIDDLEWARE = 100
_SERVES = re.compile(
    r"@types/(.+)|(?:@[\w-]+/)?(eslint|prettier|tslint|stylelint|rollup|vite|webpack|karma|babel)-(?:plugin|config)\b.*|(gulp|grunt)-.+"
    r"|@(?:typescript-)?(eslint|jest|vitest)/.+|(?:ts-|babel-|@swc/)(jest)|(jest)-.+"
)

_STANDARD = """assert async_hooks buffer child_process cluster crypto dgram dns events fs http http2 https module net os
path perf_hooks process querystring readline stream string_decoder timers tls tty url util v8 vm worker_threads zlib"""
_BUILT_IN_ERRORS = ("", "Type", "Range", "Syntax", "Reference", "URI", "Eval", "Aggregate")
_JOBS = {
    "http.client": "axios fetch got ky node-fetch cross-fetch superagent request undici ofetch",
    "logging": "winston pino bunyan log4js loglevel consola",
    "orm": "@prisma/client typeorm sequelize drizzle-orm mongoose knex kysely @mikro-orm/core objection bookshelf",
    "test.framework": "jest vitest mocha ava tap tape jasmine expresso",
    "browser.tests": "@playwright/test cypress",
    "assertions": "chai should expect.js assert",
    "coverage": "nyc istanbul c8",
    "linter": "eslint tslint @biomejs/biome oxlint jshint",
    "formatter": "prettier @biomejs/biome oxfmt dprint",
    "package.manager": "npm yarn pnpm bun",
    "git.hooks": "husky lefthook simple-git-hooks",
    "typescript.runner": "tsx ts-node esbuild-runner",
    "app.bundler": "vite webpack react-scripts @vue/cli-service parcel",
    "jwt": "jsonwebtoken jose jwt-simple",
    "password.hashing": "bcrypt bcryptjs argon2",
    "validation": "zod joi @hapi/joi yup valibot superstruct",
    "dates": "moment dayjs date-fns luxon",
    "routing": "react-router react-router-dom @tanstack/react-router wouter",
    "data.fetching": "react-query @tanstack/react-query swr",
    "error.reporting": "@sentry/node raven",
    "task.queue": "bull bullmq bee-queue kue",
}


def _imports(text: str) -> list[Imported]:
    found = []
    for clause, module in _IMPORT.findall(f"\n{text}"):
        whole, _, named = clause.strip().removeprefix("type ").partition("{")
        bound = [Imported(module, "", local) for _, local in _listed(whole)]
        bound += [Imported(module, "" if name == "default" else name, local) for name, local in _listed(named)]
        found += bound or [Imported(module, "", "")]
    for call in _REQUIRE.finditer(text):
        assigned = _ASSIGNED.search(text[max(call.start() - _LOOK_BACK, 0) : call.start()])
        target = assigned[1] if assigned else ""
        if target.startswith("{"):
            found += [Imported(call[1], name, local) for name, local in _listed(target)]
        else:
            found.append(Imported(call[1], call[2] or "", target))
    return found


def _listed(names: str) -> list[tuple[str, str]]:
    parts = (_RENAMED.fullmatch(part.strip(" \t\r\n{}")) for part in names.split(","))
    return [(part[1], part[2] or part[1].strip("*")) for part in parts if part]


def _package(specifier: str) -> str | None:
    name = "" if specifier.startswith((".", "/")) else modules.package(specifier) or ""
    bare = name.removeprefix("node:")
    return (bare if bare in _STANDARD.split() else name) or None


def _serves(dependency: str) -> str:
    found = _SERVES.fullmatch(dependency)
    name = found[found.lastindex or 0] if found else ""
    return "@" + name.replace("__", "/") if "__" in name else name


def _middleware(text: str) -> list[Middleware]:
    """That of Express and Hono, and of NestJS modules and applications."""
    found = []
    for call in islice(_USE.finditer(text), _MOST_MIDDLEWARE):
        found.append(Middleware(_line(call), call[2], (call[1] or "").rstrip("/*")))
    for call in (
        islice(_GLOBAL_GUARD.finditer(text), _MOST_MIDDLEWARE) if "APP_GUARD" in text or "Guards(" in text else ()
    ):
        found.append(Middleware(_line(call), call[1], is_global=True))
    for call in islice(_APPLY.finditer(text), _MOST_MIDDLEWARE) if ".forRoutes(" in text else ():
        for path, method in _FOR_ROUTE.findall(call[2]):
            address = f"/{re.sub(r':[^/]+', '{}', path).strip('/*')}".rstrip("/")
            found.append(Middleware(_line(call), call[1], address, "" if method == "ALL" else method, is_global=True))
    return found


def _line(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1


USAGE = Usage(
    title="TypeScript and JavaScript",
    imports=_imports,
    may_import=re.compile(
        r"^import\b|\} *from *[\"']|\} *= *require\(|^[ \t]{1,4}(?:type )?[\w$]+(?: as [\w$]+)?,\r?$", re.MULTILINE
    ),
    import_statement=re.compile(rf"^{_STATEMENT}|^[^\n=]{{0,200}}=\s*require\(\s*{_QUOTED}\s*\)[.\w$]*", re.MULTILINE),
    not_code=re.compile(
        r"""//.*|/\*[\s\S]*?(?:\*/|\Z)|"(?>\\.|[^"\\\n])*+"?|'(?>\\.|[^'\\\n])*+'?|`[^`$]{0,2000}+`|^[ \t]*\* .*""",
        re.MULTILINE,
    ),
    definition=re.compile(
        r"^(?:export +)?(?:default +|declare +|abstract +|async +)*"
        r"(?:function\*?|class|const|let|var|interface|type|enum) +([\w$]++)(?! *= *require\()"
        r"|^(?:module\.)?exports\.([\w$]+) *=",
        re.MULTILINE,
    ),
    raised=re.compile(r"(?:throw +|next\()new +((?:[\w$]+\.)*\$?[A-Z][\w$]*+)"),
    is_built_in_error=lambda name: name.removesuffix("Error") in _BUILT_IN_ERRORS,
    package=_package,
    is_standard=lambda name: name.startswith(("node:", "bun:")) or name in _STANDARD.split(),
    import_names=lambda dependency: (dependency,),
    serves=_serves,
    jobs={topic: names.split() for topic, names in _JOBS.items()},
    tool_files={
        "package-lock.json": "npm",
        "yarn.lock": "yarn",
        "pnpm-lock.yaml": "pnpm",
        "bun.lock": "bun",
        "bun.lockb": "bun",
    },
    built_in=re.compile(
        r"(?<![\w$.])(?:fetch|structuredClone|URL|URLSearchParams|(?:Object|Array|Promise|Intl|Buffer)\.\w+)(?=\()"
    ),
    middleware=_middleware,
    statement_end=re.compile(r"""^[ \t]*(?:import|const|let|return|throw)\b.*[\w)\]"'`](;?)\r?$""", re.MULTILINE),
)
