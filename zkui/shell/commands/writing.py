"""The commands create, set, delete, deleteall and setAcl."""

import base64
import binascii
import contextlib

from zkui.connections.errors import BadArguments, InvalidAcl, NodeExists
from zkui.connections.requests import ANY_VERSION, LONGEST_TTL, Mode
from zkui.job import Job
from zkui.reports.results import Result
from zkui.shell.command import command
from zkui.shell.commands.reading import WITH_STAT
from zkui.shell.context import Shell
from zkui.shell.grammar import (
    PATH,
    PLAN_FLAGS,
    PRETTY,
    WRITE_FLAGS,
    Arguments,
    Flag,
    Kind,
    Parameter,
    UsageError,
    UsageLineError,
    whole_number,
)
from zkui.shell.node_results import NodeResult
from zkui.shell.subtree_flags import EXCLUDE, RATE
from zkui.shell.writes import FROM_FILE, data_of, options_of, write
from zkui.writes import edits
from zkui.writes.create_plan import plan_create
from zkui.writes.lockout import LockoutCheck, confirm_access
from zkui.writes.outcome import Applied
from zkui.writes.plan import Plan
from zkui.writes.policy import Planner
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.printable import printable
from zkui.znodes.stat import Stat

_VERSION = Flag("-v", "only if it is at this version", "version")
_OLD_VERSION = Parameter("version", optional=True, hidden="-?[0-9]+")
_DATA = Parameter("data", optional=True)

_MODES = {
    "": Mode.PERSISTENT,
    "e": Mode.EPHEMERAL,
    "s": Mode.SEQUENTIAL,
    "se": Mode.EPHEMERAL_SEQUENTIAL,
    "c": Mode.CONTAINER,
    "t": Mode.TTL,
    "st": Mode.TTL_SEQUENTIAL,
}


def _version(arguments: Arguments, position: int) -> int:
    """The expected version: from -v, or from the trailing word that 3.4 took."""
    word, version = arguments.word(position), arguments.number("-v")
    if word is None:
        return ANY_VERSION if version is None else version
    if version is not None:
        raise UsageError("Too many words. Give the version once, with -v.")
    return whole_number(word, "A version")


def _stat_if_wanted(arguments: Arguments, path: str, applied: Applied | None) -> Result | None:
    stat = applied.results[-1] if applied and applied.results else None
    return NodeResult(path, stat) if arguments.has("-s") and isinstance(stat, Stat) else None


def _guard_against_lockout(shell: Shell, arguments: Arguments, path: str, acl: acls.Acl) -> None:
    """At the prompt, ask before an ACL locks the user out. A script is not asked, as in zkCli."""
    if shell.console.interactive and not options_of(arguments).yes:
        confirm_access(shell.client, path, acl, shell.console)


def _mode(arguments: Arguments) -> Mode:
    letters = "".join(letter for letter in "sect" if arguments.has(f"-{letter}"))
    if letters in _MODES:
        return _MODES[letters]
    if "c" in letters and letters != "ct":
        raise UsageError(
            "-c cannot be combined with -s or -e. Containers cannot be ephemeral or sequential."
        )
    raise UsageError(
        f"TTLs cannot be used with {'Container' if 'c' in letters else 'Ephemeral'} znodes"
    )


def _creating(shell: Shell, arguments: Arguments) -> Planner:
    mode, ttl = _mode(arguments), arguments.number("-t", zkcli="-t argument must be a long value")
    if ttl is not None and not 0 < ttl <= LONGEST_TTL:
        raise UsageError(f"ttl must be positive and cannot be larger than: {LONGEST_TTL}")
    path = shell.absolute(arguments.words[0])
    checked = paths.check(path + "1" if mode.is_sequential and path else path)
    if checked == paths.ROOT and shell.profile.chroot == paths.ROOT:
        raise shell.client.error(NodeExists.code, path)
    rest = arguments.words[1:]
    word = rest.pop(0) if rest and not (arguments.has(FROM_FILE.name) and len(rest) == 1) else None
    data = data_of(shell, arguments, word)
    acl = acls.parse(rest[0]) if rest else None
    if acl:
        _guard_against_lockout(shell, arguments, path, acl)
    parents = arguments.has("-p")
    return lambda *_: plan_create(shell.client, path, data, acl, mode, ttl or 0, parents=parents)


@command(
    "create",
    "Create a node",
    Flag("-s", "sequential: append a counter to the name"),
    Flag("-e", "ephemeral: it goes when this session ends"),
    Flag("-c", "container: it goes after its last child"),
    Flag("-t", "it goes once unchanged and childless for this many ms", "ttl"),
    Flag("-p", "create missing parents; with no ACL given, all take the one above them"),
    FROM_FILE,
    *WRITE_FLAGS,
    PATH,
    _DATA,
    Parameter("acl", Kind.ACL, optional=True),
)
def create(shell: Shell, arguments: Arguments) -> None:
    path = shell.absolute(arguments.words[0])
    is_chroot = path == paths.ROOT and not arguments.has("-s")
    try:
        with shell.chroot_unchecked() if is_chroot else contextlib.nullcontext():
            applied = write(shell, arguments, _creating(shell, arguments))
    except InvalidAcl:
        if not shell.console.interactive:
            shell.console.notice(f"KeeperErrorCode = InvalidACL for {printable(path)}")
        raise
    if applied:
        created = applied.results[-1] if arguments.has("-s") else path
        shell.console.notice(f"Created {printable(str(created))}")


