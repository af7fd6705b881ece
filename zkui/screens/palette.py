"""The command palette, made safe for keys that arrive faster than it is drawn."""

from textual import on
from textual.await_complete import AwaitComplete
from textual.command import CommandList, CommandPalette
from textual.message import Message
from textual.widgets import Input, OptionList

from zkui.widgets.textual_internals import stop_searching


class Palette(CommandPalette):
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # Textual's list crashes if it is paged before it has been laid out.
        if action == "command_list":
            return any(found.scrollable_content_region for found in self.query(CommandList))
        return True

    @on(Input.Changed)
    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _drop_once_closed(self, message: Message) -> None:
        """Keep late keys from Textual's handlers, which look for widgets that are gone."""
        if self not in self.app.screen_stack or not self.app.is_running:
            message.prevent_default().stop()

    def dismiss(self, result: None = None) -> AwaitComplete:
        """Close the palette only. After two quick escapes Textual would close the editor below."""
        stop_searching(self)
        return super().dismiss(result) if self.is_active else AwaitComplete()
