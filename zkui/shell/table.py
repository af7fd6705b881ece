"""The table of the shell's commands, and `help` and `redo`, which look others up in it."""

from collections.abc import Callable, Sequence

from zkui.reports.results import Result
from zkui.shell import commands, words
from zkui.shell.command import Command, Invocation, command
from zkui.shell.context import Shell
from zkui.shell.grammar import Arguments, Kind, Parameter, UsageError, whole_number
from zkui.znodes.printable import redact


@command(
    "help", "List the commands, or explain one", Parameter("command", Kind.COMMAND, optional=True)
)
def show_help(_: Shell, arguments: Arguments) -> Result:
    from zkui.shell.help import explain_command, list_commands

    if arguments.words:
        return explain_command(require(arguments.words[0]))
    return list_commands({heading: map(require, names) for heading, names in _GROUPS.items()})


@command("redo", "Run a command of the history again", Parameter("cmdno"))
def redo(shell: Shell, arguments: Arguments) -> None:
    number = whole_number(arguments.words[0], "redo")
    if not 0 <= number < len(shell.history) - 1:
        raise UsageError("Command index out of range")
    name, *rest = words.split(shell.history[number])
    if name == "redo":
        raise UsageError("No redoing redos")
    if rest == [words.HIDDEN]:
        raise UsageError("That line may have held a credential, so it was not kept.")
    shell.history[-1] = shell.history[number]
    parse(shell, [name, *rest]).execute(shell)


# By their headings in the help. Each is a lambda, so that only the module in use is imported.
_GROUPS: dict[str, dict[str, Callable[[], Command]]] = {
    "Read": {
        "ls": lambda: commands.reading.ls,
        "ls2": lambda: commands.reading.ls2,
        "get": lambda: commands.reading.get,
        "stat": lambda: commands.reading.stat,
        "getAcl": lambda: commands.reading.get_acl,
        "getAllChildrenNumber": lambda: commands.reading.count_descendants,
    },
    "Write": {
        "create": lambda: commands.writing.create,
        "set": lambda: commands.writing.set_data,
        "delete": lambda: commands.writing.delete,
        "deleteall": lambda: commands.writing.delete_all,
        "rmr": lambda: commands.writing.rmr,
        "setAcl": lambda: commands.writing.set_acl,
        "edit": lambda: commands.editing.edit,
        "replace": lambda: commands.editing.replace,
    },
    "Search": {
        "tree": lambda: commands.searching.tree,
        "find": lambda: commands.finding.find,
        "grep": lambda: commands.searching.grep,
        "du": lambda: commands.searching.du,
    },
    "Session": {
        "cd": lambda: commands.session.cd,
        "pwd": lambda: commands.session.pwd,
        "connect": lambda: commands.session.connect,
        "close": lambda: commands.session.close,
        "quit": lambda: commands.session.quit_shell,
        "exit": lambda: commands.session.exit_shell,
        "history": lambda: commands.session.history,
        "redo": lambda: redo,
        "help": lambda: show_help,
    },
    "Identity": {
        "addauth": lambda: commands.identity.add_auth,
        "whoami": lambda: commands.identity.who_am_i,
        "getEphemerals": lambda: commands.identity.get_ephemerals,
        "digest": lambda: commands.identity.digest,
    },
    "Watches": {
        "addWatch": lambda: commands.zkcli_watches.add_watch,
        "removewatches": lambda: commands.zkcli_watches.remove_watches,
        "printwatches": lambda: commands.zkcli_watches.print_watches,
    },
    "Quotas": {
        "setquota": lambda: commands.quotas.set_quota,
        "listquota": lambda: commands.quotas.list_quota,
        "delquota": lambda: commands.quotas.delete_quota,
    },
    "Ensemble": {
        "config": lambda: commands.ensemble.config,
        "reconfig": lambda: commands.ensemble.reconfig,
        "sync": lambda: commands.ensemble.sync,
        "version": lambda: commands.ensemble.version,
    },
    "Transactions": {
        "txn": lambda: commands.transactions.txn,
        "check": lambda: commands.transactions.check,
        "commit": lambda: commands.transactions.commit,
        "abort": lambda: commands.transactions.abort,
    },
    "Subtrees": {
        "cp": lambda: commands.transferring.copy,
        "mv": lambda: commands.transferring.move,
        "diff": lambda: commands.transferring.diff,
        "export": lambda: commands.transferring.export,
        "import": lambda: commands.transferring.import_,
        "undo": lambda: commands.undoing.undo,
    },
    "Follow": {
        "watch": lambda: commands.watch_and_wait.watch,
        "wait": lambda: commands.watch_and_wait.wait,
        "log": lambda: commands.log.log,
    },
    "Administer": {
        "apps": lambda: commands.applications.apps,
        "locks": lambda: commands.applications.locks,
        "release": lambda: commands.applications.release,
        "services": lambda: commands.applications.services,
        "properties": lambda: commands.applications.properties,
        "status": lambda: commands.health.status,
        "doctor": lambda: commands.doctor.doctor,
        "4lw": lambda: commands.health.four_letter_word,
        "sessions": lambda: commands.administering.list_sessions,
        "top": lambda: commands.top.top,
        "watches": lambda: commands.administering.list_watches,
        "quotas": lambda: commands.administering.list_quotas,
        "members": lambda: commands.administering.list_or_change_members,
    },
}
_HELP_FLAGS = ("--help", "-help", "-h", "-?")
COMMANDS = {name: load for group in _GROUPS.values() for name, load in group.items()}


def find(name: str) -> Command | None:
    return COMMANDS[name]() if name in COMMANDS else None


def require(name: str, *rest: str) -> Command:
    """Find a command, or raise an error that says which one the line may mean."""
    found = find(name)
    if found is None:
        from zkui.shell.hints.commands import command_hint

        hint = command_hint([name, *rest], by_name())
        raise UsageError(
            f"Command not found: {redact(name)}\n{hint}",
            f"Command not found: Command not found {redact(name)}\n{hint}",
        )
    return found


def parse(shell: Shell, line: Sequence[str]) -> Invocation:
    """Parse a line. One that asks for its command's help becomes `help COMMAND`."""
    name, *rest = line
    if name in _HELP_FLAGS:
        return Invocation(show_help, Arguments([], {}))
    found = require(name, *rest)
    try:
        return Invocation.parse(shell, found, rest)
    except UsageError:
        # A script whose data turns out to be --help must not pass for having written it.
        may_be_data = found.takes_value and not shell.console.interactive
        alone = len(rest) == 1 and rest[0] in _HELP_FLAGS
        if alone or ("--help" in rest and not may_be_data):
            return Invocation(show_help, Arguments([name], {}))
        raise


def by_name() -> dict[str, Command]:
    return {each.name: each for each in everything()}


def everything() -> Sequence[Command]:
    """Every command. This imports all of their modules."""
    return [load() for load in COMMANDS.values()]
