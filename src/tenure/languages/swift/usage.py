"""How Swift's imports and errors read, and what its well-known packages are for."""

import re

from tenure.languages.usage import Imported, Usage

_IMPORT = re.compile(
    r"^[ \t\ufeff]*+(?:@\w+(?:\(\w+\))? +|(?:public|internal|private|package) +)*"
    r"import +(?:[a-z]+ +)?(\w+)(?:\.([\w.]+))?",
    re.MULTILINE,
)
_STANDARD = {"Swift", "Foundation", "Dispatch", "XCTest", "Testing", "Combine", "SwiftUI", "UIKit", "AppKit", "os"}
_MODULES = {"swift-log": "Logging", "swift-nio": "NIO", "realm-swift": "RealmSwift", "GRDB.swift": "GRDB"}
_JOBS = {
    "http.client": "Alamofire Moya async-http-client",
    "logging": "swift-log CocoaLumberjack SwiftyBeaver",
    "test.framework": "XCTest Testing Quick",
    "image.loading": "Kingfisher SDWebImage Nuke",
}


def _module(dependency: str) -> str:
    """`swift-argument-parser` gives `ArgumentParser`."""
    words = dependency.removeprefix("swift-").split("-")
    return _MODULES.get(dependency) or "".join(word[:1].upper() + word[1:] for word in words)


USAGE = Usage(
    title="Swift",
    imports=lambda text: [Imported(module, name, name) for module, name in _IMPORT.findall(text)],
    may_import=re.compile(r"(?!)"),
    import_statement=_IMPORT,
    not_code=re.compile(r'//.*|/\*[\s\S]*?(?:\*/|\Z)|"{3}[\s\S]*?(?:"{3}|\Z)|"(?>\\.|[^"\\\n])*+"?'),
    definition=re.compile(
        r"^(?:@?\w+ +){0,4}(?:class|struct|enum|protocol|actor|func|typealias|let|var) +(\w+)", re.MULTILINE
    ),
    raised=re.compile(r"throw +([A-Z]\w*+)"),
    is_built_in_error=lambda name: (
        name in ("NSError", "URLError", "DecodingError", "EncodingError", "CancellationError")
    ),
    package=lambda specifier: specifier,
    is_standard=_STANDARD.__contains__,
    import_names=lambda dependency: (_module(dependency),),
    serves=lambda dependency: "",
    jobs={topic: names.split() for topic, names in _JOBS.items()},
    tool_files={".swiftlint.yml": "swiftlint", ".swiftformat": "swiftformat", "Podfile": "cocoapods"},
)
