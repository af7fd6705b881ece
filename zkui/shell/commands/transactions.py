"""The commands txn, check, commit and abort."""

from zkui.connections.errors import ServerError
from zkui.connections.requests import ANY_VERSION
from zkui.errors import ZkuiError
from zkui.shell import words
from zkui.shell.command import Invocation, command
from zkui.shell.commands import writing
from zkui.shell.context import Shell
from zkui.shell.grammar import (
    PATH,
    PLAN_FLAGS,
    WRITE_FLAGS,
    Arguments,
    Flag,
    Parameter,
    UsageError,
    whole_number,
)
from zkui.shell.transaction import STEPS, OpenTransaction
from zkui.shell.writes import write
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes.printable import printable

_FLAGS = (*PLAN_FLAGS, *WRITE_FLAGS)
_NOTHING_WRITTEN = "Nothing in the transaction was written."


@command(
    "txn",
    "Make writes atomic: these quoted ones, or those up to commit",
    *_FLAGS,
    Parameter("step", optional=True, repeats=True),
    stops_script=True,
)
def txn(shell: Shell, arguments: Arguments) -> None:
    shell.transaction = OpenTransaction(arguments.flags)
    if not arguments.words:
        if shell.console.interactive:
            shell.console.notice("Writes now wait for `commit`. `abort` drops them.")
        return
    try:
        for number, step in enumerate(arguments.words, 1):
            _run_step(shell, number, words.split(step))
        commit.run(shell, arguments)
    finally:
        shell.transaction = None


def _run_step(shell: Shell, number: int, line: list[str]) -> None:
    steps = {step.name: step for step in (writing.create, writing.set_data, writing.delete, check)}
    try:
        if len(line) < 2 or line[0] not in steps:
            raise UsageError(f"Each step is one of {', '.join(STEPS)}, quoted as 'set /a x' is.")
        Invocation.parse(shell, steps[line[0]], line[1:]).execute(shell)
    except ZkuiError as error:
        raise ZkuiError(f"Step {number}: {error} {_NOTHING_WRITTEN}") from error


@command(
    "check",
    "In a transaction, require a node's version, or that it stays as it is",
    Flag("-v", "the same as giving it after the path", "version"),
    PATH,
    Parameter("version", optional=True),
)
def check(shell: Shell, arguments: Arguments) -> None:
    steps, path = _current(shell).steps, shell.path(arguments.words[0])
    given = [*arguments.flags.get("-v", ()), *arguments.words[1:]]
    if len(given) > 1:
        raise UsageError("Give one version.")
    version = whole_number(given[0], "A version") if given else ANY_VERSION
    steps.add(shell.client, Plan("check", [Change(Action.CHECK, path, version=version)]))


@command("commit", "Make all of the transaction's writes, or none", *_FLAGS)
def commit(shell: Shell, arguments: Arguments) -> None:
    transaction, shell.transaction = _current(shell), None
    if transaction.failed:
        raise ZkuiError(f"An earlier line failed. {_NOTHING_WRITTEN}")
    plan, flags = transaction.steps.plan(), Arguments([], transaction.flags | arguments.flags)
    try:
        applied = write(shell, flags, lambda *_: plan)
    except ServerError as error:
        raise ZkuiError(f"{error} {_NOTHING_WRITTEN}") from error
    for change in plan.changes if applied else ():
        if change.action is Action.CREATE:
            shell.console.notice(f"Created {printable(change.path)}")


@command("abort", "Drop the transaction's writes")
def abort(shell: Shell, _: Arguments) -> None:
    _current(shell)
    shell.transaction = None


def _current(shell: Shell) -> OpenTransaction:
    if shell.transaction is None:
        raise UsageError("No transaction is open. `txn` opens one.")
    return shell.transaction
