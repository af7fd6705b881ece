"""Makes the requests of a script's next lines together, so that they share their round trips.

The lines then run as ever, and find their answers waiting. One with none makes its own request.
"""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from zkui.connections.requests import Request
from zkui.connections.session import State
from zkui.errors import ZkuiError
from zkui.shell import runner, words
from zkui.shell.context import Shell
from zkui.shell.grammar import NO_UNDO
from zkui.shell.runner import Invocation

if TYPE_CHECKING:
    from zkui.writes.plan import Plan

MOST_LINES = 128

_MOST_READS_IN_A_ROW = 48
_MOST_CHARACTERS = 200_000
_REGROWTH = 1.25


@dataclass(slots=True)
class Line:
    text: str
    words: list[str]
    parsed: Invocation | None = None
    request: "Request[Any] | Plan | None" = None
    answer: object = None


class Lookahead:
    def __init__(self, shell: Shell, *, stop_at_failure: bool) -> None:
        self._shell, self._stop_at_failure = shell, stop_at_failure
        self._room: float = MOST_LINES
        """It shrinks when lines turn out not to go together, so that little work is wasted."""

    def next_lines(self, texts: list[str]) -> Iterator[Line]:
        """The first of these lines, and as many more as are done with it.

        Each comes as soon as it is answered, so that what stops the script stops later writes too.
        """
        lines, record = self._gather(texts[: int(self._room)])
        self._room = min(self._room * _REGROWTH, MOST_LINES)
        wanted = [line.request for line in lines if line.request]
        if len(wanted) < 2:
            yield from lines
            return
        answers, answered = iter(self._ask(wanted, record)), 0
        for line in lines:
            if line.request:
                line.answer = next(answers, None)
                if line.answer is None:
                    self._room = max(answered, 1)
                    if line is lines[0]:
                        yield line
                    return
                answered += 1
            yield line

    def _gather(self, texts: list[str]) -> tuple[list[Line], bool]:
        """The lines that may go together, and whether their writes are recorded."""
        lines: list[Line] = []
        record: bool | None = None
        reads = size = 0
        for line in map(self._foresee, texts):
            size += len(line.text)
            if isinstance(line.request, Request):
                reads += 1
                fits = reads <= _MOST_READS_IN_A_ROW
            elif line.request and line.parsed:
                recorded = not line.parsed.arguments.has(NO_UNDO.name)
                may_be_stopped = self._stop_at_failure and reads
                fits = record in (None, recorded) and not may_be_stopped
                record, reads = recorded if record is None else record, 0
            else:
                fits = not line.words
            if not fits or size > _MOST_CHARACTERS:
                return lines or [line], bool(record)
            lines.append(line)
        return lines, bool(record)

    def _foresee(self, text: str) -> Line:
        """A line with an error has no request. It reports the error in its own turn."""
        shell, line = self._shell, Line(text, words.split(text))
        with contextlib.suppress(ZkuiError):
            line.parsed = runner.parse(shell, line.words) if line.words else None
            if line.parsed and line.parsed.command.foresee and shell.state is State.CONNECTED:
                request = line.parsed.command.foresee(shell, line.parsed.arguments)
                line.request = None if isinstance(request, Request) and request.watch else request
        return line

    def _ask(self, wanted: "list[Request[Any] | Plan]", record: bool) -> Iterable[object]:
        reads = [each for each in wanted if isinstance(each, Request)]
        if len(reads) == len(wanted):
            # A script that only reads never loads the code that writes.
            with contextlib.suppress(ZkuiError):
                return self._shell.client.send(reads)()
            return []

        from zkui.writes.script_batch import run_together

        client, stop = self._shell.client, self._stop_at_failure
        return run_together(
            client, wanted, self._shell.console, record=record, stop_at_failure=stop
        )
