"""Read the build files of Maven and Gradle. A module has no commands of its own: the top of its build runs them."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from tenure.model.manifest import Command, Dependency, Folder, Manifest, dig

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_POM = "pom.xml"
_GRADLE_BUILDS = ("build.gradle.kts", "build.gradle")
_GRADLE_SETTINGS = ("settings.gradle.kts", "settings.gradle")
_MAVEN_CHECKS = {
    "spotless-maven-plugin": "spotless:check",
    "maven-checkstyle-plugin": "checkstyle:check",
    "spring-javaformat-maven-plugin": "spring-javaformat:validate",
    "maven-pmd-plugin": "pmd:check",
}
_GRADLE_CHECKS = {
    "spotless": "spotlessCheck",
    "ktlint": "ktlintCheck",
    "detekt": "detekt",
    "checkstyle": "checkstyleMain",
}
_JAVA_PROPERTIES = ("maven.compiler.release", "java.version", "maven.compiler.source")

_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|//.*|/\*[\s\S]*?(?:\*/|\Z)""")
_DEPENDENCY = re.compile(
    r"\b(?P<use>(?:[a-z]\w{0,40})?(?:[iI]mplementation|[aA]pi|Only|[cC]ompile|[aA]nnotationProcessor)|kapt|ksp)"
    r"""[ (]{1,9}(?:["'](?P<name>[\w.-]+:[\w.-]+)(?::(?P<version>[^"':\n]*))?|libs\.(?P<alias>[\w.]+)"""
    r"""|group *[:=] *["'](?P<group>[\w.-]+)["'], *name *[:=] *["'](?P<artifact>[\w.-]+))"""
)
_GRADLE_JAVA = re.compile(
    r"""(?:JavaLanguageVersion\.of\(|jvmToolchain\(|sourceCompatibility *= *(?:JavaVersion\.VERSION_|["'])?)([\d._]+)"""
)
_GRADLE_KOTLIN = re.compile(r"""kotlin\(["'](?:jvm|android|multiplatform)|kotlin[.-](?:jvm|android|multiplatform)""")


def read_manifest(folder: Folder) -> Manifest:
    return _maven(folder) if folder.has(_POM) else _gradle(folder)


def _tool(folder: Folder, name: str, wrapper: str) -> str:
    return f"./{wrapper}" if folder.has(wrapper) else name


# Maven


def _maven(folder: Folder) -> Manifest:
    path, pom = folder.locate(_POM), _pom(folder)
    if pom is None:
        return Manifest(path, "java")
    above = [found for found in map(_pom, folder.upwards()[1:]) if found is not None]
    properties = {
        each.tag.rpartition("}")[2]: (each.text or "").strip()
        for known in (*reversed(above), pom)
        for each in known.iterfind("{*}properties/*")
    }
    group = properties["project.groupId"] = _text(pom, "groupId") or _text(pom, "parent/groupId")

    def filled(element: "Element", where: str) -> str:
        return re.sub(r"\$\{([^{}]*)\}", lambda found: properties.get(found[1], ""), _text(element, where))

    dependencies = [
        Dependency(
            f"{filled(each, 'groupId')}:{filled(each, 'artifactId')}",
            filled(each, "version"),
            _text(each, "scope") == "test",
            path,
            _text(each, "optional") == "true",
        )
        for each in pom.iterfind("{*}dependencies/{*}dependency")
    ]
    plugins = [_text(each, "artifactId") for each in pom.iterfind("{*}build/{*}plugins/{*}plugin")]
    checks = " ".join(goal for plugin, goal in _MAVEN_CHECKS.items() if plugin in plugins)
    version = next((found for name in _JAVA_PROPERTIES if (found := properties.get(name, ""))[:1].isdigit()), "")
    modules = (_text(each, ".") for known in above for each in known.iterfind(".//{*}modules/{*}module"))
    is_module = any(f"/{folder.path}".endswith(f"/{module.removeprefix('./').rstrip('/')}") for module in modules)
    return Manifest(
        path=path,
        language="kotlin" if "kotlin-maven-plugin" in plugins else "java",
        name=_coordinates(group, _text(pom, "artifactId")),
        description=" ".join(filled(pom, "description").split()),
        requires=version and f"Java {version}",
        dependencies=tuple({each.name: each for each in dependencies}.values()),
        commands=() if is_module else tuple(_commands(_tool(folder, "mvn", "mvnw"), checks, "package")),
    )


