"""Runs a script's lines so that neighbours share their round trips.

A line is run twice. The first run stops at the line's request, which is kept. The requests of many
lines are then made together, and the second run of each finds its answer waiting.
"""

import contextlib
import functools
import os
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from zkui.connections.client import Client
from zkui.connections.errors import NoNode
from zkui.connections.requests import Request
from zkui.connections.session import State
from zkui.errors import ZkuiError
from zkui.files import read_limited, user_path
from zkui.job import Job
from zkui.shell import runner, table, words
from zkui.shell.command import Invocation
from zkui.shell.context import Shell, SubtreeNames
from zkui.shell.grammar import NO_UNDO, YES, Arguments
from zkui.shell.runner import Outcome
from zkui.znodes import paths

if TYPE_CHECKING:
    from zkui.writes.plan import Plan
    from zkui.writes.policy import Planner

# Each of these makes one request and does nothing before it, unless it has one of the flags below.
_SUBTREE_DELETES = frozenset({"deleteall", "rmr"})
_WRITES = _SUBTREE_DELETES | {"create", "set", "delete", "setAcl"}
_COMMANDS = _WRITES | {"ls", "get", "stat", "getAcl"}
_UNBATCHED_FLAGS = frozenset({"-l", "-w", "--dry-run", "--rate"})
_UNBATCHED_FLAGS |= {"--add", "--remove", "--replace-id"}

_MOST_LINES = 128
_MOST_CHARACTERS = 200_000
_GROWTH = 1.25


@dataclass(slots=True)
class _ScriptLine:
    text: str
    words: list[str]
    parsed: Invocation | None = None
    request: "Request[Any] | SubtreeNames | Plan | None" = None
    """None if the line cannot be batched."""


class _RequestCaptured(Exception):
    """Ends a line's first run. Its argument is the read, or the planner of the write."""


class Lookahead:
    def __init__(self, shell: Shell, *, stop_at_failure: bool) -> None:
        self._shell, self._stop_at_failure = shell, stop_at_failure
        self._batch_size: float = _MOST_LINES
        """It shrinks when a batch is cut short, so that little work is wasted."""

    def run(self, texts: list[str]) -> Iterator[Outcome]:
        """Run each line once it has its answer, so that a stopped script sends no more."""
        position = 0
        while position < len(texts):
            # A line's two runs must find the same in a file.
            self._shell.read_file = functools.cache(read_limited)
            lines, record = self._next_batch(texts[position : position + int(self._batch_size)])
            self._batch_size = min(self._batch_size * _GROWTH, _MOST_LINES)
            for line, answer in self._with_answers(lines, record):
                with self._intercepting(functools.partial(_supply_answer, answer)):
                    outcome = runner.run_line(self._shell, line.text, line.words, line.parsed)
                position += 1
                yield outcome

    def _with_answers(
        self, lines: list[_ScriptLine], record: bool
    ) -> Iterator[tuple[_ScriptLine, object]]:
        """Pair the lines with their answers, up to one that got none. The first always comes."""
        wanted = [line.request for line in lines if line.request]
        with contextlib.closing(self._send(wanted if len(wanted) > 1 else [], record)) as answers:
            for index, line in enumerate(lines):
                answer = next(answers, None) if line.request else None
                if line.request and answer is None and len(wanted) > 1:
                    self._batch_size = max(index, 1)
                    if index == 0:
                        yield line, None
                    return
                yield line, answer

    def _next_batch(self, texts: list[str]) -> tuple[list[_ScriptLine], bool]:
        """The leading lines that can be batched, and whether their writes are recorded."""
        lines: list[_ScriptLine] = []
        record: bool | None = None
        size, walks = 0, set()
        for line in map(self._first_run, texts):
            size += len(line.text)
            if isinstance(line.request, Request | SubtreeNames):
                fits = True
            elif line.request and line.parsed:
                recorded = not line.parsed.arguments.has(NO_UNDO.name)
                fits = record in (None, recorded)
                if line.parsed.arguments.has("--file"):
                    size += len(line.request.changes[0].data or b"")
                record = recorded if record is None else record
            else:
                fits = not line.words
            if line.request:
                # A walk takes several round trips, so no other request can keep its place in one.
                walks.add(isinstance(line.request, SubtreeNames))
            if not fits or len(walks) > 1 or size > _MOST_CHARACTERS:
                return lines or [line], bool(record)
            lines.append(line)
        return lines, bool(record)

    def _first_run(self, text: str) -> _ScriptLine:
        """Capture a line's request. A line with an error has none, and reports it later."""
        shell, line = self._shell, _ScriptLine(text, words.split(text))
        if not line.words or line.words[0] not in _COMMANDS:
            return line
        with contextlib.suppress(ZkuiError), self._intercepting(_capture):
            line.parsed = command, arguments = table.parse(shell, line.words)
            if not self._can_batch(line.parsed):
                return line
            planned_later = ("-p", "-R") if command.name in _WRITES else ()
            flags = {name: v for name, v in arguments.flags.items() if name not in planned_later}
            try:
                command.run(shell, Arguments(arguments.words, flags))
            except _RequestCaptured as stopped:
                (wanted,) = stopped.args
                is_read = isinstance(wanted, Request | SubtreeNames)
                line.request = wanted if is_read else _unread_plan(shell, line.parsed, wanted)
        return line

    def _can_batch(self, parsed: Invocation) -> bool:
        shell, (command, arguments) = self._shell, parsed
        is_old_spelling = (
            bool(arguments.words) and command.parameters[len(arguments.words) - 1].hidden
        )
        if is_old_spelling or not _UNBATCHED_FLAGS.isdisjoint(arguments.flags):
            return False
        if arguments.has("-R") and (command.name == "getAcl" or arguments.has("-v")):
            return False
        # These can fail once they have their answer, when later writes would have been made.
        if self._stop_at_failure and (arguments.has("--decode") or arguments.has("--charset")):
            return False
        # A pipe gives its data only once.
        name = arguments.value("--file")
        if name and (name == "-" or not os.path.isfile(user_path(name))):  # noqa: PTH113
            return False
        if shell.existing_client is None:
            return False
        if command.name in _WRITES:
            asks = shell.profile.protected and not arguments.has(YES.name)
            if asks or shell.transaction or shell.has_watches or arguments.value("--json") == "":
                return False
        return shell.state is State.CONNECTED

    def _send(
        self, wanted: "list[Request[Any] | SubtreeNames | Plan]", record: bool
    ) -> Generator[object, None, None]:
        shell, stop = self._shell, self._stop_at_failure
        reads = [each for each in wanted if isinstance(each, Request)]
        steps = [each for each in wanted if not isinstance(each, SubtreeNames)]
        if tops := [each.top for each in wanted if isinstance(each, SubtreeNames)]:
            with contextlib.suppress(ZkuiError):
                yield from _subtree_names(shell.client, tops)
        elif len(reads) < len(steps):
            # A script that only reads never loads the code that writes.
            from zkui.writes.script_batch import run_together

            yield from run_together(
                shell.client, steps, shell.console, record=record, stop_at_failure=stop
            )
        elif reads:
            with contextlib.suppress(ZkuiError):
                yield from list(shell.client.read_each(reads))

    @contextlib.contextmanager
    def _intercepting(self, intercept: Callable[[Any], object]) -> Iterator[None]:
        usual, self._shell.intercept = self._shell.intercept, intercept
        try:
            yield
        finally:
            self._shell.intercept = usual


