"""The command log."""

import re
from typing import TYPE_CHECKING

from zkui.connections.locations import resolve_target
from zkui.connections.profile import Profile
from zkui.errors import InputError
from zkui.files import user_path
from zkui.shell.command import TopLevel, command
from zkui.shell.context import Shell
from zkui.shell.grammar import (
    LOG_DIR,
    PATH_OR_HERE,
    SHOW_SECRETS,
    Arguments,
    Flag,
    Kind,
    Parameter,
    UsageError,
)
from zkui.sources.datadir.changes.node_change import DELETIONS, ChangeFilter, ChangeKind
from zkui.sources.datadir.files import is_data_directory
from zkui.sources.location import parse_file
from zkui.znodes import paths
from zkui.znodes.printable import printable
from zkui.znodes.stat import hex_id

if TYPE_CHECKING:
    from zkui.sources.datadir.directory import DataDirectory

_RANKED = 5
_NEEDS_FILES = "Only a server's own files hold its past: its dataDir, or a copy of that."
_OPERATIONS = {kind.lower(): frozenset([kind]) for kind in ChangeKind} | {
    "delete": DELETIONS,
    "setdata": frozenset([ChangeKind.SET]),
}


@command(
    "log",
    "List who changed what, from a data directory's transaction logs",
    Flag("--since", "from this time or zxid, as in 03:00, -10m or 0x1f4", "WHEN"),
    Flag("--until", "up to this time or zxid", "WHEN"),
    Flag("--session", "only this session's changes, after its story", "ID"),
    Flag("--op", "only these operations, such as delete,setAcl", "OP", choices=tuple(ChangeKind)),
    Flag("--grep", "only where the path, a value or an ACL matches", "REGEX"),
    Flag("--no-children", "only the node itself"),
    Flag("--follow", "go on as the server writes", short="-f"),
    Flag("--summary", "rank paths and sessions by writes, bytes and growth"),
    Flag("--top", f"rank this many; {_RANKED} by default", "N"),
    Flag("--audit-log", "take sessions' addresses and users from this file", "FILE", Kind.FILE),
    Flag("--live", "take sessions' addresses from this ensemble", "TARGET", Kind.TARGET),
    LOG_DIR,
    Flag("--json", "print JSON Lines"),
    SHOW_SECRETS,
    PATH_OR_HERE,
    top_level=TopLevel(
        "List who changed what, from a server's data directory.",
        [Parameter("DIR", Kind.SOURCE, help="a data directory, log or zoo.cfg; or DIR:/path")],
    ),
)
def log(shell: Shell, arguments: Arguments) -> None:
    from zkui.operations.log import Period, extent_note
    from zkui.shell.log_output import LogOutput
    from zkui.shell.places import Places
    from zkui.shell.session_clients import SessionClients
    from zkui.sources.datadir.changes.history import ChangeHistory

    _check_combination(arguments)
    most = arguments.number("--top", least=1) or _RANKED
    wanted = ChangeFilter(
        sessions=list(dict.fromkeys(map(_session, _listed(arguments, "--session")))),
        kinds={kind for word in _listed(arguments, "--op") for kind in _kinds(word)},
        recursive=not arguments.has("--no-children"),
    )
    directory, path, moment = _open(shell, arguments)
    since, until = arguments.value("--since"), arguments.value("--until")
    if until is None and not arguments.has("--follow"):
        until = moment
    period = Period(since, until)
    wanted = wanted._replace(
        since=period.first_zxid(directory.log), until=period.last_zxid(directory.log)
    )
    with Places(shell) as places:
        live = arguments.value("--live")
        clients = SessionClients(
            map(user_path, arguments.flags.get("--audit-log", ())),
            None if live is None else places.client_of(resolve_target(live)),
            shell.console.notice,
        )
        output = LogOutput(shell, arguments, ChangeHistory(directory), path, wanted, clients)
        for note in extent_note(directory), *period.notes(directory.log):
            shell.console.notice(note)
        if arguments.has("--summary"):
            output.summarise(most)
        elif arguments.has("--follow"):
            output.follow()
        else:
            output.list_changes()


def _check_combination(arguments: Arguments) -> None:
    for other in "--summary", "--until":
        if arguments.has("--follow") and arguments.has(other):
            raise UsageError(f"--follow does not go with {other}.")
    if arguments.has("--top") and not arguments.has("--summary"):
        raise UsageError("--top goes with --summary.")


def _listed(arguments: Arguments, flag: str) -> list[str]:
    return [word.strip() for value in arguments.flags.get(flag, ()) for word in value.split(",")]


def _session(word: str) -> int:
    """A session's id as a signed number, from hex as servers write it or decimal as clients do."""
    is_decimal = re.fullmatch("-?[0-9]{1,20}", word) and -(2**63) <= int(word) < 2**64
    if not is_decimal and not re.fullmatch("0[xX][0-9a-fA-F]{1,16}", word):
        raise UsageError(f"--session takes an id such as 0x100a3f2c0001, not '{printable(word)}'.")
    return (int(word, 10 if is_decimal else 16) + 2**63) % 2**64 - 2**63


def _kinds(word: str) -> frozenset[ChangeKind]:
    if word.lower() not in _OPERATIONS:
        raise UsageError(f"--op takes {', '.join(ChangeKind)}, not '{printable(word)}'.")
    return _OPERATIONS[word.lower()]


def _open(shell: Shell, arguments: Arguments) -> tuple["DataDirectory", str, str | None]:
    """The directory, the path in it, and the moment that it was named with."""
    from zkui.sources.datadir.directory import DataDirectory, PastTree

    word, given = arguments.word(0), arguments.value(LOG_DIR.name)
    log_dir = None if given is None else user_path(given)
    if word is not None and (shell.is_top_level or (":/" in word and not word.startswith("/"))):
        location = parse_file(word)
        if location.file is None or not is_data_directory(location.file):
            name = word.partition(":/")[0]
            raise InputError(f"{printable(name)} is not a data directory. {_NEEDS_FILES}")
        if location.moment and arguments.has("--follow"):
            raise UsageError("--follow does not go with @WHEN. To start earlier, use --since.")
        directory, path = DataDirectory(location.file, log_dir), location.path or paths.ROOT
        moment = location.moment
    elif isinstance(shell.target, Profile) or not isinstance(tree := shell.source, PastTree):
        raise InputError(f"{shell.name} is not a data directory. {_NEEDS_FILES} Try log DIR:/path.")
    else:
        directory, path, moment = tree.directory, shell.path_to_read(word), hex_id(tree.moment.zxid)
        # Following changes the directory, and the shell's tree still rests on this one.
        if log_dir or arguments.has("--follow"):
            directory = DataDirectory(directory.path, log_dir or directory.log_dir)
    if not directory.files.logs and not arguments.has("--follow"):
        raise InputError(
            f"{directory.name} has no transaction log (log.ZXID). Name the whole data directory, "
            "and if the server has a dataLogDir, give that with --log-dir."
        )
    return directory, path, moment
