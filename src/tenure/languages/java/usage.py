"""How the imports and errors of Java read, and what the JVM's well-known libraries are for."""

import re

from tenure.languages.java.libraries import library_of, packages_of
from tenure.languages.usage import Imported, Usage

_IMPORT = re.compile(r"^[ \t]*import[ \t]+(?:static[ \t]+)?([\w.]{1,300})\.(\w+|\*)(?:[ \t]+as[ \t]+(\w+))?;?", re.M)
_STANDARD = re.compile(r"java\.|jdk\.|kotlin$|javax\.(?:crypto|net|sql|xml|swing|naming|security|management|tools)$")
_BUILT_IN_ERRORS = """Runtime IllegalArgument IllegalState NullPointer UnsupportedOperation IndexOutOfBounds IO
UncheckedIO NoSuchElement Arithmetic ClassCast NumberFormat Security ConcurrentModification Assertion"""
_JOBS = {
    "test.framework": "org.junit.jupiter:junit-jupiter junit:junit org.testng:testng io.kotest:kotest-runner-junit5",
    "assertions": "org.assertj:assertj-core org.hamcrest:hamcrest com.google.truth:truth",
    "mocks": "org.mockito:mockito-core org.easymock:easymock io.mockk:mockk",
    "logging": "org.slf4j:slf4j-api org.apache.logging.log4j:log4j-api log4j:log4j",
    "json": "com.fasterxml.jackson.core:jackson-databind com.google.code.gson:gson com.squareup.moshi:moshi",
    "http.client": "com.squareup.okhttp3:okhttp org.apache.httpcomponents:httpclient",
    "schema.migrations": "org.flywaydb:flyway-core org.liquibase:liquibase-core",
}


def _imports(text: str) -> list[Imported]:
    found = _IMPORT.findall(text)
    return [Imported(module, *(("", "") if name == "*" else (name, alias or name))) for module, name, alias in found]


USAGE = Usage(
    title="Java",
    imports=_imports,
    may_import=re.compile(r"^import\b", re.M),
    import_statement=_IMPORT,
    not_code=re.compile(
        r'''//.*|/\*[\s\S]*?(?:\*/|\Z)|"""[\s\S]*?(?:"""|\Z)|'''
        r""""(?>\\.|[^"\\\n])*+"?|'(?>\\.|[^'\\\n])*+'?|^[ \t]*\* .*""",
        re.M,
    ),
    definition=re.compile(r"^(?:[a-z-]+ ){0,5}?(?:class|@?interface|enum|record) +(\w+)", re.M),
    raised=re.compile(r"(?:throw|->) +new +((?:\w+\.)*[A-Z]\w*(?:Exception|Error))\b"),
    is_built_in_error=lambda name: re.sub("Exception$|Error$", "", name) in ("", *_BUILT_IN_ERRORS.split()),
    package=library_of,
    is_standard=lambda package: bool(_STANDARD.match(package)),
    import_names=packages_of,
    serves=lambda dependency: "",
    jobs={topic: names.split() for topic, names in _JOBS.items()},
    tool_files={},
    backports={"joda-time:joda-time": "java.time"},
)
