"""How Python's imports and errors read, and what its well-known packages are for."""

import builtins
import re
import sys

from tenure.languages.python.modules import package
from tenure.languages.usage import Imported, Usage

_STATEMENT = (
    r"[ \t]*+(?:from[ \t]++([\w.]++)[ \t]++)?import[ \t]*+(\([^()]{0,8000}+\)|(?<=[ \t])(?>\\\r?\n|[^\n#;(])++)"
)
# Starting with a line break, not `^`, lets the search skip from line to line.
_IMPORT = re.compile(rf"\n{_STATEMENT}")
_BOUND = re.compile(r"([\w.]+|\*)(?:\s+as\s+(\w+))?")
_COMMENT = re.compile(r"#.*|[()\\]")
_STUBS = re.compile(r"types-(.+)|(.+)-(?:stubs|types)|(flake8|pylint|pytest|sphinx|tox|mypy|pre-commit|poetry)-.+")
_AFFIX = re.compile(r"^(?:python-|py-?|django-)|-(?:python|py|binary)$")

# Those that no rule gives.
_IMPORT_NAMES = {
    "attrs": ("attrs", "attr"),
    "beautifulsoup4": ("bs4",),
    "djangorestframework": ("rest_framework",),
    "djangorestframework-simplejwt": ("rest_framework_simplejwt",),
    "mysqlclient": ("MySQLdb",),
    "mysql-python": ("MySQLdb",),
    "opencv-python": ("cv2",),
    "pillow": ("PIL",),
    "pycrypto": ("Crypto",),
    "pycryptodome": ("Crypto",),
    "pymupdf": ("pymupdf", "fitz"),
    "pyopenssl": ("OpenSSL",),
    "pypdf2": ("PyPDF2",),
    "scikit-image": ("skimage",),
    "scikit-learn": ("sklearn",),
    "setuptools": ("setuptools", "pkg_resources"),
}
_JOBS = {
    "http.client": "requests httpx aiohttp urllib3 httplib2 pycurl niquests",
    "logging": "logging structlog loguru logbook",
    "orm": "django.db sqlalchemy sqlmodel peewee tortoise-orm pony ormar mongoengine beanie",
    "test.framework": "pytest nose nose2",
    "linter": "ruff flake8 pylint pyflakes pycodestyle autoflake pyupgrade",
    "formatter": "ruff black yapf autopep8",
    "import.order": "ruff isort reorder-python-imports",
    "type.checker": "mypy pyright ty pytype pyrefly",
    "package.manager": "uv poetry pdm pipenv pip-tools pip-compile-multi",
    "git.hooks": "pre-commit prek",
    "jwt": "pyjwt python-jose joserfc",
    "password.hashing": "passlib pwdlib",
    "cryptography": "cryptography pycrypto pycryptodome pyopenssl",
    "postgresql.driver": "psycopg psycopg2 psycopg2-binary asyncpg pg8000",
    "mysql.driver": "pymysql mysqlclient mysql-python",
    "error.reporting": "sentry-sdk raven",
    "task.queue": "celery rq dramatiq huey arq",
    "validation": "pydantic marshmallow cerberus voluptuous",
    "dates": "arrow pendulum",
    "markdown": "markdown markdown2 mistune markdown-it-py cmarkgfm commonmark",
    "json": "orjson ujson simplejson",
}
_BACKPORTS = {
    "backports-zoneinfo": "zoneinfo",
    "contextlib2": "contextlib",
    "importlib-metadata": "importlib.metadata",
    "importlib-resources": "importlib.resources",
    "mock": "unittest.mock",
    "pathlib2": "pathlib",
    "pytz": "zoneinfo",
    "tomli": "tomllib",
    "unittest2": "unittest",
}


def _imports(text: str) -> list[Imported]:
    found = []
    for source, listed in _IMPORT.findall(f"\n{text}"):
        for part in _COMMENT.sub(" ", listed).split(","):
            if bound := _BOUND.fullmatch(part.strip()):
                name, alias = bound.groups()
                local = alias or name.partition(".")[0].strip("*")
                found.append(Imported(source, name, local) if source else Imported(name, "", local))
    return found


def _import_names(dependency: str) -> tuple[str, ...]:
    spellings = (
        name.replace("-", "_") for name in (dependency, _AFFIX.sub("", dependency), re.sub(r"-\d$", "", dependency))
    )
    return _IMPORT_NAMES.get(dependency) or tuple(dict.fromkeys(spellings))


def _serves(dependency: str) -> str:
    found = _STUBS.fullmatch(dependency)
    return found[found.lastindex or 0] if found else ""


USAGE = Usage(
    title="Python",
    imports=_imports,
    may_import=re.compile(r"import *[(\\]|^ {2,8}\w+(?: as \w+)?,\r?$", re.MULTILINE),
    import_statement=re.compile(rf"^{_STATEMENT}", re.MULTILINE),
    not_code=re.compile(
        r'''#.*|"""[\s\S]*?(?:"""|\Z)|\'\'\'[\s\S]*?(?:\'\'\'|\Z)|"(?>\\.|[^"\\\n])*+"?|'(?>\\.|[^'\\\n])*+'?'''
    ),
    definition=re.compile(r"^(?:(?:async +)?def|class) +(\w+)|^(\w+) *(?::[^=\n]*)?=(?!=)", re.MULTILINE),
    raised=re.compile(r"raise +((?:\w+\.)*[A-Z]\w*+)"),
    is_built_in_error=lambda name: hasattr(builtins, name),
    package=package,
    is_standard=lambda name: name in sys.stdlib_module_names,
    import_names=_import_names,
    serves=_serves,
    jobs={topic: names.split() for topic, names in _JOBS.items()},
    backports=_BACKPORTS,
    tool_files={"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"},
    handler_settings=re.compile(
        r"^[ \t]+(?:(?:permission|authentication)_classes|(?:method_)?decorators)\b[^=\n]*=\s*[(\[][^\])]*",
        re.MULTILINE,
    ),
)
