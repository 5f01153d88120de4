"""The summary of a project file, and the global usings that hold for all the files of a project."""

from xml.etree.ElementTree import Element, ParseError, fromstring

from tenure.languages.builder import setting
from tenure.languages.csharp import PROJECT_SUFFIX, msbuild, references
from tenure.languages.csharp.msbuild import elements, items
from tenure.languages.language import Tree
from tenure.model.summary import DECLARES, HERE, UNKNOWN, Summary, folder_namespace

USINGS = "<usings>"
"""A file with global usings lists them under this key. A source file also declares this name in its folder and in the
root namespace. As a specifier: all those that reach the importer."""
_IMPLICIT = "<implicit usings>"
"""The setting that says whether they are on, if the file tells; those that its SDK adds; and the usings it removes."""

_HOSTING = [f"Microsoft.Extensions.{each}" for each in ("Configuration", "DependencyInjection", "Logging", "Hosting")]
_WEB = [f"Microsoft.AspNetCore.{each}" for each in ("Builder", "Hosting", "Http", "Routing")]
_SYSTEM = [
    f"System.{each}" for each in ("Collections.Generic", "IO", "Linq", "Net.Http", "Threading", "Threading.Tasks")
]
_BY_SDK = {
    "microsoft.net.sdk.web": ["System.Net.Http.Json", *_WEB, *_HOSTING],
    "microsoft.net.sdk.worker": _HOSTING,
    "microsoft.net.sdk.blazorwebassembly": _HOSTING[:3],
    "aspire.apphost.sdk": ["Aspire.Hosting", "Aspire.Hosting.ApplicationModel"],
    "mstest.sdk": ["Microsoft.VisualStudio.TestTools.UnitTesting"],
}
_WINDOWS_FORMS = ["System.Drawing", "System.Windows.Forms"]


def namespace(name: str) -> str:
    return f"cs:{name}/"


def summarise(source: bytes, name: str) -> Summary:
    document, problem = None, ""
    try:
        document = fromstring(source)
    except (ParseError, ValueError, LookupError) as error:
        problem = f"not valid XML: {error}"
    plain = [each for each in elements(document, "Using") if not {"Alias", "Static"} & {*each.attrib}]
    removed = tuple(map(namespace, items(plain, "Remove")))
    entries = {
        USINGS: setting(tuple(map(namespace, items(plain)))),
        _IMPLICIT: setting((_property(document, "ImplicitUsings"), _implicit(document), removed)),
        references.REFERENCES: setting(references.stated(document)),
    }
    own = [HERE + msbuild.PROJECT, msbuild.NAMED + msbuild.project_name(name)]
    for declared in own if name.endswith(PROJECT_SUFFIX) else [HERE + msbuild.SHARED]:
        entries[DECLARES + declared] = (UNKNOWN, "", None)
    return Summary([("", "file", 1, 1, source.count(b"\n") + 1, "", "", "")], entries, [], problem)


def _property(document: Element | None, name: str) -> str:
    return ["", *[(each.text or "").strip().lower() for each in elements(document, name)]][-1]


def _implicit(document: Element | None) -> tuple[str, ...]:
    sdks = items(elements(document, "Project", "Import"), "Sdk") + items(elements(document, "Sdk"), "Name")
    found = ["System", *_SYSTEM] if sdks else []
    found += [name for sdk in sdks for name in _BY_SDK.get(sdk.partition("/")[0].lower(), ())]
    if _property(document, "UseWindowsForms") == "true":
        found += _WINDOWS_FORMS
    return tuple(map(namespace, found))


def global_usings(path: str, tree: Tree) -> list[str]:
    """The namespaces, and the folders whose files give global aliases."""
    project = msbuild.project_of(path, tree)
    # Those above the file are found by folder, which holds in a repository with any number of projects.
    above = [each for folder in msbuild.folders(path) for each in tree.declarers(folder, USINGS)]
    beside = tree.declarers(namespace(""), USINGS)
    prefix = project.rpartition("/")[0]
    found = dict.fromkeys(_of_build(msbuild.build_files(project or path, tree), tree))
    for each in dict.fromkeys([*above, *beside]):
        if each.startswith(prefix) and msbuild.project_of(each, tree) == project:
            listed = tree.setting(each, USINGS) or ()
            found |= {folder_namespace(each) if used == HERE else used: None for used in listed}
    return [used for used in found if used.startswith("folder:") or tree.has_namespace(used)]


def _of_build(files: list[str], tree: Tree) -> list[str]:
    """The nearest file decides whether the SDK's usings are on."""
    settings = [tree.setting(each, _IMPLICIT) or ("", (), ()) for each in files]
    is_on = next((switch for switch, _, _ in settings if switch), "") in ("enable", "true")
    implicit = [used for _, added, _ in settings for used in added] if is_on else []
    removed = {used for _, _, listed in settings for used in listed}
    stated = [used for each in files for used in tree.setting(each, USINGS) or ()]
    return [used for used in implicit + stated if used not in removed]
