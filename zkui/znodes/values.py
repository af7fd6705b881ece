"""A node's data, made ready to show."""

import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from zkui.znodes import pretty_printing as syntaxes
from zkui.znodes.json_timestamps import with_time
from zkui.znodes.pretty_printing import Syntax
from zkui.znodes.printable import printable_lines

# ESC is left out: coloured log lines are text.
_BINARY = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_LINES_BETWEEN_CHECKPOINTS = 500

Checkpoint = Callable[[], object]
"""Called often during long work, which it can end by raising."""


class ValueForm(StrEnum):
    PRETTY = "pretty"
    RAW = "raw"
    HEX = "hex"


class Presented(NamedTuple):
    """Lines of printable text, or bytes to show as hex. Null and empty data have neither."""

    label: str
    lines: Sequence[str] = ()
    syntax: Syntax = Syntax.TEXT
    binary: bytes = b""
    problem: str = ""
    """Why the bytes could not be decoded."""


def as_text(data: bytes) -> str | None:
    """The data as text, or None if it is binary."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return None
    return None if _BINARY.search(text) else text


def as_rough_text(data: bytes) -> str | None:
    """The data as text in any charset that extends ASCII. Non-UTF-8 bytes become surrogates."""
    text = data.decode(errors="surrogateescape")
    # No text in GBK or its like holds FF, and most binary data that has no controls does.
    return None if _BINARY.search(text) or "\udcff" in text else text


def present(
    data: bytes | None, form: ValueForm = ValueForm.PRETTY, checkpoint: Checkpoint = lambda: None
) -> Presented:
    if not data:
        return Presented("null" if data is None else "empty")
    text = as_text(data)
    if text is None or form is ValueForm.HEX:
        return Presented("binary" if text is None else "hex", binary=data)
    if form is ValueForm.RAW:
        return Presented("raw", _printable(text.split("\n"), checkpoint))
    syntax = syntaxes.detect(text)
    lines = syntaxes.lay_out(text, syntax)
    if syntax is Syntax.JSON:
        lines = map(with_time, lines)
    return Presented(syntax, _printable(lines, checkpoint), syntax)


def _printable(lines: Iterable[str], checkpoint: Checkpoint) -> list[str]:
    shown: list[str] = []
    rest = iter(lines)
    while batch := list(itertools.islice(rest, _LINES_BETWEEN_CHECKPOINTS)):
        checkpoint()
        shown += [x if x.isprintable() else printable_lines(x).expandtabs(4) for x in batch]
    return shown
