"""Reads the flags of `undo`, for the top-level command and the shell's."""

import time

from zkui.errors import InputError
from zkui.shell import subtree_flags as flags
from zkui.shell.grammar import Arguments
from zkui.writes.undo.planning import UndoOptions
from zkui.znodes.when import parse_when


def undo_options(arguments: Arguments) -> UndoOptions:
    when = arguments.value("--since")
    if when is not None and (arguments.has("--id") or arguments.has("--run")):
        raise InputError("--since goes with neither --id nor --run.")
    return UndoOptions(
        entry_id=arguments.number("--id"),
        run=arguments.has("--run"),
        # The journal has no older entry, and an older time may be none that can be shown.
        since=None if when is None else max(parse_when(when, time.time()), 0),
        fallback_acl=flags.fallback_acl(arguments),
        skip_changed=arguments.has("--skip-changed"),
        same_ensemble=arguments.has("--same-ensemble"),
        delete_unconfirmed=arguments.has("--delete-unconfirmed"),
    )
