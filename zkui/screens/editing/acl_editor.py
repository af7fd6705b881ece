"""Edits an ACL: its entries, and their permissions by key."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Checkbox, Static

from zkui.operations.editing import replace_acl
from zkui.screens.browser_base import BrowserBase
from zkui.screens.editing.acl_entry import AclEntryForm
from zkui.screens.editing.edit_dialog import EditDialog
from zkui.widgets.acl_panel import PERMISSIONS, AclList
from zkui.widgets.form_parts import PlainCheckbox
from zkui.widgets.lines import shorten
from zkui.znodes import acl as acls
from zkui.znodes.acl import Acl, AclEntry
from zkui.znodes.printable import printable
from zkui.znodes.stat import Stat

_HINT = "The keys c d r w a switch the permissions of an entry."
_MASKED = "A digest is hidden, since you lack ADMIN. Give its password again, or remove it."


class AclChooser(EditDialog[Acl]):
    """Edits an ACL and dismisses with it, writing nothing."""

    BINDINGS = [
        *(Binding(key, f"switch({bit})", priority=True) for key, bit in acls.LETTERS.items()),
        Binding("n,plus", "add", priority=True),
        Binding("enter", "change", priority=True),
        Binding("x,delete", "remove", priority=True),
    ]
    DEFAULT_CSS = """
    AclChooser > .frame { padding: 1 2 0 2; }
    AclChooser AclList { height: 8; margin-bottom: 1; }
    AclChooser.-short AclList { height: 1fr; }
    AclChooser #verdict { min-height: 2; }
    AclChooser Checkbox { margin-bottom: 1; }
    """
    VERB = "take"

    def __init__(self, browser: BrowserBase, title: str, acl: Acl) -> None:
        super().__init__(browser)
        self._title, self._first, self._list = title, acl, AclList()

    def compose(self) -> ComposeResult:
        keys = f"^s {self.VERB} · n new entry · enter change · x remove · esc cancel"
        heads = (part for w in PERMISSIONS for part in ((w[0], "bold $text-primary"), w[1:] + " "))
        with self.frame(self._title, keys):
            yield Static(Content.assemble(*heads, " who"))
            yield self._list
            yield from self.switches()
            yield self.message

    def switches(self) -> list[Checkbox]:
        return []

    def on_mount(self) -> None:
        self._show(self._first, 0)
        self.set_focus(self._list)

    @property
    def unsaved(self) -> bool:
        return self._list.acl != self._first

    @property
    def text_to_keep(self) -> bytes | None:
        return acls.spell(self._list.acl).encode()

    def _show(self, acl: Acl, cursor: int) -> None:
        self._list.show(acl, cursor)
        if acls.is_masked(acl):
            self.show_message(_MASKED, problem=True)
        else:
            self.show_message(_HINT if acl else "An ACL needs at least one entry. n adds one.")

    def _splice(self, *entries: AclEntry) -> None:
        """Replace the entry under the cursor with these."""
        acl, at = self._list.acl, self._list.cursor
        self._show((*acl[:at], *entries, *acl[at + 1 :]), at)

    def action_switch(self, bit: int) -> None:
        if self._list.acl:
            entry = self._list.acl[self._list.cursor]
            self._splice(entry._replace(permissions=entry.permissions ^ bit))

    def action_remove(self) -> None:
        self._splice()

    async def action_add(self) -> None:
        acl = self._list.acl
        await self.browser.ask(
            AclEntryForm(self.browser, AclEntry("digest", "", acls.ALL)),
            lambda entry: self._show((*acl, entry), len(acl)),
        )

    @on(AclList.Chosen)
    async def action_change(self) -> None:
        if self._list.acl:
            entry = self._list.acl[self._list.cursor]
            await self.browser.ask(AclEntryForm(self.browser, entry), self._splice)

    async def action_submit(self) -> None:
        self.finish(acls.check_writable(self._list.acl))


class AclEditor(AclChooser):
    """Writes the ACL to a node."""

    BINDINGS = [Binding("R", "switch_recursive", priority=True)]
    VERB = "apply"

    def __init__(self, browser: BrowserBase, path: str, acl: Acl, stat: Stat) -> None:
        super().__init__(browser, f"ACL of {shorten(printable(path), 62, 40)}", acl)
        self._path, self._stat = path, stat
        self._recursive = PlainCheckbox("R  Recursive: every descendant gets it too", compact=True)

    def switches(self) -> list[Checkbox]:
        return [self._recursive]

    def action_switch_recursive(self) -> None:
        self._recursive.toggle()

    async def action_submit(self) -> None:
        client, acl = self.browser.client, acls.check_writable(self._list.acl)
        recursive = self._recursive.value
        await self.browser.operate(
            lambda op: replace_acl(client, self._path, self._stat, acl, op, recursive=recursive),
            lambda _: self.finish(),
            self.failed,
        )


async def edit_acl(browser: BrowserBase) -> None:
    path = browser.selected
    await browser.read_and_open(
        lambda: browser.client.get_acl(path), lambda got: AclEditor(browser, path, *got)
    )
