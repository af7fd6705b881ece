"""The bottom line, which names the main keys. A click presses one.

Textual's own `Footer` makes new widgets each time that a dialog closes, and never frees the old.
"""

from collections.abc import Sequence

from textual import events

from zkui.widgets.lines import FixedLines


class KeyBar(FixedLines, can_focus=False):
    DEFAULT_CSS = """
    KeyBar {
        height: 1; border: none; padding: 0 0 0 1; background: $panel;
        overflow: hidden; scrollbar-gutter: auto;
    }
    KeyBar > .style-key { text-style: bold; }
    """

    def __init__(self, keys: Sequence[tuple[str, str, str]]) -> None:
        """`keys` has, for each key, its name in Textual, how it is shown, and its label."""
        super().__init__()
        self._all = self._keys = keys

    def on_resize(self) -> None:
        # The last key is the help, which names those that are left out.
        self._keys = keys = list(self._all)
        while len(keys) > 1 and len("  ".join(f"{s} {d}" for _, s, d in keys)) > self.text_width:
            del keys[-2]
        pairs = (((sign, "key"), (f" {does}  ", "plain")) for _, sign, does in self._keys)
        self.show_lines([[span for pair in pairs for span in pair]])

    def on_click(self, event: events.Click) -> None:
        columns = [name for name, sign, does in self._keys for _ in f"{sign} {does}  "]
        if (offset := event.get_content_offset(self)) is not None and offset.x < len(columns):
            self.app.simulate_key(columns[offset.x])
