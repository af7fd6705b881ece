"""The command edit."""

from zkui.errors import InputError
from zkui.shell.command import command
from zkui.shell.context import Shell
from zkui.shell.grammar import PATH, WRITE_FLAGS, Arguments, Flag
from zkui.shell.writes import write
from zkui.writes.edits import plan_edit
from zkui.znodes.node import Node
from zkui.znodes.printable import printable


@command(
    "edit",
    "Edit a node's data in $VISUAL or $EDITOR",
    Flag("--charset", "the text is stored in this charset", "NAME"),
    *WRITE_FLAGS,
    PATH,
)
def edit(shell: Shell, arguments: Arguments) -> None:
    from zkui.terminal.editor import drafting
    from zkui.znodes.editing import Editable

    path, client = shell.path(arguments.words[0]), shell.client
    client.require_writable()
    data, stat = client.get(path)
    value = Editable(data, arguments.value("--charset"))
    if value.problem and arguments.has("--charset"):
        raise InputError(f"Cannot edit {printable(path)}. {value.problem}")
    with drafting(value.content, shell.console.notice) as draft:
        shell.console.flush()
        with shell.suspend_terminal():
            edited = value.encode(draft.edit(value.limit(client.profile.max_request)))
        if edited != data:
            plan = plan_edit(Node(path, data, stat=stat), edited)
            write(shell, arguments, lambda *_: plan)
    shell.console.notice(f"{'No change to' if edited == data else 'Saved'} {printable(path)}")
