"""The source has no circle of imports, and a class name means one thing in all of it."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from importlib.util import find_spec
from pathlib import Path

import grimp
import pytest


@pytest.fixture(scope="module")
def graph():
    """Includes the imports inside functions, and those under `TYPE_CHECKING`."""
    found = grimp.build_graph("modelgram", exclude_type_checking_imports=False, cache_dir=None)
    # These folders are links, and both tests would pass for nothing if the search did not follow them.
    assert {"modelgram.grammar.errors", "modelgram.backends.pool", "modelgram.gallery.pages"} <= found.modules
    return found


def source_of(module):
    """Read from its file, since importing every module would need every extra."""
    path = Path(find_spec("modelgram").origin).parent.joinpath(*module.split(".")[1:])
    file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    return file.read_text(encoding="utf-8")


def test_no_imports_run_in_a_circle(graph):
    importers = {module: sorted(graph.find_modules_that_directly_import(module)) for module in sorted(graph.modules)}
    try:
        TopologicalSorter(importers).prepare()
    except CycleError as error:
        pytest.fail(f"each of these imports the next: {' -> '.join(error.args[1])}", pytrace=False)


def test_no_class_name_is_defined_twice(graph):
    modules_by_name = defaultdict(list)
    for module in sorted(graph.modules):
        for node in ast.walk(ast.parse(source_of(module))):
            if isinstance(node, ast.ClassDef):
                modules_by_name[node.name].append(module)
    repeated = [f"{name}: {', '.join(modules)}" for name, modules in modules_by_name.items() if len(modules) > 1]
    assert not repeated, "\n".join(repeated)