def _pom(folder: Folder) -> "Element | None":
    from xml.etree.ElementTree import fromstring

    def parse(text: str) -> "Element":
        if "<!ENTITY" in text:  # a few lines of them can fill the memory
            raise ValueError("it defines XML entities")
        return fromstring(text.lstrip())

    return folder.parse(_POM, parse)


def _text(element: "Element", where: str) -> str:
    return element.findtext(re.sub(r"\w+", r"{*}\g<0>", where), "").strip()


def _coordinates(group: str, artifact: str) -> str:
    return f"{group}:{artifact}" if group and artifact else artifact


def _commands(tool: str, checks: str, build: str) -> Iterator[Command]:
    yield Command("test", f"{tool} test")
    if checks:
        yield Command("lint", f"{tool} {checks}")
    yield Command("build", f"{tool} {build}")


# Gradle, whose build files are programs: only what they say in the usual words is read.


def _gradle(folder: Folder) -> Manifest:
    name = next(filter(folder.has, (*_GRADLE_BUILDS, *_GRADLE_SETTINGS)))
    path, script = folder.locate(name), _script(folder, *_GRADLE_BUILDS)
    top = next((each for each in folder.upwards() if each.has(*_GRADLE_SETTINGS)), folder)
    project = _assigned(_script(folder, *_GRADLE_SETTINGS), r"rootProject\.name") or folder.path.rpartition("/")[2]
    checks = " ".join(task for plugin, task in _GRADLE_CHECKS.items() if plugin in script)
    version = _GRADLE_JAVA.search(script)
    return Manifest(
        path=path,
        language="kotlin" if _GRADLE_KOTLIN.search(script) else "java",
        name=_coordinates(_assigned(script, "group"), project),
        description=_assigned(script, "description"),
        requires=f"Java {version[1].replace('_', '.')}" if version else "",
        dependencies=tuple(_gradle_dependencies(script, path, top)),
        commands=tuple(_commands(_tool(folder, "gradle", "gradlew"), checks, "build")) if top is folder else (),
    )


def _script(folder: Folder, *names: str) -> str:
    return _COMMENT.sub(r"\1", "\n".join(map(folder.text, names)))


def _assigned(script: str, name: str) -> str:
    found = re.search(rf"""^{name} *+=? *+["']([^"'$\n]*)["']""", script, re.M)
    return found[1] if found else ""


def _gradle_dependencies(script: str, path: str, top: Folder) -> list[Dependency]:
    catalog = _catalog(top) if "libs." in script else {}
    dependencies: dict[str, Dependency] = {}
    for found in _DEPENDENCY.finditer(script):
        written = found["name"] or _coordinates(found["group"] or "", found["artifact"] or ""), found["version"] or ""
        name, version = catalog.get(found["alias"], written)
        is_dev = any(word in found["use"].lower() for word in ("test", "development", "debug"))
        if name and (name not in dependencies or not is_dev):
            dependencies[name] = Dependency(name, "" if "$" in version else version, is_dev, path)
    return list(dependencies.values())


def _catalog(top: Folder) -> dict[str, tuple[str, str]]:
    """The name and the version of each library, by what follows `libs.` in a build file."""
    import tomllib

    catalog = top.parse("gradle/libs.versions.toml", tomllib.loads)

    def library(entry: Any) -> tuple[str, str]:
        name = dig(entry, str) or dig(entry, str, "module") or f"{dig(entry, str, 'group')}:{dig(entry, str, 'name')}"
        group, artifact, version, *_ = *name.split(":"), "", ""
        named = dig(catalog, str, "versions", dig(entry, str, "version", "ref"))
        return _coordinates(group, artifact), version or dig(entry, str, "version") or named

    return {re.sub("[-_]", ".", alias): library(entry) for alias, entry in dig(catalog, dict, "libraries").items()}
