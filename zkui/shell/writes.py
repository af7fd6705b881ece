"""How the shell's commands get a plan applied, and the data that they write."""

import sys

from zkui.connections.errors import BadVersion, NotEmpty
from zkui.errors import InputError, ZkuiError
from zkui.files import user_path
from zkui.job import Job
from zkui.shell.context import Shell
from zkui.shell.grammar import (
    IMPLIED,
    JSON,
    NO_UNDO,
    SHOW_SECRETS,
    YES,
    Arguments,
    Flag,
    Kind,
    UsageError,
)
from zkui.writes import policy
from zkui.writes.outcome import Applied
from zkui.writes.policy import Planner, WriteOptions
from zkui.znodes.printable import printable

FROM_FILE = Flag("--file", "take the data from a file, or - for stdin", "FILE", Kind.FILE)


def options_of(arguments: Arguments) -> WriteOptions:
    dry_run, json = arguments.has("--dry-run"), arguments.value(JSON.name)
    return WriteOptions(
        dry_run=dry_run,
        # A script that reads the JSON of its reads expects none from its writes.
        as_json=json is not None and (dry_run or json != IMPLIED),
        show_secrets=arguments.has(SHOW_SECRETS.name),
        yes=arguments.has(YES.name),
        record=not arguments.has(NO_UNDO.name),
        rate=arguments.number("--rate", least=1),
        skip_counters=tuple(arguments.flags.get("--skip-counter", ())),
    )


def write(
    shell: Shell, arguments: Arguments, plan_it: Planner, *, recursive: bool = False
) -> Applied | None:
    """Write quietly, as zkCli would, but ask about a `recursive` write at the prompt.

    Inside a transaction, the write is only noted.
    """
    applied: Applied | None = shell.intercept(plan_it)
    if applied and applied.count:
        return applied
    if shell.transaction:
        shell.client.require_writable()
        shell.transaction.steps.add(shell.client, plan_it(Job(), False))
        return None
    options = options_of(arguments)
    options = options._replace(
        quiet=options.yes or not (recursive and shell.console.interactive),
        recursive=recursive,
        at_prompt=shell.console.interactive,
    )
    return policy.write(shell.client, plan_it, shell.console, options)


def write_checked(shell: Shell, arguments: Arguments, plan_it: Planner) -> Applied | None:
    """Show the plan and ask, in a script too. It stops at a node that has changed since."""
    try:
        return policy.write(shell.client, plan_it, shell.console, options_of(arguments))
    except (BadVersion, NotEmpty) as error:
        if arguments.has("-v"):
            raise
        raise ZkuiError(
            f"{printable(error.path)} changed after the plan was made, so nothing was changed. "
            "Run it again for a new plan."
        ) from None


def data_of(shell: Shell, arguments: Arguments, word: str | None) -> bytes | None:
    name, limit = arguments.value(FROM_FILE.name), shell.profile.max_request
    if name is None:
        # Bytes of the command line that are not UTF-8 are stored as they came.
        return None if word is None else word.encode(errors="surrogateescape")
    if word is not None:
        raise UsageError("Give the data as a word or with --file, not both.")
    if name != "-":
        return shell.read_file(user_path(name), limit)
    shell.claim_stdin()
    data = sys.stdin.buffer.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"The data on stdin is larger than the limit of {limit:,} bytes.")
    return data
