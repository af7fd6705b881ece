"""How the shell's commands get a plan applied, and the data that they write."""

import sys
from collections.abc import Callable

from zkui.connections.errors import BadVersion, NoNode, NotEmpty
from zkui.errors import InputError, ZkuiError
from zkui.files import read_limited, user_path
from zkui.operations.writing import WriteOptions, carry_out
from zkui.shell.context import Shell
from zkui.shell.grammar import NO_UNDO, YES, Arguments, Flag, Kind, UsageError
from zkui.subtrees.apply import Applied, apply
from zkui.subtrees.job import Job
from zkui.subtrees.plan import Plan

FROM_FILE = Flag("--file", "take the data from a file, or - for stdin", "FILE", Kind.FILE)
SHORT_YES = Flag("-y", "the same as --yes")

Planner = Callable[[Job, bool], Plan]
"""It is told whether what the write replaces must be read."""

_ATTEMPTS = 20
_NO_JOB = Job()


def options_of(arguments: Arguments) -> WriteOptions:
    return WriteOptions(
        dry_run=arguments.has("--dry-run"),
        yes=arguments.has(YES.name) or arguments.has(SHORT_YES.name),
        record=not arguments.has(NO_UNDO.name),
        rate=arguments.number("--rate", least=1),
    )


def write(
    shell: Shell,
    arguments: Arguments,
    plan_it: Planner,
    *,
    sweeping: bool = False,
    insistent: bool = False,
) -> Applied | None:
    """Apply a plan quietly, as zkCli would, unless it has to be shown and agreed to first.

    At the prompt a `sweeping` write is asked about. An `insistent` one, which named no version, is
    planned afresh if it loses a race. Inside a transaction, the write is only noted.
    """
    made_ahead: Applied | None = shell.take_foreseen()
    if made_ahead and made_ahead.count:
        return made_ahead
    client, console, options = shell.client, shell.console, options_of(arguments)
    client.require_writable()
    if shell.transaction:
        shell.transaction.steps.add(client, plan_it(Job(), False))
        return None
    asks = options.dry_run or (
        not options.yes and (client.profile.protected or (sweeping and console.interactive))
    )
    inspect = asks or (options.record and client.profile.undo)

    def plan_and_apply(job: Job) -> Applied:
        plan = plan_it(job, inspect)
        plan.just_read = insistent and not sweeping
        applied = apply(client, plan, job, confirmed=options.yes, record=options.record)
        for note in plan.notes if console.interactive or not sweeping else ():
            console.notice(note)
        return applied

    if asks:
        with console.job(options.rate) as job:
            plan = plan_it(job, inspect)
        return carry_out(client, plan, console, options)
    races = (BadVersion, NoNode, NotEmpty) if sweeping else (BadVersion,)
    attempts = _ATTEMPTS if insistent else 1
    while True:
        attempts -= 1
        try:
            if not sweeping:
                return plan_and_apply(Job())
            with console.job(options.rate) as job:
                return plan_and_apply(job)
        except ZkuiError as error:
            if not attempts or not isinstance(error.__cause__ or error, races):
                raise


def foreseeing(
    planner: Callable[[Shell, Arguments], Planner],
) -> Callable[[Shell, Arguments], Plan | None]:
    """For a write that a script may make with others: one that reads, asks and sets off nothing."""

    def foresee(shell: Shell, arguments: Arguments) -> Plan | None:
        special = any(map(arguments.has, (FROM_FILE.name, "-p", "-R", "--dry-run", "--rate")))
        asks = shell.profile.protected and not options_of(arguments).yes
        if special or asks or shell.transaction or shell.has_watches:
            return None
        return planner(shell, arguments)(_NO_JOB, False)

    return foresee


def claim_stdin(shell: Shell) -> None:
    if not shell.stdin_is_free:
        raise UsageError("The commands come from stdin, so the data cannot. Name a file.")
    shell.stdin_is_free = False


def data_of(shell: Shell, arguments: Arguments, word: str | None) -> bytes | None:
    """From the word, or from --file."""
    name, limit = arguments.value(FROM_FILE.name), shell.profile.max_request
    if name is None:
        # Bytes of the command line that are not UTF-8 are stored as they came.
        return None if word is None else word.encode(errors="surrogateescape")
    if word is not None:
        raise UsageError("Give the data as a word or with --file, not both.")
    if name != "-":
        return read_limited(user_path(name), limit)
    claim_stdin(shell)
    data = sys.stdin.buffer.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"The data on stdin is larger than the limit of {limit:,} bytes.")
    return data
