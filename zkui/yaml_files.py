"""YAML as it was typed, with errors that give the file and the line and quote nothing from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from zkui.errors import InputError
from zkui.files import error_at


@contextmanager
def yaml_errors(file: Path | str) -> Iterator[None]:
    """Translate the C parser's errors. Its descriptions are fixed text, so they leak no value."""
    try:
        yield
    except yaml.MarkedYAMLError as error:
        problem = f"not valid YAML: {error.problem}"
        if error.context and error.context_mark:
            problem += f" ({error.context} at line {error.context_mark.line + 1})"
        if "cannot start any token" in problem:
            problem += (
                ". Indent with spaces, not tabs, and quote a value that starts with a sign. "
                "Remove any ``` line"
            )
        elif "mapping values are not allowed" in problem:
            problem += ". Check the indentation, and that an ordinary space follows each colon"
        elif "undefined alias" in problem:
            problem += ". Quote a value that starts with *"
        line = error.problem_mark.line if error.problem_mark else 0
        raise error_at(file, line, f"{problem}.") from None
    except yaml.reader.ReaderError as error:
        raise InputError(
            f"{file}, byte {error.position + 1}: not valid YAML: {error.reason}."
        ) from None


def compose(text: str, file: Path | str, max_depth: int) -> yaml.Node | None:
    """The document as nodes, whose scalars are all text: `007` and `no` stay what they are."""
    with yaml_errors(file):
        # The composer recurses in C, so the depth must be known before it runs.
        depth = 0
        for event in yaml.parse(text, yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            line = event.start_mark.line if event.start_mark else 0
            if depth > max_depth:
                raise error_at(file, line, f"nested deeper than the limit of {max_depth} levels.")
            if getattr(event, "tag", None):
                raise error_at(file, line, "put quotes around a value that starts with !.")
        root: yaml.Node | None = yaml.compose(text, yaml.CBaseLoader)
        return root
