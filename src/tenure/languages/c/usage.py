"""How the includes and errors of C and C++ read, and what their well-known libraries are for."""

import re

from tenure.languages.builder import words
from tenure.languages.usage import Imported, Usage

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([\w./+-]{1,300})[>"]', re.MULTILINE)
_JOBS = {
    "tests": "gtest catch2 doctest cmocka",
    "json": "nlohmann rapidjson simdjson jansson cjson",
    "logging": "spdlog glog",
    "tls": "openssl mbedtls gnutls wolfssl",
    "cli": "gflags cxxopts",
}
_STANDARD = words(
    """algorithm array assert atomic cassert chrono cmath cstddef cstdint cstdio cstdlib cstring ctype deque errno fcntl
    filesystem format fstream functional iostream limits list map math memory mutex optional pthread regex set signal
    span sstream stdarg stdbool stddef stdexcept stdint stdio stdlib string string_view sys thread time tuple
    type_traits unistd unordered_map unordered_set utility variant vector"""
)


def _package(header: str) -> str | None:
    return header.partition("/")[0].partition(".")[0].lower() or None


USAGE = Usage(
    title="C and C++",
    imports=lambda text: [Imported(header, "", "") for header in _INCLUDE.findall(text)],
    may_import=_INCLUDE,
    import_statement=_INCLUDE,
    not_code=re.compile(r"""//.*|/\*[\s\S]*?(?:\*/|\Z)|"(?>\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])'"""),
    definition=re.compile(r"^(?:(?:class|struct) +(\w++) *[:{]|\w[\w *&:<>,]{0,120}?[ *&](\w++)\()", re.MULTILINE),
    raised=re.compile(r"\bthrow +((?:\w+::){0,4}\w+)[({]"),
    is_built_in_error=lambda name: name.startswith("std::"),
    package=_package,
    is_standard=lambda package: package in _STANDARD,
    import_names=lambda dependency: ({"googletest": "gtest", "nlohmann_json": "nlohmann"}.get(dependency, dependency),),
    serves=lambda dependency: "",
    jobs={topic: names.split() for topic, names in _JOBS.items()},
    tool_files={},
)
