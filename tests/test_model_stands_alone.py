"""import-linter orders Tenure's own packages, but has no contract for "the standard library only"."""

import sys

import grimp


def test_the_model_imports_only_the_standard_library():
    graph = grimp.build_graph("tenure", include_external_packages=True, cache_dir=None)
    modules = graph.find_descendants("tenure.model")
    imported = {
        name.partition(".")[0] for module in modules for name in graph.find_modules_directly_imported_by(module)
    }
    assert imported - sys.stdlib_module_names == {"tenure"}
