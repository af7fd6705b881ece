"""Covers a screen that the terminal has no room for."""

from typing import Any

from textual.app import App
from textual.geometry import Size
from textual.screen import Screen
from textual.widgets import Static

from zkui.widgets.textual_internals import SHOWN_WHILE_ZOOMED, TOP_LAYER

SMALLEST = Size(40, 10)


class TooSmall(Static):
    # It has a layer of its own, so nothing below it is laid out again.
    DEFAULT_CSS = f"""
    TooSmall {{
        layer: {TOP_LAYER}; dock: top; width: 100vw; height: 100vh;
        content-align: center middle; text-align: center;
        background: $background; color: $text-warning;
    }}
    """


def has_room(app: App[Any]) -> bool:
    return app.size.width >= SMALLEST.width and app.size.height >= SMALLEST.height


def show_too_small(screen: Screen[Any], message: str = "") -> None:
    """Cover the screen with a message. With none, uncover it if the terminal has room."""
    if not has_room(screen.app):
        message = "Too small: zkui needs {}x{}. ctrl+q quits.".format(*SMALLEST)
    if message and not screen.query(TooSmall):
        screen.mount(TooSmall(classes=SHOWN_WHILE_ZOOMED))
    for widget in screen.query(TooSmall):
        if widget.content != message:
            widget.update(message)
        widget.display = bool(message)
