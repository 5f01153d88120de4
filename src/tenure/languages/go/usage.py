"""How Go's imports and errors read, and what its well-known modules are for."""

import re

from tenure.languages.go import modules
from tenure.languages.usage import Imported, Usage

# Inside a block, an import is a line with nothing but a path. No statement looks like that.
_LINE = r'^(?:import[ \t]+|[ \t]+)(?:(?!return\b|case\b)([\w.]+)[ \t]+)?"([\w.~/-]{1,300})"[ \t]*(?://.*)?\r?$'
_IMPORT = re.compile(_LINE, re.MULTILINE)
_JOBS = {
    "http.router": "gin-gonic/gin go-chi/chi go-chi/chi/v5 gorilla/mux labstack/echo/v4 gofiber/fiber/v2",
    "logging": "sirupsen/logrus go.uber.org/zap rs/zerolog go-kit/log golang/glog log/slog log",
    "orm": "gorm.io/gorm jinzhu/gorm entgo.io/ent uptrace/bun jmoiron/sqlx xorm.io/xorm",
    "postgres.driver": "lib/pq jackc/pgx/v4 jackc/pgx/v5",
    "redis.client": "go-redis/redis go-redis/redis/v8 redis/go-redis/v9 gomodule/redigo",
    "errors": "pkg/errors cockroachdb/errors golang.org/x/xerrors errors",
    "assertions": "stretchr/testify onsi/gomega matryer/is",
    "mocks": "golang/mock go.uber.org/mock",
    "cli": "spf13/cobra urfave/cli urfave/cli/v2 urfave/cli/v3 alecthomas/kong",
    "jwt": "dgrijalva/jwt-go golang-jwt/jwt golang-jwt/jwt/v4 golang-jwt/jwt/v5",
    "uuid": "google/uuid satori/go.uuid gofrs/uuid",
    "yaml": "gopkg.in/yaml.v2 gopkg.in/yaml.v3 go.yaml.in/yaml/v3 goccy/go-yaml sigs.k8s.io/yaml",
}
_STANDARD = """archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar
flag fmt go hash html image index io iter log maps math mime net os path plugin reflect regexp runtime slices sort
strconv strings structs sync syscall testing text time unicode unique unsafe weak"""


def _imports(text: str) -> list[Imported]:
    found = _IMPORT.findall(text)
    return [Imported(path, "", "" if name in ("_", ".") else name or modules.likely_name(path)) for name, path in found]


def _is_standard(name: str) -> bool:
    return name.partition("/")[0] in _STANDARD.split()


def _module(short: str) -> str:
    """The table above leaves out the commonest host."""
    return f"github.com/{short}" if modules.is_standard(short) and not _is_standard(short) else short


USAGE = Usage(
    title="Go",
    imports=_imports,
    may_import=_IMPORT,
    import_statement=_IMPORT,
    not_code=re.compile(r"""//.*|/\*[\s\S]*?(?:\*/|\Z)|"(?>\\.|[^"\\\n])*+"?|'(?>\\.|[^'\\\n])*+'?|`[^`]{0,4000}+`"""),
    definition=re.compile(r"^(?:func|type|var|const) +(\w++)", re.MULTILINE),
    raised=re.compile(r"\breturn\b[^\n&]{0,80}&((?:\w+\.)?\w*Error)\{"),
    is_built_in_error=lambda name: name.startswith(("os.", "fs.", "net.", "url.", "json.", "strconv.")),
    package=lambda path: modules.package(path) if _is_standard(path) or not modules.is_standard(path) else None,
    is_standard=_is_standard,
    import_names=lambda dependency: (dependency,),
    serves=lambda dependency: "",
    jobs={topic: [_module(name) for name in names.split()] for topic, names in _JOBS.items()},
    tool_files={},
)
