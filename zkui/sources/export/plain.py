"""Reads plain nested YAML, such as Spring's application.yml."""

import re
from collections.abc import Iterator

from yaml import ScalarEvent

from zkui.sources.export import limits
from zkui.sources.export.configuration import Properties, Property, check_key, lay_out
from zkui.sources.export.contents import FileContents
from zkui.sources.export.document import NULL_SPELLINGS, Document, Event, Value
from zkui.sources.export.tree_builder import TreeBuilder
from zkui.znodes.node import Node, Presence

_ASSIGNMENT = re.compile(r"(?:^| )[\w.\[\]-]+ ?=")


def read(document: Document, tree: TreeBuilder) -> FileContents:
    return lay_out(document.source, _Flattener(document, tree).documents(), tree)


def _is_unquoted(event: Event) -> bool:
    return type(event) is ScalarEvent and not event.style


class _Flattener:
    def __init__(self, document: Document, tree: TreeBuilder) -> None:
        self._document, self._tree, self._error = document, tree, document.error
        self._properties: Properties = {}
        document.check_pair = self._refuse_properties_line

    def documents(self) -> Iterator[Properties]:
        for top in self._document.each_document():
            if not isinstance(top.content, dict):
                problem = "neither an export nor configuration, which is a mapping of 'key: value'."
                if isinstance(top.content, str) and top.content.startswith(("//", "/*")):
                    problem = "a comment must start with #."
                elif isinstance(top.content, str) and "=" in top.content:
                    problem += " For key=value lines, end the file's name in .properties."
                raise self._error(top.line, problem)
            self._properties = {}
            self._add_children("", top.content, 1)
            yield self._properties

    def _refuse_properties_line(self, key: Event, value: Event, depth: int) -> None:
        """Refuse `a=b: c`, which YAML takes for a pair, and an indented `a=b`, which it joins."""
        if _is_unquoted(key) and "=" in key.value:
            line = key.start_mark.line
        elif (
            depth == 1
            and _is_unquoted(value)
            and value.end_mark.line > key.start_mark.line
            and _ASSIGNMENT.search(value.value)
        ):
            line = value.end_mark.line
        else:
            return
        raise self._error(
            line,
            "this looks like a key=value line, which YAML would misread. If the file holds "
            "properties, end its name in .properties. If it is YAML, quote the text with the =.",
        )

    def _add_children(self, path: str, mapping: dict[str, tuple[int, Value]], depth: int) -> None:
        for key, (line, value) in mapping.items():
            check_key(self._document.source, line, key)
            # Spring joins a key such as `[a.b]` to its parent with no dot.
            child = path + key if path and key.startswith("[") else f"{path}/{key}"
            self._add(line, child, value, depth)

    def _add(self, line: int, path: str, value: Value, depth: int) -> None:
        if depth > limits.MAX_NESTING:  # Aliases can nest deeper than the text does.
            raise self._error(line, f"nested deeper than the limit of {limits.MAX_NESTING} levels.")
        self._tree.count_unwritten(line, len(path))
        content = value.content
        if content == {}:
            self._add_leaf(line, Node(path, b"", presence=Presence.IMPLIED))
        elif isinstance(content, dict):
            self._tree.check_path(line, path)
            self._add_children(path, content, depth + 1)
        elif content == [] or (value.bare and content in NULL_SPELLINGS):
            self._add_leaf(line, Node(path, b""))
        elif isinstance(content, list):
            for index, item in enumerate(content):
                self._add(item.line, f"{path}[{index}]", item, depth + 1)
        else:
            self._add_leaf(line, Node(path, self._document.data(value)))

    def _add_leaf(self, line: int, node: Node) -> None:
        """Spring reads a slash as a dot, so a dotted key can stay one name."""
        name = node.path[1:].replace("/", ".")
        # As in Spring, the later of `a.b` and `a: {b}` wins, and an empty mapping sets nothing.
        if node.presence is Presence.PERSISTENT or name not in self._properties:
            self._properties[name] = Property(line, node)
