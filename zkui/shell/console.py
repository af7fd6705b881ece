"""Where a shell's results go and its questions are asked: a terminal, a pipe or the browser."""

import itertools
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from zkui.connections.profile import Profile
from zkui.reports.results import Result
from zkui.terminal.boundary import notify
from zkui.terminal.streams import colour_is_wanted
from zkui.znodes.text_spans import Line

if TYPE_CHECKING:
    from zkui.job import Job
    from zkui.terminal.operator import TerminalOperator
    from zkui.writes.plan import Plan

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


class Console(Protocol):
    """An `operations.Operator` that can also show results."""

    interactive: bool
    """Whether a person is typing the commands, and so can be asked before a risky one."""

    def show(self, result: Result, as_json: bool = False) -> None: ...
    def answer(self, result: Result, as_json: bool = False) -> None:
        """Show the result that a command ends with. Only this one may go to a pager."""

    def flush(self) -> None: ...
    def notice(self, text: str) -> None: ...
    def job(
        self, rate: float | None = None, *, streaming: bool = False
    ) -> "AbstractContextManager[Job]":
        """`streaming` says that results are shown while it runs."""

    def show_plan(self, plan: "Plan", whole: bool) -> None: ...
    def confirm(self, question: str) -> bool: ...
    def waives_counters(self, question: str) -> bool: ...
    def undo_hint(self, profile: Profile) -> str: ...


class StandardStreams:
    def __init__(self) -> None:
        self.interactive = False
        self.on_terminal = sys.stdout.isatty()
        self._coloured = colour_is_wanted()

    def show(self, result: Result, as_json: bool = False) -> None:
        if self.on_terminal:
            self.write(self.for_terminal(result, as_json))
        else:
            self.write(json_lines(result.json(), pretty=False) if as_json else result.plain())

    def answer(self, result: Result, as_json: bool = False) -> None:
        self.show(result, as_json)

    def for_terminal(self, result: Result, as_json: bool) -> Iterator[str]:
        return map(self.paint, styled_lines(result, as_json))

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

    def flush(self) -> None:
        sys.stdout.flush()

    def notice(self, text: str) -> None:
        self.flush()
        notify(text)

    def job(
        self, rate: float | None = None, *, streaming: bool = False
    ) -> "AbstractContextManager[Job]":
        from zkui.terminal import progress

        return progress.running(rate, shown=not (streaming and self.on_terminal))

    def show_plan(self, plan: "Plan", whole: bool) -> None:
        self._operator().show_plan(plan, whole)

    def confirm(self, question: str) -> bool:
        return self._operator().confirm(question)

    def waives_counters(self, question: str) -> bool:
        return False

    def undo_hint(self, profile: Profile) -> str:
        return "`undo` reverts it."

    def _operator(self) -> "TerminalOperator":
        from zkui.terminal.operator import TerminalOperator

        self.flush()
        return TerminalOperator()


class TopLevelConsole(StandardStreams):
    """The console of a command that is run as `zkui NAME`."""

    def undo_hint(self, profile: Profile) -> str:
        return self._operator().undo_hint(profile)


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
