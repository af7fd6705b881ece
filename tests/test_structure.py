"""Rules for the source as a whole, besides the layers that import-linter checks."""

import ast
import graphlib
from collections import defaultdict
from pathlib import Path

import grimp
import pytest

import zkui

PACKAGE = Path(zkui.__file__).parent
STARTS_A_THREAD = {
    "Thread",
    "Timer",
    "ThreadPool",
    "ThreadPoolExecutor",
    "run_in_executor",
    "start_new_thread",
    "to_thread",
}


@pytest.fixture(scope="module")
def syntax_nodes():
    """Every node of every module's syntax tree, after the module's file name."""
    return [
        (str(file.relative_to(PACKAGE)), node)
        for file in sorted(PACKAGE.rglob("*.py"))
        for node in ast.walk(ast.parse(file.read_bytes()))
    ]


def starts_a_thread(node):
    """By a call, by a subclass, or by a Textual worker with `thread=True`."""
    if isinstance(node, ast.ClassDef):
        used = node.bases
    elif isinstance(node, ast.Call):
        used = [node.func]
    else:
        return isinstance(node, ast.keyword) and node.arg == "thread"
    return any(getattr(name, "attr", getattr(name, "id", "")) in STARTS_A_THREAD for name in used)


def test_only_one_module_starts_threads(syntax_nodes):
    assert {file for file, node in syntax_nodes if starts_a_thread(node)} == {"background.py"}


def test_no_class_name_is_used_twice(syntax_nodes):
    files = defaultdict(list)
    for file, node in syntax_nodes:
        if isinstance(node, ast.ClassDef):
            files[node.name.lstrip("_")].append(file)
    assert "LiveTree" in files
    assert {name: used_in for name, used_in in files.items() if len(used_in) > 1} == {}


def test_there_is_no_import_circle():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = grimp.build_graph("zkui", exclude_type_checking_imports=False, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "zkui.live.worker" in imports["zkui.live.tree"]
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as circle:
        pytest.fail(" imports ".join(reversed(circle.args[1])))
