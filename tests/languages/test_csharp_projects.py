"""What the files of one C# project can see of the others."""

import pytest

from tenure.graph import open_graph
from tenure.repo.project import find_project

IMPLICIT = "<PropertyGroup><ImplicitUsings>enable</ImplicitUsings></PropertyGroup>"
LIBRARY = {
    "Lib/Lib.csproj": "<Project />",
    "Lib/Tools.cs": "namespace Lib; class Tool {} static class More { public static void Go(this int n) {} }",
    "App/Use.cs": "using Lib; class Use : Tool { void Run(int n) { new Tool(); n.Go(); } }",
}
USES = {
    ("App/Use.cs::Use", "Lib/Tools.cs::Tool"),
    ("App/Use.cs::Use.Run", "Lib/Tools.cs::Tool"),
    ("App/Use.cs::Use.Run", "Lib/Tools.cs::More.Go"),
}


def project(items="", more="", sdk="Microsoft.NET.Sdk"):
    return f'<Project Sdk="{sdk}">{more}<ItemGroup>{items}</ItemGroup></Project>'


def referring(path, more=""):
    return project(f'<ProjectReference Include="{path}" {more}/>')


def edges(repo, files, kinds=("calls", "inherits")):
    with open_graph(find_project(repo.write(files).root)) as graph:
        return {(edge.source, edge.target) for edge, _, _ in graph.all_edges() if edge.kind in kinds}


@pytest.mark.parametrize(
    "files",
    [
        {"App/App.csproj": referring(r"..\Lib\Lib.csproj")},
        {"App/App.csproj": referring("../Mid/Mid.csproj"), "Mid/Mid.csproj": referring("../Lib/Lib.csproj")},
        {"App/App.csproj": referring(r"$(Root)Lib.csproj")},
        {"App/App.csproj": referring("../*/*.csproj")},
        {"App/App.csproj": project('<PackageReference Include="lib" />')},
        {"App/App.csproj": project('<Reference Include="Mid" />'), "Mid/Mid.csproj": referring("../Lib/Lib.csproj")},
        {"App/App.csproj": project(r'<Compile Include="..\Lib\**\*.cs" />')},
        {"App/App.csproj": project(more='<Import Project="../common.props" />')},
        {
            "App/App.csproj": project(),
            "Directory.Build.targets": referring("$(MSBuildThisFileDirectory)Lib/Lib.csproj"),
        },
        {"App/App.csproj": "<Project"},
        {},
    ],
)
def test_a_project_sees_what_it_refers_to_and_in_doubt_all(repo, files):
    assert edges(repo, LIBRARY | files) == USES


@pytest.mark.parametrize(
    "files",
    [
        {"App/App.csproj": project()},
        {"App/App.csproj": referring("../Mid/Mid.csproj"), "Mid/Mid.csproj": referring("../App/App.csproj")},
        {"App/App.csproj": referring("../Lib/Lib.csproj", 'ReferenceOutputAssembly="false"')},
        {"App/App.csproj": project('<Compile Include="../Lib/Version.cs" />')},
    ],
)
def test_it_sees_no_other(repo, files):
    assert edges(repo, LIBRARY | files) == set()


def test_an_update_follows_a_reference_that_comes_and_goes(repo):
    files = LIBRARY | {"App/App.csproj": referring("../Mid/Mid.csproj"), "Mid/Mid.csproj": project()}
    assert edges(repo, files) == set()
    assert edges(repo, {"Mid/Mid.csproj": referring("../Lib/Lib.csproj")}) == USES
    assert edges(repo, {"Mid/Mid.csproj": project()}) == set()
    assert edges(repo, {"Directory.Build.props": referring("Lib/Lib.csproj")}) == USES


def test_a_namesake_in_an_unrelated_project_hides_nothing(repo):
    files = {
        "A/A.csproj": project(),
        "A/Program.cs": "public partial class Program {} namespace Api { public class Basket {} }",
        "B/B.csproj": project(),
        "B/Basket.cs": "global using Web; namespace Web; public class Basket {}",
        "B/Use.cs": "using Api; class Use { ILogger<Program> log; Basket basket; }",
    }
    assert edges(repo, files, ["references"]) == {("B/Use.cs::Use.basket", "B/Basket.cs::Basket")}


def test_of_the_same_extension_in_several_projects_the_nearest_is_meant(repo):
    files = {"A/A.csproj": project(), "B/B.csproj": referring("../A/A.csproj")}
    for name in "AB":
        files[f"{name}/Ext.cs"] = "static class Ext { public static void Add(this IBuilder builder) {} }"
        files[f"{name}/Use.cs"] = "class Use { void Run(IBuilder builder) => builder.Add(); }"
    assert edges(repo, files) == {(f"{name}/Use.cs::Use.Run", f"{name}/Ext.cs::Ext.Add") for name in "AB"}


@pytest.mark.parametrize(
    ("own", "shared", "is_seen"),
    [
        (project(more=IMPLICIT, sdk="Microsoft.NET.Sdk.Web"), "", True),
        (project(sdk="Microsoft.NET.Sdk.Worker"), IMPLICIT, True),
        (project(sdk="Microsoft.NET.Sdk.Web"), "", False),
        (project(more=IMPLICIT), "", False),
        (project(more=IMPLICIT.replace("enable", "disable"), sdk="Microsoft.NET.Sdk.Web"), IMPLICIT, False),
        (project('<Using Remove="Microsoft.Extensions.Hosting" />', sdk="Microsoft.NET.Sdk.Web"), IMPLICIT, False),
    ],
)
def test_the_usings_of_an_sdk_hold_where_they_are_turned_on(repo, own, shared, is_seen):
    files = {
        "Directory.Build.props": f"<Project>{shared}</Project>",
        "App/App.csproj": own,
        "App/Ext.cs": "namespace Microsoft.Extensions.Hosting; static class Ext { static void Go(this IHost h) {} }",
        "App/Use.cs": "class Use { void Run(IHost host) => host.Go(); }",
    }
    assert bool(edges(repo, files)) == is_seen
