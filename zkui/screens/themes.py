"""The browser's two themes."""

from typing import Any

from textual.app import App
from textual.theme import Theme

DARK = Theme(
    "zkui-dark",
    primary="#5fa8e8",
    accent="#c39af0",
    success="#7fc98b",
    warning="#e8b964",
    error="#ee7078",
    foreground="#d6dce6",
    background="#12161d",
    surface="#1b212b",
    panel="#232b38",
    variables={"footer-key-foreground": "#5fa8e8"},
)
LIGHT = Theme(
    "zkui-light",
    primary="#1f6fbf",
    accent="#8440c9",
    success="#23823d",
    warning="#b36b00",
    error="#cc2936",
    foreground="#1f2630",
    background="#fbfbf8",
    surface="#eef0f2",
    panel="#e2e6eb",
    dark=False,
    variables={"footer-key-foreground": "#1f6fbf"},
)


def switch(app: App[Any]) -> None:
    app.theme = LIGHT.name if app.current_theme.dark else DARK.name
