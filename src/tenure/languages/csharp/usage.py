"""How C#'s usings and errors read, and what its well-known packages are for."""

import re

from tenure.languages.usage import Imported, Usage

_USING = re.compile(r"^[ \t\ufeff]*+(?:global +)?using +(static +)?(?:(\w+) *= *)?([\w.]++)[^;\n(=]*;", re.MULTILINE)
_BUILT_IN_ERRORS = re.compile(
    r"(?:System\.)?(?:Argument\w*|InvalidOperation|InvalidCast|NotImplemented|NotSupported|Format|IO|KeyNotFound"
    r"|NullReference|ObjectDisposed|OperationCanceled|Timeout|UnauthorizedAccess|Application|FileNotFound)?Exception"
)
_JOBS = {
    "json": "Newtonsoft.Json System.Text.Json",
    "logging": "Serilog NLog log4net",
    "orm": "Microsoft.EntityFrameworkCore EntityFramework Dapper NHibernate",
    "test.framework": "xunit NUnit MSTest.TestFramework TUnit",
    "test.mocks": "Moq NSubstitute FakeItEasy",
    "test.assertions": "FluentAssertions Shouldly AwesomeAssertions",
    "object.mapping": "AutoMapper Mapster Riok.Mapperly",
    "http.client": "RestSharp Refit Flurl.Http",
}
_NAMESPACES = {
    "xunit": "Xunit",
    "MSTest.TestFramework": "Microsoft.VisualStudio.TestTools",
    "EntityFramework": "System.Data.Entity",
}
# These name a publisher, and the next word names the package.
_PUBLISHERS = ("Microsoft", "System", "Newtonsoft", "Azure", "Google", "Amazon", "Riok", "Ardalis")


def _imports(text: str) -> list[Imported]:
    found = []
    for is_static, alias, target in _USING.findall(text):
        module, _, name = target.rpartition(".") if is_static or alias else (target, "", "")
        found.append(Imported(module or name, name if module else "", alias))
    return found


def _package(specifier: str) -> str:
    words = specifier.split(".")
    return ".".join(words[: 3 if words[:2] == ["System", "Text"] else 2 if words[0] in _PUBLISHERS else 1])


USAGE = Usage(
    title="C#",
    imports=_imports,
    may_import=re.compile(r"(?!)"),
    import_statement=_USING,
    not_code=re.compile(
        r"""//.*|/\*[\s\S]*?(?:\*/|\Z)|\"{3}[\s\S]*?(?:\"{3}|\Z)|@\$?"(?>""|[^"])*+"?|"(?>\\.|[^"\\\n])*+"?"""
        r"|'(?>\\.|[^'\\\n])*+'?"
    ),
    definition=re.compile(
        r"^[ \t]{0,4}(?:[a-z]+ +){0,5}(?:class|interface|enum|struct|record) +([A-Z]\w*)", re.MULTILINE
    ),
    raised=re.compile(r"throw +new +((?:\w+\.)*[A-Z]\w*+)"),
    is_built_in_error=lambda name: bool(_BUILT_IN_ERRORS.fullmatch(name)),
    package=_package,
    is_standard=lambda name: name.partition(".")[0] == "System",
    import_names=lambda dependency: (_package(_NAMESPACES.get(dependency, dependency)),),
    serves=lambda dependency: "" if _package(dependency) == dependency else _package(dependency),
    jobs={topic: names.split() for topic, names in _JOBS.items()},
    tool_files={},
    handler_settings=re.compile(r"^[ \t]{0,4}\[Authorize\b.*(?=\s+(?:\[.*\s+)*[\w ]*\bclass\b)", re.MULTILINE),
)
