"""The flags of the commands that work on whole subtrees, at the top level and in the shell."""

from typing import TYPE_CHECKING

from zkui.shell.grammar import LOG_DIR, PLAN_FLAGS, WRITE_FLAGS, Arguments, Flag, Kind
from zkui.znodes import acl as acls
from zkui.znodes.scope import Scope

if TYPE_CHECKING:
    from zkui.writes.transfer_plan import TransferOptions

RATE = Flag("--rate", "read or write at most N nodes a second", "N")
EXCLUDE = Flag("--exclude", "leave out matching names or paths; may be repeated", "GLOB")
DEPTH = Flag("--depth", "go at most N levels below the top", "N")
OUTPUT = Flag("--output", "in place of stdout; .gz is compressed", "FILE", Kind.FILE, short="-o")
_ACL = Flag(
    "--acl",
    "for nodes whose ACL is masked or not known: scheme:id:permissions[,...]",
    "ACL",
    Kind.ACL,
)
SKIP_COUNTER = Flag(
    "--skip-counter", "do not restore the counter of matching targets; may be repeated", "GLOB"
)
SKIP_UNREADABLE = Flag("--skip-unreadable", "go on past nodes that may not be read")
SEARCHING = (DEPTH, EXCLUDE, RATE)
READING = (
    EXCLUDE,
    DEPTH,
    Flag("--no-acl", "leave ACLs out"),
    SKIP_UNREADABLE,
    LOG_DIR,
)
WRITING = (*PLAN_FLAGS, RATE, *WRITE_FLAGS)
YAML_EXPORT = (OUTPUT, *READING, Flag("--ephemeral", "include ephemeral nodes, marked as such"))
SNAPSHOT = Flag(
    "--snapshot", "write a new data directory that a server starts from", "DIR", Kind.FILE
)
SNAPSHOT_EXPORT = (
    Flag(
        "--epoch", "with --snapshot, the epoch of its zxid; by default 1,000 past the source's", "N"
    ),
    Flag("--no-types", "with --snapshot, make containers and TTL nodes persistent"),
)
FILES = Flag("--files", "write a new folder, with a file for each node", "DIR", Kind.FILE)
EXPORT = (*YAML_EXPORT, FILES, SNAPSHOT, *SNAPSHOT_EXPORT, RATE)
TRANSFER = (
    Flag("--prune", "delete the nodes that the source does not have"),
    *READING,
    _ACL,
    Flag("--no-sequence", "do not restore sequence counters"),
    SKIP_COUNTER,
    *WRITING,
)
MOVE = (_ACL, SKIP_COUNTER, *WRITING)
UNDO = (
    Flag("--list", "show the history, and change nothing"),
    Flag("--id", "revert this change, not the latest", "N"),
    Flag("--run", "revert all that the last script or command did; with --list, show its changes"),
    Flag("--since", "revert, or list, all from WHEN on: 03:11, 2027-01-04T03:11Z, -10m", "WHEN"),
    Flag("--same-ensemble", "vouch that this is the ensemble that was changed, where zkui cannot"),
    Flag("--delete-unconfirmed", "also delete a node that only matches a create with no reply"),
    Flag("--skip-changed", "leave nodes written since, and revert the rest"),
    _ACL,
    SKIP_COUNTER,
    *WRITING,
)


def fallback_acl(arguments: Arguments) -> acls.Acl | None:
    text = arguments.value(_ACL.name)
    return None if text is None else acls.check_writable(acls.parse(text))


def rate(arguments: Arguments) -> int | None:
    return arguments.number(RATE.name, least=1)


def scope(arguments: Arguments) -> Scope:
    depth = arguments.number(DEPTH.name, least=0)
    return Scope(tuple(arguments.flags.get(EXCLUDE.name, ())), depth)


def transfer(arguments: Arguments) -> "TransferOptions":
    from zkui.writes.transfer_plan import TransferOptions

    return TransferOptions(
        scope=scope(arguments),
        prune=arguments.has("--prune"),
        keep_acls=not arguments.has("--no-acl"),
        fallback_acl=fallback_acl(arguments),
        sequence=not arguments.has("--no-sequence"),
        skip_unreadable=arguments.has("--skip-unreadable"),
    )
