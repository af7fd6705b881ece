"""Every use of Textual's private parts. They are why its minor version is pinned."""

import os
from collections.abc import Sequence
from typing import Any

import textual.screen
from textual._styles_cache import StylesCache
from textual.app import App
from textual.binding import Binding
from textual.command import CommandPalette
from textual.dom import DOMNode
from textual.geometry import Size
from textual.scroll_view import ScrollView

TOP_LAYER = "_loading"
"""A layer that every screen has above its own."""
SHOWN_WHILE_ZOOMED = "-textual-system"
"""The class of widgets that stay visible while another is maximized."""

# What Textual sends as it quits. A signal handler cannot ask Textual to send it.
LEAVE_FULL_SCREEN = (
    "\x1b[?2026l\x1b[0m"  # The end of a frame that was being drawn.
    "\x1b[?1000l\x1b[?1003l\x1b[?1006l\x1b[?1015l\x1b[?1016l"  # No reports of the mouse,
    "\x1b[?1004l\x1b[?2004l\x1b[?2048l\x1b[<u"  # or of focus, pastes, sizes and modifier keys.
    "\x1b[?7h\x1b[?1049l\x1b[?25h"  # Line wrap, the main screen and the cursor.
)


class QuietCrashApp(App[None]):
    """An app that keeps its first crash in `crash`, and prints nothing about it.

    Textual's own report prints local variables, and with them passwords and node data.
    """

    crash: Exception | None = None
    last_screens: Sequence[textual.screen.Screen[Any]] = ()
    """The screens that were open when the app ended, for whatever reason."""

    async def _shutdown(self) -> None:
        self.last_screens = self.screen_stack
        await super()._shutdown()

    def _handle_exception(self, error: Exception) -> None:
        # A worker's error comes wrapped in a WorkerFailed.
        self.crash = self.crash or getattr(error, "error", error)
        super()._handle_exception(error)
        self._exit_renderables.clear()


def raise_frame_rate() -> None:
    """Paint up to 240 frames a second, unless the user has set TEXTUAL_FPS.

    At Textual's 60, waiting for a frame is half of the time from a key to its paint. Nothing is
    drawn while nothing changes.
    """
    if "TEXTUAL_FPS" not in os.environ:
        textual.screen.UPDATE_PERIOD = 1 / 240  # type: ignore[misc]


def clear_style_cache() -> None:
    """Free what the last 1,024 widgets drew, which a cache's keys hold: tens of megabytes."""
    StylesCache.get_inner_outer.cache_clear()


def bindings_for(node: DOMNode, key: str) -> Sequence[Binding]:
    return node._bindings.key_to_bindings.get(key, ())


def bind_priority_key(node: DOMNode, key: str, action: str) -> None:
    """Bind a key on one instance. BINDINGS can do that only for a whole class."""
    node._bindings.bind(key, action, priority=True)


def stop_searching(palette: CommandPalette) -> None:
    """End a palette's search and its timers, which crash if they outlive its list."""
    palette._cancel_gather_commands()
    palette._stop_busy_countdown()
    palette._stop_no_matches_countdown()


def set_content_height(view: ScrollView, lines: int) -> None:
    """Set how far a view scrolls, without the layout of the whole screen that usually follows."""
    view.set_reactive(ScrollView.virtual_size, Size(0, lines))
    view._scroll_update(view.virtual_size)


def refresh_scrollbars(view: ScrollView) -> None:
    """Show or hide a view's scrollbars to suit its size, which Textual omits after a resize."""
    view._refresh_scrollbars()
