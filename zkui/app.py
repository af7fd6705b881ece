"""The Textual application: its first screen, its change of profile and its error boundary."""

import gc
import sys
import threading
from collections.abc import Iterable, Sequence
from typing import Any

from textual import events
from textual._styles_cache import StylesCache
from textual.app import App, SystemCommand
from textual.screen import Screen

from zkui.connections.client import Client
from zkui.connections.profile import Profile
from zkui.connections.profiles.secrets import look_up
from zkui.screens.browser import Browser
from zkui.screens.palette import key_commands
from zkui.screens.themes import DARK, LIGHT
from zkui.terminal.controlling import restored_on_termination
from zkui.terminal.prompts import ask
from zkui.widgets.too_small import cover, has_room
from zkui.znodes import paths

# What Textual sends as it quits. It cannot be asked to from a signal handler.
_LEAVE_FULL_SCREEN = (
    "\x1b[?2026l\x1b[0m"  # The end of a frame that was being drawn.
    "\x1b[?1000l\x1b[?1003l\x1b[?1006l\x1b[?1015l\x1b[?1016l"  # No reports of the mouse,
    "\x1b[?1004l\x1b[?2004l\x1b[?2048l\x1b[<u"  # or of focus, pastes, sizes and modifier keys.
    "\x1b[?7h\x1b[?1049l\x1b[?25h"  # Line wrap, the main screen and the cursor.
)


class ZkuiApp(App[None]):
    TITLE = "zkui"

    def __init__(
        self, client: Client | None, path: str = paths.ROOT, pins: Sequence[str] = ()
    ) -> None:
        super().__init__()
        self.client, self._path, self._pins = client, path, pins
        self.crash: Exception | None = None
        # Over SSH an animation only costs frames.
        self.animation_level = "none"
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = DARK.name

    def on_mount(self) -> None:
        self.screen_change_signal.subscribe(self, self._screen_changed)
        if self.client:
            self.push_screen(Browser(self.client, self._path, self._pins))
        else:
            self.action_pick_profile()

    def _screen_changed(self, _: Screen[Any]) -> None:
        self.on_resize()
        # Its keys hold all that the last 1,024 widgets drew, which comes to tens of megabytes.
        StylesCache.get_inner_outer.cache_clear()

    def on_resize(self) -> None:
        # Later, since the app has yet to take the new size.
        self.call_later(lambda: cover(self.screen) if self.screen_stack else None)

    async def on_event(self, event: events.Event) -> None:
        """Nothing is typed into a screen that cannot be seen."""
        leaves = isinstance(event, events.Key) and event.key in ("escape", "ctrl+q")
        if leaves or not isinstance(event, events.Key | events.Paste) or has_room(self):
            await super().on_event(event)

    def action_pick_profile(self) -> None:
        from zkui.screens.profiles.picker import ProfilePicker

        self.push_screen(ProfilePicker(optional=self.client is not None), self._change_to)

    def switch_to(self, profile: Profile) -> None:
        """The present connection stays unless the new one succeeds."""
        browser = next(screen for screen in self.screen_stack if isinstance(screen, Browser))
        self.call_later(
            browser.operate,
            lambda operator: Client(profile, look_up(profile, operator.ask_password)).connect(),
            self._change_to,
        )

    def _change_to(self, client: Client | None) -> None:
        if client:
            self.call_later(self._replace_browser, client)

    async def _replace_browser(self, client: Client) -> None:
        while len(self.screen_stack) > 1:
            await self.pop_screen()
        if self.client:
            threading.Thread(target=self.client.close, daemon=True).start()
        self.client = client
        await self.push_screen(Browser(client))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, Browser):
            yield from key_commands(self, screen)
        yield SystemCommand("Choose a theme", "", self.action_change_theme)

    async def action_quit(self) -> None:
        if not any(getattr(screen, "unsaved", False) for screen in self.screen_stack):
            self.exit()
            return
        from zkui.screens.dialogs.question import Question

        question = Question("Your changes are not saved. Quit and lose them?")
        await self.push_screen(question, lambda agreed: self.exit() if agreed else None)

    def action_switch_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    def _handle_exception(self, error: Exception) -> None:
        """Textual's own report prints local variables, and with them passwords and node data."""
        self.crash = self.crash or getattr(error, "error", error)
        super()._handle_exception(error)
        self._exit_renderables.clear()


def browse(
    source: Profile | Client | None, path: str = paths.ROOT, pins: Sequence[str] = ()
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
    app = ZkuiApp(source, path, pins)
    try:
        with restored_on_termination(_LEAVE_FULL_SCREEN):
            app.run()
    finally:
        if app.client:
            app.client.close()
    if app.crash:
        raise app.crash
