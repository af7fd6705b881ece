"""Where a shell's results go and its questions are asked: a terminal, a pipe or the browser."""

import itertools
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from zkui.connections.profile import Profile
from zkui.reports.results import Result
from zkui.shell.node_results import NodeResult
from zkui.terminal.operator import TerminalOperator
from zkui.terminal.streams import colour_is_wanted
from zkui.writes.operator import Operator
from zkui.znodes.text_spans import Line

if TYPE_CHECKING:
    from zkui.job import Job

_LINES_A_WRITE = 1000
_COLOURS = {
    "strong": "1",
    "muted": "2",
    "faint": "2",
    "key": "34",
    "string": "32",
    "number": "33",
    "accent": "35",
    "good": "32",
    "notice": "1;33",
    "bad": "31",
    "match": "1;4;33",
}


class Console(Operator, Protocol):
    """An `Operator` that can also show results."""

    interactive: bool
    """Whether a person is typing the commands, and so can be asked before a risky one."""
    pretty: bool | None
    """Whether one of zkCli's commands was given --pretty. None at the prompt, and for others."""

    def show(self, result: Result, as_json: bool = False) -> None: ...
    def answer(self, result: Result, as_json: bool = False) -> None:
        """Show the result that a command ends with. Only this one may go to a pager."""

    def flush(self) -> None: ...
    def job(
        self, rate: float | None = None, *, streaming: bool = False
    ) -> "AbstractContextManager[Job]":
        """`streaming` says that results are shown while it runs."""


class StandardStreams(TerminalOperator):
    def __init__(self, *, top_level: bool = False) -> None:
        """`top_level` is for a command that is run as `zkui NAME`."""
        super().__init__()
        self.interactive, self._top_level = False, top_level
        self.pretty: bool | None = None
        self._coloured = self.on_terminal and colour_is_wanted()

    def show(self, result: Result, as_json: bool = False) -> None:
        if self.on_terminal or self.pretty:
            self.write(self.for_terminal(result, as_json))
        else:
            self.write(json_lines(result.json(), pretty=False) if as_json else result.plain())

    def answer(self, result: Result, as_json: bool = False) -> None:
        self.show(result, as_json)

    def for_terminal(self, result: Result, as_json: bool) -> Iterator[str]:
        if self.pretty is False and isinstance(result, NodeResult) and not as_json:
            return result.printable_lines()
        return map(self.paint, styled_lines(result, as_json))

    def job(
        self, rate: float | None = None, *, streaming: bool = False
    ) -> "AbstractContextManager[Job]":
        self._shows_progress = self.pretty is not False
        return super().job(rate, streaming=streaming)

    def paint(self, line: Line) -> str:
        return "".join(
            f"\x1b[{_COLOURS[style]}m{text}\x1b[0m"
            if self._coloured and style in _COLOURS
            else text
            for text, style in line
            if text
        )

    def write(self, lines: Iterable[str | bytes]) -> None:
        if self.on_terminal:
            for line in lines:
                print(line)
            return
        write, batch = sys.stdout.buffer.write, []
        try:
            for line in lines:
                batch.append(
                    f"{line}\n".encode(errors="replace") if isinstance(line, str) else line
                )
                if len(batch) == _LINES_A_WRITE:
                    write(b"".join(batch))
                    batch.clear()
        finally:
            write(b"".join(batch))

    def undo_hint(self, profile: Profile) -> str:
        return super().undo_hint(profile) if self._top_level else "`undo` reverts it."


def styled_lines(result: Result, as_json: bool) -> Iterable[Line]:
    if not as_json:
        return result.styled()
    from zkui.znodes.pretty_printing import Syntax
    from zkui.znodes.syntax_colours import highlight

    lines = json_lines(result.json(), pretty=True)
    return (highlight(line, Syntax.JSON, 0, len(line)) for line in lines)


def json_lines(data: object, *, pretty: bool) -> Iterator[str]:
    """The data as JSON: one line unless `pretty`, or for an iterator a line an item."""
    import json

    if not isinstance(data, Iterator):
        yield from json.dumps(data, indent=2 if pretty else None).split("\n")
        return
    yield "["
    for item, following in itertools.pairwise(itertools.chain(data, [data])):
        yield json.dumps(item) + ("" if following is data else ",")
    yield "]"
