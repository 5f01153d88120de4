"""Global usings, which a source file or a project file states once for all the files of a project."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from tenure.languages.builder import setting
from tenure.languages.csharp import PROJECT_SUFFIX
from tenure.languages.language import Tree
from tenure.model.summary import DECLARES, HERE, UNKNOWN, Summary, folder_namespace

USINGS = "<usings>"
"""A file with global usings lists them under this key, and declares this name in its folder and in the root
namespace. As a specifier: all those that reach the importer."""
_PROJECT = "<project>"


def namespace(name: str) -> str:
    return f"cs:{name}/"


def elements(document: Element | None, *names: str) -> Iterator[Element]:
    """Old project files have an XML namespace, and new ones have none."""
    return (
        (each for each in document.iter() if each.tag.rpartition("}")[2] in names) if document is not None else iter(())
    )


def summarise(source: bytes, name: str) -> Summary:
    document, problem = None, ""
    try:
        document = fromstring(source)
    except (ParseError, ValueError, LookupError) as error:
        problem = f"not valid XML: {error}"
    plain = [each for each in elements(document, "Using") if not {"Alias", "Static"} & {*each.attrib}]
    used = tuple(namespace(word.strip()) for each in plain for word in each.get("Include", "").split(";") if word)
    entries = {USINGS: setting(used), DECLARES + HERE + USINGS: (UNKNOWN, "", None)}
    if name.endswith(PROJECT_SUFFIX):
        entries[DECLARES + HERE + _PROJECT] = (UNKNOWN, "", None)
    return Summary([("", "file", 1, 1, source.count(b"\n") + 1, "", "", "")], entries, [], problem)


def global_usings(path: str, tree: Tree) -> list[str]:
    """The namespaces, and the folders whose files give global aliases."""
    home = _home(path, tree)
    # Those above the file are found by folder, which holds in a repository with any number of projects.
    above = [each for folder in _folders(path) for each in tree.declarers(folder, USINGS)]
    beside = tree.declarers(namespace(""), USINGS)
    prefix = home.partition(":")[2].lstrip("/")
    found: dict[str, None] = {}
    for each in dict.fromkeys([*above, *beside]):
        if each.endswith(".props") or (each.startswith(prefix) and _home(each, tree) == home):
            listed = tree.setting(each, USINGS) or ()
            found |= {folder_namespace(each) if used == HERE else used: None for used in listed}
    return [used for used in found if used.startswith("folder:") or tree.has_namespace(used)]


def _folders(path: str) -> Iterator[str]:
    while path:
        yield folder_namespace(path)
        path = path.rpartition("/")[0]


def _home(path: str, tree: Tree) -> str:
    """The nearest folder with a project file."""
    return next((folder for folder in _folders(path) if tree.declarers(folder, _PROJECT)), "")
