"""Reads plain nested YAML, laid out so that Spring Cloud ZooKeeper finds the same properties."""

from zkui.sources.export import limits
from zkui.sources.export.contents import FileContents
from zkui.sources.export.document import Document, Value, shown
from zkui.sources.export.tree_builder import TreeBuilder
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence


def read(document: Document, tree: TreeBuilder) -> FileContents:
    top = document.value(document.next())
    if not isinstance(top.content, dict):
        problem = "neither an export nor configuration, which is a mapping of 'key: value'."
        if isinstance(top.content, str) and top.content.startswith(("//", "/*")):
            problem = "a comment must start with #."
        raise document.error(top.line, problem)
    _NodeMaker(document, tree).add_children("", top.content, 1)
    return FileContents(document.source.name, paths.ROOT, tree.finish(paths.ROOT), knows_root=False)


class _NodeMaker:
    def __init__(self, document: Document, tree: TreeBuilder) -> None:
        self._document, self._tree, self._error = document, tree, document.error
        self._property_lines: dict[str, int] = {}

    def add_children(self, path: str, mapping: dict[str, tuple[int, Value]], depth: int) -> None:
        for key, (line, value) in mapping.items():
            if "/" in key:
                raise self._error(
                    line,
                    f"the key {shown(key)} has a /, which no node's name can. Nest the keys, or, "
                    "if this is an export, restore its 'zkui' and 'nodes' lines.",
                )
            if not key:
                raise self._error(line, "a key is empty, which no node's name can be.")
            child = path + key if path and _is_subscript(key) else f"{path}/{key}"
            self._add(line, child, value, depth)

    def _add(self, line: int, path: str, value: Value, depth: int) -> None:
        if depth > limits.MAX_NESTING:  # Aliases can nest deeper than the text does.
            raise self._error(line, f"nested deeper than the limit of {limits.MAX_NESTING} levels.")
        self._tree.count_unwritten(line, len(path))
        content = value.content
        if isinstance(content, dict):
            if not content or not all(map(_is_subscript, content)):
                self._tree.add(line, Node(path, b"", presence=Presence.IMPLIED))
            self.add_children(path, content, depth + 1)
        elif not isinstance(content, list):
            self._add_property(line, path, self._document.data(value))
        elif not content:
            self._add_property(line, path, b"")
        else:
            for index, item in enumerate(content):
                self._add(item.line, f"{path}[{index}]", item, depth + 1)

    def _add_property(self, line: int, path: str, data: bytes | None) -> None:
        """Add a leaf. Spring reads a slash as a dot, so a dotted key can stay one name."""
        self._tree.add(line, Node(path, data))
        name = path[1:].replace("/", ".")
        if name in self._property_lines:
            first = self._property_lines[name] + 1
            raise self._error(line, f"the property {shown(name)} is also set on line {first}.")
        self._property_lines[name] = line


def _is_subscript(key: str) -> bool:
    """Whether it is a key such as `[a.b]`, which Spring joins to its parent with no dot."""
    return key.startswith("[") and key.endswith("]")
