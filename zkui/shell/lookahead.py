"""Does the requests of a script's next lines together, so that they share their round trips.

The writes go in one `multi`. It makes all of them or none, so none can overtake one that failed,
and if it fails the lines simply run by themselves. A read is made before it, or after it if an
earlier write bears on the answer. The lines then run as ever, and find their answers waiting.
"""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from zkui.connections.requests import Request
from zkui.connections.session import State
from zkui.errors import ZkuiError
from zkui.shell import runner, words
from zkui.shell.context import Shell
from zkui.shell.grammar import NO_UNDO
from zkui.shell.runner import Invocation
from zkui.znodes import paths

if TYPE_CHECKING:
    from zkui.subtrees.plan import Change, Plan

MOST_LINES = 256

_MOST_READS = 48
_MOST_WRITES = 128
_MOST_CHARACTERS = 200_000
_REGROWTH = 1.2


@dataclass(slots=True)
class Line:
    text: str
    words: list[str]
    parsed: Invocation | None = None
    read: Request[Any] | None = None
    write: "Plan | None" = None
    follows_a_write: bool = False
    """Whether it is a read whose answer depends on a write before it."""
    answer: object = None


class Lookahead:
    def __init__(self, shell: Shell, *, stop_at_failure: bool) -> None:
        self._shell, self._stop_at_failure = shell, stop_at_failure
        self._room: float = _MOST_WRITES
        """For writes. It shrinks when they cannot go together, so that little work is wasted."""

    def next_lines(self, texts: list[str]) -> list[Line]:
        """The first of these lines, and as many more as could be done with it."""
        lines = self._gather(texts)
        self._room = min(self._room * _REGROWTH, _MOST_WRITES)
        first_write = next((n for n, line in enumerate(lines) if line.write), len(lines))
        if sum(bool(line.write) for line in lines) < 2:
            lines = lines[: first_write or 1]
        if len(lines) < 2:
            return lines or [Line(texts[0], words.split(texts[0]))]
        try:
            self._read(line for line in lines if not line.follows_a_write)
            if first_write < len(lines):
                lines = self._write(lines)
        except ZkuiError:
            # Nothing was written. Whichever line is at fault says so in its own turn.
            self._room = 1
            return lines[: first_write or 1]
        with contextlib.suppress(ZkuiError):
            self._read(line for line in lines if line.follows_a_write)
        return lines

    def _gather(self, texts: list[str]) -> list[Line]:
        batch = _Batch(int(self._room), stop_at_failure=self._stop_at_failure)
        lines: list[Line] = []
        for text in texts if self._shell.state is State.CONNECTED else ():
            line = self._foresee(text)
            if not batch.admits(line):
                return lines or [line]
            lines.append(line)
        return lines

    def _foresee(self, text: str) -> Line:
        line = Line(text, words.split(text))
        with contextlib.suppress(ZkuiError):
            line.parsed = runner.parse(self._shell, line.words) if line.words else None
            if line.parsed and (foresee := line.parsed.command.foresee):
                wanted = foresee(self._shell, line.parsed.arguments)
                if not isinstance(wanted, Request):
                    line.write = wanted
                elif not wanted.watch:
                    line.read = wanted
        return line

    def _read(self, lines: Iterable[Line]) -> None:
        asked = [(line, line.read) for line in lines if line.read]
        answers = self._shell.client.send([request for _, request in asked])()
        for (line, _), answer in zip(asked, answers, strict=True):
            line.answer = answer

    def _write(self, lines: list[Line]) -> list[Line]:
        """Gives the lines up to the first write that was left out."""
        from zkui.shell.writes import write_together

        writing = [line for line in lines if line.write]
        assert writing[0].parsed
        plans = [line.write for line in writing if line.write]
        answers = write_together(
            self._shell, writing[0].parsed.arguments, plans, stop_at_failure=self._stop_at_failure
        )
        for line, answer in zip(writing, answers, strict=False):
            line.answer = answer
        if len(answers) == len(writing):
            return lines
        self._room = max(len(answers), 1)
        left_out = writing[len(answers)]
        return lines[: next(n for n, line in enumerate(lines) if line is left_out) or 1]


class _Batch:
    """Knows which lines can go together without any of them noticing."""

    def __init__(self, most_writes: int, *, stop_at_failure: bool) -> None:
        self._most_writes, self._stop_at_failure = most_writes, stop_at_failure
        self._reads = self._writes = self._size = 0
        self._unrecorded: set[bool] = set()
        self._written: set[str] = set()
        self._read_afterwards: set[str] = set()

    def admits(self, line: Line) -> bool:
        if line.read:
            return self._admits_read(line, line.read.path or paths.ROOT)
        if line.write and line.parsed:
            self._writes, self._size = self._writes + 1, self._size + len(line.text)
            self._unrecorded.add(line.parsed.arguments.has(NO_UNDO.name))
            fits = self._writes <= self._most_writes and self._size <= _MOST_CHARACTERS
            may_be_stopped = self._stop_at_failure and self._reads
            alike = len(self._unrecorded) == 1
            return fits and alike and not may_be_stopped and self._admits(*line.write.changes)
        return not line.words

    def _admits_read(self, line: Line, path: str) -> bool:
        self._reads += 1
        if self._writes:
            # A quota's usage depends on any write.
            system = paths.SYSTEM if paths.is_within(path, paths.SYSTEM) else path
            sources = {path, _any_child_of(paths.parent(path)), system}
            line.follows_a_write = not self._written.isdisjoint(sources)
            self._read_afterwards.update(sources if line.follows_a_write else ())
        return self._reads <= _MOST_READS

    def _admits(self, change: "Change") -> bool:
        path, parent = change.path, paths.parent(change.path)
        if change.mode.is_sequential:
            path = _any_child_of(parent)
        elif _any_child_of(parent) in self._written:
            return False
        reach = {path, parent, paths.SYSTEM}
        self._written |= reach
        return self._read_afterwards.isdisjoint(reach)


def _any_child_of(parent: str) -> str:
    """Stands for a sequential node, whose name is not known until it is made."""
    return f"{parent}//"
