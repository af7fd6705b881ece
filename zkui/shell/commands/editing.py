"""The commands edit and replace."""

from zkui.connections.client import Client
from zkui.connections.errors import BadVersion, NodeExists, NoNode, NotEmpty
from zkui.errors import InputError, ZkuiError
from zkui.files import atomic_write
from zkui.job import Job
from zkui.shell import subtree_flags as flags
from zkui.shell.command import TopLevel, command
from zkui.shell.context import Shell
from zkui.shell.grammar import PATH, Arguments, Flag, Kind, Parameter, UsageError
from zkui.shell.places import Places
from zkui.shell.writes import options_of, write
from zkui.terminal.editor import Draft, drafting
from zkui.trees.search import Pattern
from zkui.writes import edits, policy
from zkui.writes.plan import Plan
from zkui.writes.replace_plan import Replacement
from zkui.writes.subtree_values import MOST_NAMED, SubtreeValues, named
from zkui.znodes import units
from zkui.znodes.codecs import charsets
from zkui.znodes.editing import Editable
from zkui.znodes.node import Node
from zkui.znodes.printable import printable

_CHARSET = Flag("--charset", "the text is stored in this charset", "NAME")
_SELECTING = (flags.EXCLUDE, flags.DEPTH, flags.SKIP_UNREADABLE)


def _values(client: Client, top: str, arguments: Arguments) -> SubtreeValues:
    name = arguments.value(_CHARSET.name)
    charset = None if name is None else charsets.check(name)
    skips = arguments.has(flags.SKIP_UNREADABLE.name)
    return SubtreeValues(client, top, flags.scope(arguments), charset, skips)


def _run_editor(shell: Shell, draft: Draft, limit: int) -> bytes | None:
    shell.console.flush()
    with shell.suspend_terminal():
        return draft.edit(limit)


@command(
    "edit",
    "Edit a node's data, or a subtree, in $VISUAL or $EDITOR",
    Flag("-R", "open the whole subtree as one file, and write what is changed there"),
    _CHARSET,
    *_SELECTING,
    *flags.WRITING,
    PATH,
)
def edit(shell: Shell, arguments: Arguments) -> None:
    path = shell.path(arguments.words[0])
    if not options_of(arguments).dry_run:
        shell.client.require_writable()
    if arguments.has("-R"):
        _edit_subtree(shell, arguments, path)
    elif given := [flag.name for flag in _SELECTING if arguments.has(flag.name)]:
        raise UsageError(f"{given[0]} needs -R.")
    else:
        _edit_value(shell, arguments, path)


def _edit_value(shell: Shell, arguments: Arguments, path: str) -> None:
    dry_run = options_of(arguments).dry_run
    data, stat = shell.client.get(path)
    value = Editable(data, arguments.value(_CHARSET.name))
    if value.problem and arguments.has(_CHARSET.name):
        raise InputError(f"Cannot edit {printable(path)}. {value.problem}")
    with drafting(value.content, shell.console.notice, keep=dry_run) as draft:
        edited = value.encode(_run_editor(shell, draft, value.limit(shell.profile.max_request)))
        if edited != data:
            plan = edits.plan_edit(Node(path, data, stat=stat), edited)
            write(shell, arguments, lambda *_: plan)
    if edited == data or not dry_run:
        shell.console.notice(f"{'No change to' if edited == data else 'Saved'} {printable(path)}")


def _edit_subtree(shell: Shell, arguments: Arguments, top: str) -> None:
    from zkui.operations.subtree_edit import LARGEST_FILE, SubtreeEdit

    console, options = shell.console, options_of(arguments)
    with console.job(options.rate) as job:
        subtree = SubtreeEdit(_values(shell.client, top, arguments), job)
    with drafting(subtree.text(), console.notice, "yaml", keep=options.dry_run) as draft:

        def make_plan(job: Job, _: bool) -> Plan:
            return subtree.plan(text or b"", str(draft.path), job)

        while True:
            text = _run_editor(shell, draft, LARGEST_FILE)
            try:
                policy.write(shell.client, make_plan, console, options)
            except (InputError, BadVersion, NodeExists, NoNode, NotEmpty) as error:
                if options.yes or not _edits_again(shell, error):
                    raise
            else:
                return
            with console.job(options.rate) as job:
                merged = subtree.merged(job)
            if merged is not None:
                with atomic_write(draft.path) as file:
                    file.write(merged)


def _edits_again(shell: Shell, error: ZkuiError) -> bool:
    try:
        return shell.console.confirm(f"{error} Edit it again?")
    except InputError:
        # There is no terminal to ask on, and the first error is the one to report.
        return False


@command(
    "replace",
    "Replace text in the values of a subtree, encoded ones too",
    Flag("--regex", r"old is a regular expression, and \1 in new its first group", short="-E"),
    Flag("-i", "in any letter case"),
    _CHARSET,
    Flag("--ephemeral", "change ephemeral nodes too"),
    *_SELECTING,
    *flags.WRITING,
    Parameter("old"),
    Parameter("new"),
    PATH,
    top_level=TopLevel(
        "Replace text in the values of a subtree, after showing the plan.",
        [
            Parameter("OLD", help="plain text, unless -E is given"),
            Parameter("NEW", help="what takes its place; '' removes it"),
            Parameter("LOCATION", Kind.LOCATION, help="TARGET:/path"),
        ],
    ),
)
def replace(shell: Shell, arguments: Arguments) -> None:
    (old, new, word), options = arguments.words, options_of(arguments)
    if not old:
        raise UsageError("The text to replace is empty.")
    if any("\ud800" <= character <= "\udfff" for character in old + new):
        raise UsageError("Give both texts as UTF-8. --charset names the charset of the values.")
    with Places(shell) as places:
        client, top = places.on_server(word)
        if top is None:
            name = printable(word.removesuffix(":"))
            raise UsageError(f"Give the subtree's path, as in {name}:/config.")
        values = _values(client, top, arguments)
        pattern = Pattern(
            old,
            is_regex=arguments.has("--regex"),
            any_case=arguments.has("-i"),
            charsets=[values.charset] if values.charset else (),
        )
        replacement = Replacement(values, pattern, new, ephemeral=arguments.has("--ephemeral"))

        def make_plan(job: Job, _: bool) -> Plan:
            plan = replacement.plan(job)
            left = [f"{path} is left as it is. {why}" for path, why in replacement.left.items()]
            if len(left) > MOST_NAMED and not options.dry_run:
                more = len(left) - MOST_NAMED
                left[MOST_NAMED:] = [f"So are {more:,} more; --dry-run names them all."]
            plan.notes += left
            return plan

        policy.write(client, make_plan, shell.console, options)
    if left := list(replacement.left):
        raise ZkuiError(
            f"{units.count(len(left), 'value')} cannot be changed safely: {named(left)}. "
            "--exclude leaves a node out."
        )
