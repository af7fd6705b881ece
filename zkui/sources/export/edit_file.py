"""The file that `edit -R` opens: a path and its value on each line, spelt as in an export."""

import io
from collections.abc import Mapping

import yaml

from zkui.files import decode_text
from zkui.job import Job
from zkui.sources.export.document import Document, shown
from zkui.sources.export.text_input import TextInput
from zkui.sources.export.writer import data_event, text_event
from zkui.yaml_files import yaml_errors
from zkui.znodes import paths
from zkui.znodes.node import tree_order

Contents = dict[str, bytes | None]
"""The decoded value of each node, by its path."""

_OPENING = b"""\
# Change a value, add a line to create a node, or remove one to delete it. Only what you change is
# written. An encoded value is shown decoded, and saved in its encoding. An empty file cancels.
# This is YAML: put 'quotes' around a value that starts with a sign, or holds ": " or " #".
"""
# Editors add and drop the last newline, which would otherwise belong to the last value.
_CLOSING = b"# End of the nodes.\n"


def write_contents(contents: Mapping[str, bytes | None]) -> bytes:
    stream = io.BytesIO()
    emit = yaml.CBaseDumper(stream, allow_unicode=True, width=-1, encoding="utf-8").emit
    emit(yaml.StreamStartEvent(encoding="utf-8"))
    emit(yaml.DocumentStartEvent())
    emit(yaml.MappingStartEvent(None, None, True, flow_style=False))
    for path in sorted(contents, key=tree_order):
        value = data_event(contents[path])
        # As a block, it would take in any empty line that is typed after it.
        if value.value.endswith("\n\n"):
            value.style = '"'
        emit(text_event(path))
        emit(value)
    for event in yaml.MappingEndEvent(), yaml.DocumentEndEvent(), yaml.StreamEndEvent():
        emit(event)
    return _OPENING + stream.getvalue() + _CLOSING


def read_contents(text: bytes, name: str, top: str) -> Contents:
    """Read the file called `name`, whose nodes must be at or below `top`. It may have none."""
    contents: Contents = {}
    # An empty last value ends on the line after the file's last.
    lines = [*decode_text(text, name).splitlines(), ""]
    if all(line.lstrip().startswith("#") or not line.strip() for line in lines):
        return contents
    with yaml_errors(name):
        document = Document(TextInput(name, io.BytesIO(text), Job()))
        document.begin()
        for line, path in document.keys(document.next(), "the file"):
            try:
                paths.check(path)
            except paths.PathError as error:
                raise document.error(line, str(error)) from None
            if not paths.is_within(path, top):
                raise document.error(line, f"{shown(path)} is outside {shown(top)}.")
            if path in contents:
                raise document.error(line, f"{shown(path)} is there twice.")
            event = document.next()
            value = document.value(event)
            # YAML would read on into a line that was indented by mistake, or take & for an anchor.
            if value.bare and event.end_mark.line > event.start_mark.line:
                raise document.error(line, "the value runs into the next line. Check the indent.")
            if value.bare and "#" in lines[event.end_mark.line][event.end_mark.column :]:
                problem = "# would cut the value short. Quote the value, or move the comment."
                raise document.error(line, problem)
            if event.anchor:
                raise document.error(line, "put quotes around a value that starts with & or *.")
            contents[path] = document.data(value)
        document.end()
    return contents