def _setting(shell: Shell, arguments: Arguments) -> Planner:
    path, version = shell.path(arguments.words[0]), _version(arguments, 2)
    data = data_of(shell, arguments, arguments.word(1))
    if data is None:
        raise UsageLineError("set", "Give the data, as a word or with --file.")
    if arguments.has("-b"):
        try:
            # Java's decoder does not insist on the padding.
            data = base64.b64decode(data + b"=" * (-len(data) % 4), validate=True)
        except binascii.Error:
            raise UsageError("With -b, the data must be base64.") from None
    return lambda _, inspect: edits.plan_set(shell.client, path, data, version, inspect=inspect)


@command(
    "set",
    "Replace a node's data",
    WITH_STAT,
    _VERSION,
    Flag("-b", "the data is given as base64"),
    FROM_FILE,
    *WRITE_FLAGS,
    PRETTY,
    PATH,
    _DATA,
    _OLD_VERSION,
)
def set_data(shell: Shell, arguments: Arguments) -> Result | None:
    planner = _setting(shell, arguments)
    applied = write(shell, arguments, planner)
    return _stat_if_wanted(arguments, shell.path(arguments.words[0]), applied)


def _deleting(shell: Shell, arguments: Arguments) -> Planner:
    path, version = shell.path(arguments.words[0]), _version(arguments, 1)
    if path == paths.ROOT:
        raise BadArguments(BadArguments.code, path, "The root cannot be deleted.")
    return lambda _, inspect: edits.plan_delete(shell.client, path, version, inspect=inspect)


@command(
    "delete",
    "Delete a node that has no children",
    _VERSION,
    *WRITE_FLAGS,
    PATH,
    _OLD_VERSION,
)
def delete(shell: Shell, arguments: Arguments) -> None:
    planner = _deleting(shell, arguments)
    if len(arguments.words) > 1:
        shell.console.notice(
            "'delete path [version]' has been deprecated. "
            "Please use 'delete [-v version] path' instead."
        )
    write(shell, arguments, planner)


@command(
    "deleteall",
    "Delete a node and all below it",
    Flag("-b", "accepted for zkCli's sake; batches are sized in bytes", "size"),
    *PLAN_FLAGS,
    RATE,
    *WRITE_FLAGS,
    PRETTY,
    PATH,
)
def delete_all(shell: Shell, arguments: Arguments) -> None:
    path = shell.path(arguments.words[0])
    arguments.number("-b", zkcli="-b argument must be an int value")
    write(
        shell,
        arguments,
        lambda job, inspect: edits.plan_delete_all(shell.client, path, job, inspect=inspect),
        recursive=True,
    )


rmr = command("rmr", "The old spelling of deleteall", *WRITE_FLAGS, PRETTY, PATH)(delete_all.run)


def _setting_acl(shell: Shell, arguments: Arguments) -> Planner:
    path, acl = shell.path(arguments.words[0]), acls.parse(arguments.words[1])
    version, recursive = _version(arguments, 2), arguments.has("-R")
    if not (dry_run := arguments.has("--dry-run")):
        _guard_against_lockout(shell, arguments, path, acl)

    def plan_it(job: Job, inspect: bool) -> Plan:
        plan = edits.plan_set_acl(
            shell.client, path, acl, job, version, recursive=recursive, inspect=inspect
        )
        if dry_run and (warning := LockoutCheck(shell.client, path).warning(path, acl)):
            plan.notes.append(warning)
        return plan

    return plan_it


_ACL_EDITS = (
    Flag("--add", "grant this too, and keep the other entries", "ACL", Kind.SECRET),
    Flag("--remove", "take away scheme:id, or just scheme:id:permissions", "ENTRY", Kind.SECRET),
    Flag("--replace-id", "OLD=NEW; or digest:USER, to ask for a new password", "IDS", Kind.SECRET),
)
_WITH_ACL_EDITS = (
    Flag("--allow-lockout", "with those three, even if this session loses READ or ADMIN"),
    EXCLUDE,
)


@command(
    "setAcl",
    "Replace a node's ACL, or some of its entries",
    WITH_STAT,
    _VERSION,
    Flag("-R", "of all its descendants too"),
    *_ACL_EDITS,
    *_WITH_ACL_EDITS,
    *PLAN_FLAGS,
    RATE,
    *WRITE_FLAGS,
    PRETTY,
    PATH,
    Parameter("acl", Kind.ACL, optional=True),
    _OLD_VERSION,
)
def set_acl(shell: Shell, arguments: Arguments) -> None:
    recursive = arguments.has("-R")
    if any(arguments.has(flag.name) for flag in _ACL_EDITS):
        from zkui.shell.acl_editing import edit_acls

        applied = edit_acls(shell, arguments)
    elif len(arguments.words) < 2:
        raise UsageLineError("setAcl", "Give an ACL, or --add, --remove or --replace-id.")
    elif stray := next((flag for flag in _WITH_ACL_EDITS if arguments.has(flag.name)), None):
        raise UsageError(f"{stray.name} goes with --add, --remove or --replace-id.")
    else:
        applied = write(shell, arguments, _setting_acl(shell, arguments), recursive=recursive)
    stat = _stat_if_wanted(arguments, shell.path(arguments.words[0]), applied)
    # Here --json is for the plan.
    if stat and not recursive and not options_of(arguments).as_json:
        shell.console.answer(stat)
