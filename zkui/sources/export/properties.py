"""Reads a Java properties file. Each key is one node, dots and all."""

import re
from bisect import bisect
from collections import defaultdict

from zkui.connections.java.properties_syntax import LINE_END, decode_properties, property_lines
from zkui.sources.export import limits
from zkui.sources.export.configuration import Properties, Property, check_key, lay_out, selectors
from zkui.sources.export.contents import FileContents
from zkui.sources.export.text_input import TextInput
from zkui.sources.export.tree_builder import TreeBuilder
from zkui.znodes.node import Node

# The last ending that names a format counts, as in app.properties.gz or app.yml.bak.
_FORMAT_ENDING = re.compile(r"(?i).*\.(properties|ya?ml|json)(?![^\W_])[^/]*")
_ASSIGNMENT = re.compile(r"(?!/)(?:[^\s\\=:\"'{]|\\.)+\s*=")
_EXPORT_OR_JSON = re.compile(r'zkui: \d+\s*(?:#.*)?|---|[\[{\s]+(?:["\]}].*)?')


def recognises(source: TextInput) -> bool:
    """Whether the name says so, or names no format while the first line is `key=value`."""
    if ending := _ending(source):
        return ending == "properties" and not _EXPORT_OR_JSON.fullmatch(source.first_line("#"))
    return bool(_ASSIGNMENT.match(source.first_line("#!")))


def _ending(source: TextInput) -> str | None:
    match = _FORMAT_ENDING.fullmatch(source.name)
    return match[1].lower() if match else None


def read(source: TextInput, tree: TreeBuilder) -> FileContents:
    text, is_named = source.text(decode_properties), bool(_ending(source))
    starts = _document_starts(text)
    documents: dict[int, Properties] = defaultdict(dict)
    for count, (line, key, separator, value) in enumerate(property_lines(text, source.name)):
        if separator != "=" and not is_named:
            raise source.error(
                line,
                "this is not key=value, as the first line is. To have it read as Java does, or "
                "as YAML, use a file whose name ends in .properties or .yaml.",
            )
        if count >= limits.MAX_NESTED_VALUES:
            problem = f"more than the limit of {limits.MAX_NESTED_VALUES:,} values."
            raise source.error(line, problem)
        check_key(source, line, key)
        documents[bisect(starts, line)][key] = Property(line, Node(f"/{key}", value.encode()))
    if any(map(selectors, documents.values())):
        return lay_out(source, documents.values(), tree)
    # To Java, #--- is a comment like any other.
    whole = {key: each for document in documents.values() for key, each in document.items()}
    return lay_out(source, [whole], tree)


def _document_starts(text: str) -> list[int]:
    """The lines of Spring Boot's separators, `#---` and `!---`, but for those inside a comment."""
    if "---" not in text:
        return []
    lines = LINE_END.split(text)
    return [
        number
        for number, line in enumerate(lines)
        if line.rstrip() in ("#---", "!---")
        and not (number and lines[number - 1].lstrip().startswith(line[0]))
    ]
