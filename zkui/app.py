"""The Textual application: its first screen, its change of profile and its error boundary."""

import gc
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import events, on
from textual.actions import ActionParseResult
from textual.app import SystemCommand
from textual.dom import DOMNode
from textual.screen import Screen
from textual.theme import ThemeProvider

from zkui import background
from zkui.connections.client import Client
from zkui.connections.profile import Profile
from zkui.connections.profiles.secrets import look_up
from zkui.screens.actions import Handler
from zkui.screens.browser import Browser
from zkui.screens.themes import DARK, LIGHT
from zkui.sources.source import Source
from zkui.terminal.dev_tty import restored_on_termination
from zkui.terminal.prompts import ask
from zkui.termination import notify_at_end, on_termination
from zkui.widgets.textual_internals import (
    LEAVE_FULL_SCREEN,
    QuietCrashApp,
    clear_style_cache,
    raise_frame_rate,
)
from zkui.widgets.too_small import has_room, show_too_small
from zkui.znodes import paths

if TYPE_CHECKING:
    from zkui.screens.editing.edit_dialog import EditDialog


class ZkuiApp(QuietCrashApp):
    TITLE = "zkui"

    def __init__(
        self,
        source: Source | None,
        path: str = paths.ROOT,
        pins: Sequence[str] = (),
        data_directory: Path | None = None,
        opening: Handler | None = None,
    ) -> None:
        """`data_directory` is that of the source's own server. `opening` is run at the start."""
        super().__init__()
        self._data_directory, self._opening = data_directory, opening
        self.source, self._path, self._pins = source, path, pins
        # Over SSH an animation only costs frames.
        self.animation_level = "none"
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = DARK.name

    def on_mount(self) -> None:
        self.screen_change_signal.subscribe(self, self._screen_changed)
        if self.source:
            browser = Browser(self.source, self._path, self._pins)
            browser.data_directory = self._data_directory
            self.push_screen(browser)
            if self._opening:
                browser.call_later(self._opening, browser)
        else:
            self._pick_profile()

    def _screen_changed(self, _: Screen[Any]) -> None:
        self.on_resize()
        clear_style_cache()

    def on_resize(self) -> None:
        # Later, since the app has yet to take the new size.
        self.call_later(lambda: show_too_small(self.screen) if self.screen_stack else None)

    async def on_event(self, event: events.Event) -> None:
        """Drop keys and pastes while the terminal is too small to show their effect."""
        if not isinstance(event, events.Key | events.Paste) or has_room(self):
            await super().on_event(event)
        elif isinstance(event, events.Key):
            closes_a_dialog = event.key == "escape" and self.screen.is_modal
            if closes_a_dialog or event.key == "ctrl+q":
                await super().on_event(event)

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Drop a button's action if its dialog is no longer on top.

        Textual would run it on the screen that is: a late "No" would close the editor below.
        """
        is_for_screen = isinstance(action, str) and action.startswith("screen.")
        if is_for_screen and default_namespace and self.screen not in default_namespace.ancestors:
            return False
        return await super().run_action(action, default_namespace, namespaces)

    def _pick_profile(self) -> None:
        from zkui.screens.profiles.picker import ProfilePicker

        self.push_screen(ProfilePicker(optional=self.source is not None), self._change_to)

    @property
    def _browser(self) -> Browser:
        """The topmost one."""
        return next(screen for screen in self.screen_stack[::-1] if isinstance(screen, Browser))

    @on(Browser.OpenPast)
    async def _open_past(self, message: Browser.OpenPast) -> None:
        browser = Browser(message.source, message.path)
        browser.came_from = self._browser
        browser.live.expand(*self._browser.live.expanded)
        self.clear_notifications()
        await self.push_screen(browser)

    @on(Browser.SwitchProfile)
    def _switch_profile(self, message: Browser.SwitchProfile) -> None:
        """Connect with another profile. The present source stays unless that succeeds."""
        if (profile := message.profile) is None:
            self._pick_profile()
            return
        self.call_later(
            self._browser.operate,
            lambda operator: Client(profile, look_up(profile, operator.ask_password)).connect(),
            self._change_to,
        )

    def _change_to(self, client: Client | None) -> None:
        if client:
            self.call_later(self._replace_browser, client)

    async def _replace_browser(self, client: Client) -> None:
        while len(self.screen_stack) > 1:
            await self.pop_screen()
        if self.source:
            background.start("close source", self.source.close)
        self.source = client
        await self.push_screen(Browser(client))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, Browser):
            yield from screen.palette_commands()
        yield SystemCommand("Choose a theme", "", self.action_change_theme)

    def action_command_palette(self) -> None:
        from zkui.screens.palette import Palette

        if not isinstance(self.screen, Palette):
            self.push_screen(Palette())

    def search_themes(self) -> None:
        from zkui.screens.palette import Palette

        self.push_screen(Palette([ThemeProvider], placeholder="Search for themes…"))

    @property
    def _unsaved_dialogs(self) -> "list[EditDialog[Any]]":
        # Not isinstance, since the editors are imported on first use.
        screens: Sequence[Any] = self.last_screens or self.screen_stack
        return [screen for screen in screens if getattr(screen, "unsaved", False)]

    def keep_unsaved(self, tell: Callable[[str], object]) -> None:
        """Write each dialog's unsaved text to a file, and tell where it is."""
        from zkui.terminal.editor import keep_unsaved

        texts = dict.fromkeys(dialog.text_to_keep for dialog in self._unsaved_dialogs)
        for notice in [keep_unsaved(text) for text in texts if text]:
            tell(notice)

    async def action_quit(self) -> None:
        if not self._unsaved_dialogs:
            self.exit()
            return
        from zkui.screens.dialogs.confirmation import Question

        question = Question("Your changes are not saved. Quit and lose them?")
        await self.push_screen(question, lambda agreed: self.exit() if agreed else None)


def browse(
    source: Profile | Source | None,
    path: str = paths.ROOT,
    pins: Sequence[str] = (),
    data_directory: Path | None = None,
    opening: Handler | None = None,
) -> None:
    """Connect, then run the browser until the user quits. With no source, ask for a profile."""
    if isinstance(source, Profile):
        source = Client(source, look_up(source, ask)).connect()
    # A busy worker holds the interpreter this long each time that the screen wants it.
    sys.setswitchinterval(0.0005)
    # What was imported lives for ever, and scanning it again would stall a key.
    gc.freeze()
    # Collections were rare while it started. From here on, many short ones suit keys better.
    gc.set_threshold(700)
    raise_frame_rate()
    app = ZkuiApp(source, path, pins, data_directory, opening)
    try:
        with (
            restored_on_termination(LEAVE_FULL_SCREEN),
            on_termination(lambda: notify_at_end, app.keep_unsaved),
        ):
            app.run()
    finally:
        # Only quitting, which asks first, ends with 0.
        if app.return_code != 0:
            app.keep_unsaved(lambda notice: print(notice, file=sys.stderr))
        if app.source:
            app.source.close()
    if app.crash:
        raise app.crash
