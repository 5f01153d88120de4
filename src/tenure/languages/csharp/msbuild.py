"""Project files, and the files above them that they share."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from tenure.languages.csharp import PROJECT_SUFFIX
from tenure.languages.language import Tree
from tenure.model.summary import folder_namespace

PROJECT, SHARED = "<project>", "<shared>"
"""A project file declares the one in its folder, and a file for all the projects below it the other."""
NAMED = "msbuild:"
"""Where a project file declares its name."""


def elements(document: Element | None, *names: str) -> Iterator[Element]:
    """Old project files have an XML namespace, and new ones have none."""
    return (
        (each for each in document.iter() if each.tag.rpartition("}")[2] in names) if document is not None else iter(())
    )


def items(listed: Iterable[Element], attribute: str = "Include") -> list[str]:
    return [word.strip() for each in listed for word in each.get(attribute, "").split(";") if word.strip()]


def metadata(element: Element, name: str) -> str:
    """It is an attribute or a child."""
    return element.get(name) or next(((each.text or "").strip() for each in elements(element, name)), "")


def project_name(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(PROJECT_SUFFIX).lower()


def folders(path: str) -> Iterator[str]:
    while path:
        yield folder_namespace(path)
        path = path.rpartition("/")[0]


def project_of(path: str, tree: Tree) -> str:
    """A project is known by the first project file in its folder. A file is in the nearest."""
    return next((found[0] for folder in folders(path) if (found := tree.declarers(folder, PROJECT))), "")


def project_files(project: str, tree: Tree) -> list[str]:
    return [*tree.declarers(folder_namespace(project), PROJECT)]


def build_files(project: str, tree: Tree) -> list[str]:
    """Its own, and then those that it shares, the nearest first."""
    return project_files(project, tree) + [each for above in folders(project) for each in tree.declarers(above, SHARED)]
