"""How PHP's imports and errors read, and what its well-known packages are for."""

import re

from tenure.languages.usage import Imported, Usage

# A trait's `use` is indented, and an import is not.
_IMPORT = re.compile(r"^use[ \t]++(?:function[ \t]++|const[ \t]++)?([\w\\\s,{}]{1,2000}+);", re.MULTILINE)
_CLAUSE = re.compile(r"(?:(?:function|const)\s+)?([\w\\]+)(?:\s+as\s+(\w+))?")
_NAMESPACES = {
    "laravel/framework": "Illuminate",
    "guzzlehttp/guzzle": "GuzzleHttp",
    "nesbot/carbon": "Carbon",
    "phpunit/phpunit": "PHPUnit",
    "pestphp/pest": "Pest",
    "fakerphp/faker": "Faker",
    "phpmailer/phpmailer": "PHPMailer",
}
_JOBS = {
    "http.client": "guzzlehttp/guzzle symfony/http-client",
    "orm": "doctrine/orm illuminate/database cycle/orm",
    "mocks": "mockery/mockery phpspec/prophecy",
    "mail": "symfony/mailer swiftmailer/swiftmailer phpmailer/phpmailer",
    "dates": "nesbot/carbon cakephp/chronos",
    "templates": "twig/twig smarty/smarty latte/latte",
}
_BUILT_IN_ERROR = re.compile(
    r"\\?(?:Error|TypeError|ValueError|(?:Runtime|Logic|InvalidArgument|Domain|Length|Range|OutOfRange|OutOfBounds"
    r"|Overflow|Underflow|UnexpectedValue|BadMethodCall|BadFunctionCall|Error|Json)?Exception)"
)


def _imports(text: str) -> list[Imported]:
    found = []
    for statement in _IMPORT.findall(text):
        start, _, listed = statement.rpartition("{")
        for written, alias in _CLAUSE.findall(listed):
            module, _, name = (start.strip() + written).lstrip("\\").rpartition("\\")
            found.append(Imported(module or name, name if module else "", alias or name))
    return found


def _import_names(dependency: str) -> list[str]:
    """Only the installed package tells its namespace. Most use their maker's name, or their own."""
    if dependency in _NAMESPACES:
        return [_NAMESPACES[dependency]]
    return [part.title().replace("-", "") for part in dependency.split("/")]


USAGE = Usage(
    title="PHP",
    imports=_imports,
    may_import=re.compile(r"^use[ \t]|^[ \t]+[\w\\]+(?: as \w+)?,?[ \t]*$", re.MULTILINE),
    import_statement=_IMPORT,
    not_code=re.compile(r"""(?://|#(?!\[)).*|/\*[\s\S]*?(?:\*/|\Z)|"(?>\\.|[^"\\\n])*+"?|'(?>\\.|[^'\\\n])*+'?"""),
    definition=re.compile(
        r"^(?:(?:final|abstract|readonly) +)*(?:class|interface|trait|enum|function|const) +(\w++)", re.MULTILINE
    ),
    raised=re.compile(r"\bthrow +new +([\w\\]+)"),
    is_built_in_error=lambda name: bool(_BUILT_IN_ERROR.fullmatch(name)),
    package=lambda module: None if (top := module.partition("\\")[0]) in ("App", "Tests", "Database") else top,
    is_standard=lambda name: bool(_BUILT_IN_ERROR.fullmatch(name)) or name.startswith(("DateTime", "Closure", "Spl")),
    import_names=_import_names,
    serves=lambda dependency: "",
    jobs={topic: names.split() for topic, names in _JOBS.items()},
    tool_files={},
)
