"""OpenAPI descriptions. They are found by name, so that no other JSON or YAML file is opened, or even looked at."""

from tenure.languages.language import Language, Rules, Support
from tenure.languages.sql import SQL
from tenure.model.regex import regex

_NAMED = regex(r"(?i)open-?api|swagger|(?:^|[._-])(?:api(?:[._-]?(?:docs?|spec|v?\d+))?|oas\d?)\.\w+$")
_FOLDERS = ("openapi", "swagger", "api-docs", "api-spec")


def _rules() -> Rules:
    from tenure.languages.openapi.operations import OpenApiRules

    return OpenApiRules()


def _may_describe(path: str) -> bool:
    if not path.endswith((".json", ".yaml", ".yml")):
        return False
    folder, _, name = path.rpartition("/")
    return folder.endswith(_FOLDERS) or bool(_NAMED.search(name))


OPENAPI = Language(
    "openapi",
    (),
    _rules,
    is_test=SQL.is_test,
    is_schema=True,
    claims=_may_describe,
    support=Support(
        "OpenAPI 2 and 3",
        "schema",
        blind_spots=(
            "files that are not [named as a description](graph.md#openapi)",
            "paths whose operations are in another file",
            "handlers named by `operationId`",
        ),
        frameworks=("JSON", "YAML"),
    ),
)
