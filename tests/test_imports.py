import graphlib

import grimp


def test_no_module_imports_itself_by_any_route():
    """Imports for types count too. import-linter holds the order of the packages, and this the rest."""
    graph = grimp.build_graph("sluiceway", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports) > 100
