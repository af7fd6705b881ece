"""Reads a file of any known format into a snapshot, checking all of it first."""

from pathlib import Path

from yaml.reader import ReaderError

from zkui.trees.files import export, plain, zk_shell, zoonavigator
from zkui.trees.files.document import Document
from zkui.trees.files.source import open_source
from zkui.trees.files.tree import Tree
from zkui.trees.job import Job
from zkui.trees.snapshot import Snapshot
from zkui.yaml_files import yaml_errors

# A format is a module with these two functions. JSON arrives through the same parser.
_FORMATS = (
    (export.recognises, export.read),
    (zk_shell.recognises, zk_shell.read),
    (zoonavigator.recognises, zoonavigator.read),
)


def read_snapshot(file: Path | None, job: Job, *, max_value: int | None = None) -> Snapshot:
    """None is stdin. `max_value` is the most bytes that one node's data may have."""
    job.begin("Reading")
    with open_source(file, job) as source, yaml_errors(source.name):
        try:
            document = Document(source)
            document.begin()
            read = next((read for recognises, read in _FORMATS if recognises(document)), plain.read)
            snapshot = read(document, Tree(source, job, max_value))
            document.end()
        except ReaderError as error:
            problem = f"not UTF-8 text ({error.reason}). Save the file as UTF-8."
            if source.ended:
                problem = "the file was cut short in the middle of a character."
            raise source.error(source.line_of(error.position), problem) from None
    return snapshot
