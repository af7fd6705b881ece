"""The form for a new node: its name, type, ACL and data."""

import re

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Button, Checkbox, Input

from zkui.connections.errors import NodeExists
from zkui.connections.requests import LONGEST_TTL, Mode
from zkui.errors import InputError, ZkuiError
from zkui.operations.creating import Creator, NewNode
from zkui.screens.background import run_in_background
from zkui.screens.browser_base import BrowserBase
from zkui.screens.editing.acl_editor import AclChooser
from zkui.screens.editing.value_dialog import ValueDialog
from zkui.widgets.form_parts import Picker, PlainCheckbox
from zkui.widgets.line_input import LineInput
from zkui.widgets.lines import shorten
from zkui.widgets.value_field import ValueField
from zkui.writes.create_plan import default_acl, missing_parents
from zkui.znodes import acl as acls
from zkui.znodes import paths, units
from zkui.znodes.acl import Acl
from zkui.znodes.node import Node
from zkui.znodes.printable import printable

# Each type's mode, its sequential mode, and how long it lives.
_TYPES = {
    "persistent": (Mode.PERSISTENT, Mode.SEQUENTIAL, ""),
    "ephemeral": (Mode.EPHEMERAL, Mode.EPHEMERAL_SEQUENTIAL, "It goes when this session ends."),
    "container": (Mode.CONTAINER, None, "It goes after its last child."),
    "TTL": (Mode.TTL, Mode.TTL_SEQUENTIAL, "It goes once childless and unchanged for that long."),
}
_MILLISECONDS = {"ms": 1, "s": 1000, "min": 60_000, "h": 3_600_000, "d": 86_400_000}
_SECONDS_BEFORE_LOOKING = 0.15
_KEYS = "^s create · tab next · ^o $EDITOR · ^r read file · esc cancel"


