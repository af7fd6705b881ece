"""The value editor, which keeps the user's text until it is saved or discarded."""

from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.widgets import Static, TextArea

from zkui.errors import ZkuiError
from zkui.operations.editing import Overtaken, save_value
from zkui.screens.browser_base import BrowserBase
from zkui.screens.dialogs.confirmation import Question
from zkui.screens.editing.conflict import Conflict, Resolution
from zkui.screens.editing.new_node import NewNodeForm
from zkui.screens.editing.value_dialog import ValueDialog
from zkui.trees.line_merge import has_marks, merge
from zkui.widgets.lines import shorten
from zkui.widgets.value_field import ValueField
from zkui.znodes import units
from zkui.znodes.editing import Editable, breakage
from zkui.znodes.node import Node
from zkui.znodes.printable import printable
from zkui.znodes.values import as_text

_KEYS = "^s save · ^o $EDITOR · ^r read file · ^t to file · esc leave"


class ValueEditor(ValueDialog[None]):
    DEFAULT_CSS = """
    ValueEditor > .frame { width: 100%; max-width: 160; height: 100%; }
    ValueEditor.-protected > .frame { border: round $error; }
    ValueEditor #traits { height: auto; border-top: solid $foreground 25%; color: $text-muted; }
    ValueEditor #traits.unsaved { color: $text-warning; }
    """

    def __init__(self, browser: BrowserBase, node: Node, value: Editable) -> None:
        super().__init__(browser, ValueField(value.content, main=True))
        self._node, self._value, self._acl = node, value, node.acl
        self._status_line = Static(id="traits", markup=False)
        self.limit = value.limit(self.limit)
        self.set_class(browser.client.profile.protected, "-protected")

    def compose(self) -> ComposeResult:
        # The title names the profile, since this dialog covers the header.
        where = shorten(printable(self.browser.client.profile.name), 22)
        path = shorten(printable(self._node.path), 62 - len(where), 28)
        with self.frame(f"Edit {path} on {where}", _KEYS):
            yield from (self.field, self._status_line, self.message)

    def on_mount(self) -> None:
        self.field.take_focus()
        self._describe()
        self.show_message(self._value.problem or "", problem=True)
        if self.field.obstacle and as_text(self._value.content or b"") is not None:
            self.call_after_refresh(self.action_after_typed_keys, "open_editor")

    @property
    def unsaved(self) -> bool:
        return self.field.content != self._value.content

    def show_message(self, text: str, *, problem: bool = False) -> None:
        super().show_message(text, problem=problem)
        self.message.display = bool(text)
        self._describe()

    @on(TextArea.Changed)
    def _describe(self) -> None:
        field, stat = self.field, self._node.stat
        parts = [self._value.encoding, *field.traits, units.size(len(field.content or b""))]
        parts += [f"version {stat.version}" if stat else "", "● unsaved" if self.unsaved else ""]
        if field.obstacle:
            parts.append(f"view only: it {field.obstacle}")
        self._status_line.update(" · ".join(filter(None, parts)))
        self._status_line.set_class(self.unsaved, "unsaved")

    def content_of_file(self, file: Path) -> bytes | None:
        """Read a file, and unwrap it if saving will encode it, as it may be compressed already."""
        content = super().content_of_file(file)
        return Editable(content).content if self._value.encoding else content

    async def action_submit(self) -> None:
        if not self.unsaved:
            self.browser.show_notice("No change to save.")
            self.finish()
            return
        content = self.field.content
        warning = breakage(self._value.content, content)
        if has_marks(content) and not has_marks(self._value.content):
            warning = "The text still has the marks of a conflict."
        if warning:
            await self.confirm(f"{warning}\n\nSave it anyway?", lambda: self._save(self._node))
        else:
            await self._save(self._node)

    async def _save(self, over: Node) -> None:
        client, value, content = self.browser.client, self._value, self.field.content
        await self.browser.operate(
            lambda operator: save_value(client, over, value.encode(content), operator),
            lambda _: self.finish(),
            self._not_saved,
        )

    async def _not_saved(self, error: ZkuiError) -> None:
        self.failed(error)
        if not isinstance(error, Overtaken):
            return
        if (node := error.theirs) is None:
            question = Question(f"{error} Create it again, with your text?", "The node is gone")
            await self.browser.ask(question, lambda _: self._create_again())
            return
        theirs = Editable(node.data, self.browser.panels.charset)
        contents = (self._value.content, theirs.content, self.field.content)
        texts = [text for content in contents if (text := as_text(content or b"")) is not None]

        async def resolve(resolution: Resolution) -> None:
            if resolution is Resolution.OVERWRITE:
                await self._save(node)
            elif resolution is Resolution.DISCARD:
                self.finish()
            else:
                self._node, self._value = node, theirs
                merged = merge(*texts).encode()
                remark = "Your changes are now on top of theirs. Check them, then ctrl+s."
                if has_marks(merged):
                    remark = "You both changed the same lines. Settle what is between the marks."
                self.put(merged, remark)

        mergeable = len(texts) == len(contents)
        await self.browser.ask(Conflict(node, *contents[1:], mergeable=mergeable), resolve)

    async def _create_again(self) -> None:
        try:
            data = self._value.encode(self.field.content)
        except ZkuiError as error:
            self.failed(error)
            return
        former = Node(self._node.path, data, self._acl, stat=self._node.stat)
        await self.browser.ask(NewNodeForm.again(self.browser, former), lambda _: self.finish())


async def edit_value(browser: BrowserBase) -> None:
    client, path, charset = browser.client, browser.selected, browser.panels.charset

    def read() -> tuple[Node, Editable]:
        data, stat = client.get(path)
        # The ACL is for creating the node again, should it be deleted meanwhile.
        return Node(path, data, client.get_acl(path)[0], stat=stat), Editable(data, charset)

    await browser.read_and_open(read, lambda found: ValueEditor(browser, *found))
