"""Reads a file of any known format into memory, checking all of it first."""

from pathlib import Path

from yaml.reader import ReaderError

from zkui.job import Job
from zkui.sources.export import deemopen, error_pages, plain, properties, zk_shell, zoonavigator
from zkui.sources.export import zkui_format as export
from zkui.sources.export.contents import FileContents
from zkui.sources.export.document import Document
from zkui.sources.export.text_input import open_input
from zkui.sources.export.tree_builder import TreeBuilder
from zkui.yaml_files import yaml_errors

# A format is a module with these two functions. JSON arrives through the same parser.
_FORMATS = (
    (export.recognises, export.read),
    (zk_shell.recognises, zk_shell.read),
    (zoonavigator.recognises, zoonavigator.read),
)
# These are not YAML, so their functions take the text.
_LINE_FORMATS = (
    (deemopen.recognises, deemopen.read),
    (properties.recognises, properties.read),
)


def read_file(file: Path | None, job: Job, *, max_value: int | None = None) -> FileContents:
    """Read a file, or stdin for None. `max_value` is the most bytes of one node's data."""
    job.begin("Reading")
    with open_input(file, job) as source, yaml_errors(source.name):
        error_pages.refuse(source)
        tree = TreeBuilder(source, job, max_value)
        for recognises_lines, read_lines in _LINE_FORMATS:
            if recognises_lines(source):
                return read_lines(source, tree)
        try:
            document = Document(source)
            document.begin()
            read = next((read for recognises, read in _FORMATS if recognises(document)), plain.read)
            contents = read(document, tree)
            document.end()
        except ReaderError as error:
            problem = f"not UTF-8 text ({error.reason}). Save the file as UTF-8."
            if source.ended:
                problem = "the file was cut short in the middle of a character."
            raise source.error(source.line_of(error.position), problem) from None
    return contents