class NewNodeForm(ValueDialog[str]):
    """Creates a node, and dismisses with its path."""

    BINDINGS = [
        Binding("tab", "app.focus_next", priority=True),
        Binding("shift+tab", "app.focus_previous", priority=True),
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
        Binding("enter", "after_typed_keys('submit')"),
    ]
    DEFAULT_CSS = """
    NewNodeForm > .frame { height: 22; padding: 1 2 0 2; }
    NewNodeForm #type { margin-bottom: 0; }
    NewNodeForm Checkbox { margin-right: 2; }
    NewNodeForm Button { width: 1fr; text-align: left; content-align: left top; }
    NewNodeForm > .frame > #value { height: 1fr; }
    NewNodeForm ValueField > _Area { background: $surface; }
    NewNodeForm #verdict { dock: bottom; min-height: 2; }
    """

    def __init__(self, browser: BrowserBase, parent: str, data: bytes | None = b"") -> None:
        super().__init__(browser, ValueField(data))
        self._under, self._creator = parent, Creator(browser.client)
        self._name_input = LineInput(placeholder="a name, a/deeper/name, or a /full/path")
        self._type = Picker(list(_TYPES), "persistent", self._check)
        self._sequential = PlainCheckbox("Sequential", compact=True)
        self._parents = PlainCheckbox("Create missing parents", value=True, compact=True)
        self._ttl = LineInput(placeholder="as in 500 ms, 30 s, 10 min, 2 h or 7 d")
        self._acl_button = Button("the parent's", compact=True, action="screen.choose_acl")
        self._chosen_acl: Acl | None = None
        self._default_acl: Acl = ()

    @classmethod
    def again(cls, browser: BrowserBase, former: Node) -> "NewNodeForm":
        """A form that is filled in from a node that was deleted."""
        form = cls(browser, paths.parent(former.path), former.data)
        form._name_input = LineInput(paths.name(former.path))
        if former.stat and former.stat.is_ephemeral:
            form._type.value = "ephemeral"
        if former.acl:
            form._chosen_acl = default_acl(browser.client, former.acl)
        return form

    def compose(self) -> ComposeResult:
        with self.frame(f"New node under {shorten(printable(self._under), 54, 36)}", _KEYS):
            yield self.row("Name", self._name_input)
            yield self.row("Type", self._type, id="type")
            yield self.row("", self._sequential, self._parents)
            yield self.row("TTL", self._ttl)
            yield self.row("ACL", self._acl_button)
            yield self.row("Data", self.field, id="value")
            yield self.message

    def on_mount(self) -> None:
        self.set_focus(self._name_input)
        self._check()

    @property
    def unsaved(self) -> bool:
        return bool(self.field.content or self._chosen_acl)

    def _read(self) -> NewNode:
        plain, sequential, _ = _TYPES[self._type.value]
        mode = sequential if self._sequential.value else plain
        if mode is None:
            raise InputError("A container cannot be sequential.")
        name = self._name_input.value
        if not name and not mode.is_sequential:
            raise InputError("Give the node a name.")
        path = name if name.startswith("/") else paths.join(self._under, name)
        paths.check(_sample_path(path, mode))
        ttl = _milliseconds(self._ttl.value) if plain is Mode.TTL else 0
        return NewNode(path, self.field.content, self._chosen_acl, mode, ttl, self._parents.value)

    @on(Input.Changed)
    @on(Checkbox.Changed)
    def _check(self) -> None:
        self._ttl.disabled = self._type.value != "TTL"
        try:
            new = self._read()
        except ZkuiError as error:
            self.show_message(str(error), problem=bool(self._name_input.value))
            self._preview(None)
        else:
            self._describe(new, [])
            self._preview(new)

    def _describe(self, new: NewNode, missing: list[str]) -> None:
        path = shorten(printable(new.path), 50, 34)
        if new.mode.is_sequential:
            path += "<counter>"
        parents = f" and {units.count(len(missing), 'parent')}" if missing else ""
        name = paths.name(new.path)
        space = " The name has a space at one end." if name != name.strip() else ""
        self.show_message(f"Creates {path}{parents}.{space} {_TYPES[self._type.value][2]}")

    def _preview(self, new: NewNode | None) -> None:
        """Show the ACL, the missing parents and a clash of names. The write checks them again."""
        client = self.browser.client
        path = _sample_path(new.path, new.mode) if new else paths.join(self._under, "0")

        def read() -> tuple[list[str], Acl | None, bool]:
            missing, inherited = missing_parents(client, path)
            may_clash = new and not missing and not new.mode.is_sequential
            return missing, inherited, bool(may_clash and client.exists(path))

        def show(found: tuple[list[str], Acl | None, bool]) -> None:
            missing, inherited, taken = found
            self._default_acl = default_acl(client, inherited)
            self._show_acl(inherited)
            if new and missing and not new.parents:
                self.show_message(f"{missing[0]} does not exist.", problem=True)
            elif new and missing:
                self._describe(new, missing)
            elif taken:
                self.failed(client.error(NodeExists.code, path))

        delay = _SECONDS_BEFORE_LOOKING if new else 0
        run_in_background(self, read, show, lambda _: None, group="preview", delay=delay)

    @property
    def _acl(self) -> Acl:
        return self._default_acl if self._chosen_acl is None else self._chosen_acl

    def _show_acl(self, inherited: Acl | None = None) -> None:
        origin = "the parent's: " if self._chosen_acl is None and self._acl == inherited else ""
        text = origin + printable(acls.spell(self._acl)) or "hidden, so press enter to choose one"
        self._acl_button.label = Content(shorten(text, 58, 8))

    async def action_choose_acl(self) -> None:
        def chosen(acl: Acl) -> None:
            self._chosen_acl = acl
            self._show_acl()

        await self.browser.ask(AclChooser(self.browser, "ACL of the new node", self._acl), chosen)

    async def action_submit(self) -> None:
        new = self._read()
        self.workers.cancel_group(self, "preview")
        await self.browser.operate(
            lambda operator: self._creator.create(new, operator), self._created, self.failed
        )

    def _created(self, path: str) -> None:
        self.finish(path)
        self.browser.jump(path)


def _sample_path(path: str, mode: Mode) -> str:
    """The path with a stand-in for the counter that a sequential node gets."""
    return f"{path}0" if mode.is_sequential else path


def _milliseconds(text: str) -> int:
    match = re.fullmatch(r"\s*([0-9]{1,15})\s*(ms|s|min|h|d)\s*", text.lower())
    if not match:
        raise InputError("Give the TTL as a whole number with ms, s, min, h or d.")
    ttl = int(match[1]) * _MILLISECONDS[match[2]]
    if not 0 < ttl <= LONGEST_TTL:
        raise InputError(f"A TTL is from 1 ms to {LONGEST_TTL // _MILLISECONDS['d']:,} d.")
    return ttl


async def new_node(browser: BrowserBase) -> None:
    await browser.app.push_screen(NewNodeForm(browser, browser.selected))