def _subtree_names(client: Client, tops: list[str]) -> Iterator[object]:
    """The nodes below each top, up to one that must be walked alone."""
    from zkui.trees.small_subtrees import read_small_subtrees
    from zkui.trees.walk import Detail

    found = read_small_subtrees(client, tops, Detail.NAMES)
    walked = set(found.walked)
    for top in tops:
        if top in found.nodes and not walked.isdisjoint([top, *paths.ancestors(top)]):
            yield found.below(top)
        elif top in walked:
            yield client.error(NoNode.code, top)
        else:
            return


def _unread_plan(shell: Shell, parsed: Invocation, plan_it: "Planner") -> "Plan":
    """A line's plan, with nothing read. `plan_it` is that of the line without its -p or -R."""
    command, arguments = parsed
    if command.name not in _SUBTREE_DELETES and arguments.flags.keys().isdisjoint(("-p", "-R")):
        return plan_it(Job(), False)

    from zkui.writes.edits import require_removable
    from zkui.writes.plan import Action, Change
    from zkui.writes.script_planner import CreateWithParents, SubtreeWrite

    if command.name in _SUBTREE_DELETES:
        require_removable(shell.client, top := shell.path(arguments.words[0]))
        return SubtreeWrite(f"deleteall {top}", [Change(Action.DELETE, top)])
    (change,) = (plan := plan_it(Job(), False)).changes
    if arguments.has("-R"):
        return SubtreeWrite(f"setAcl -R {change.path}", [change])
    if arguments.word(1 if arguments.has("--file") else 2) is None:
        change.acl = None
    return CreateWithParents(plan.description, [change])


def _capture(wanted: object) -> None:
    raise _RequestCaptured(wanted)


def _supply_answer(answer: object, _: object) -> object:
    if isinstance(answer, ZkuiError):
        raise answer
    return answer
