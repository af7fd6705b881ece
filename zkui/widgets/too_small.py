"""Covers a screen that the terminal has no room for."""

from typing import Any

from textual.app import App
from textual.geometry import Size
from textual.screen import Screen
from textual.widgets import Static

SMALLEST = Size(40, 10)


class TooSmall(Static):
    # Every screen has this layer above its own, so nothing below is laid out anew.
    DEFAULT_CSS = """
    TooSmall {
        layer: _loading; dock: top; width: 100vw; height: 100vh;
        content-align: center middle; text-align: center;
        background: $background; color: $text-warning;
    }
    """


def has_room(app: App[Any]) -> bool:
    return app.size.width >= SMALLEST.width and app.size.height >= SMALLEST.height


def cover(screen: Screen[Any], message: str = "") -> None:
    """With no message, the cover comes off, unless no screen at all has room."""
    if not has_room(screen.app):
        message = "Too small: zkui needs {}x{}. ctrl+q quits.".format(*SMALLEST)
    if message and not screen.query(TooSmall):
        # With this class it also shows over a zoomed panel.
        screen.mount(TooSmall(classes="-textual-system"))
    for widget in screen.query(TooSmall):
        if widget.content != message:
            widget.update(message)
        widget.display = bool(message)
