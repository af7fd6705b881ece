"""Someone else's version of a value beside the user's, and what to do about it."""

from enum import StrEnum

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Button, Label, Static

from zkui.screens.background import run_in_background
from zkui.screens.dialogs.confirmation import Confirmation
from zkui.widgets.lines import shorten
from zkui.widgets.side_by_side import SideBySide, pair_up
from zkui.znodes import units
from zkui.znodes.node import Node
from zkui.znodes.printable import printable


class Resolution(StrEnum):
    MERGE = "merge"
    OVERWRITE = "overwrite"
    DISCARD = "discard"


class Conflict(Confirmation[Resolution]):
    AUTO_FOCUS = "SideBySide"
    # The dialog appears unasked, so the keys that lose work are capitals.
    BINDINGS = [
        Binding("e", "choose('merge')"),
        Binding("O", "choose('overwrite')"),
        Binding("D", "choose('discard')"),
    ]
    HORIZONTAL_BREAKPOINTS = [(0, "-thin"), (72, "-wide")]
    DEFAULT_CSS = """
    Conflict > .frame { width: 100%; max-width: 160; height: 100%; border: round $warning; }
    Conflict Horizontal { height: 1; margin-top: 1; }
    Conflict Label { width: 1fr; text-style: bold; color: $text-warning; }
    Conflict #yours { color: $text-success; padding-left: 1; }
    Conflict SideBySide { height: 1fr; }
    Conflict Button { margin-right: 2; }
    Conflict.-thin #choices { layout: vertical; height: auto; }
    """

    def __init__(
        self, node: Node, theirs: bytes | None, yours: bytes | None, *, mergeable: bool
    ) -> None:
        super().__init__()
        self._node, self._versions, self._mergeable = node, (theirs, yours), mergeable

    def compose(self) -> ComposeResult:
        stat = self._node.stat
        when = f" · version {stat.version} · {units.age(stat.mtime)}" if stat else ""
        title = f"Conflict on {shorten(printable(self._node.path), 58, 40)}"
        with self.frame(title, "↑↓ scroll · esc back to your text"):
            yield Static("Someone else wrote while you were editing. Nothing was overwritten.")
            yield Horizontal(Label(f"Theirs{when}"), Label("Yours", id="yours"))
            yield SideBySide()
            with Horizontal(id="choices"):
                if self._mergeable:
                    yield _button("e Edit on top of theirs", Resolution.MERGE)
                yield _button("O Overwrite theirs", Resolution.OVERWRITE)
                yield _button("D Discard yours", Resolution.DISCARD)

    def on_mount(self) -> None:
        run_in_background(self, lambda: pair_up(*self._versions), self.query_one(SideBySide).show)

    def action_choose(self, resolution: str) -> None:
        if self._mergeable or resolution != Resolution.MERGE:
            self.accept(Resolution(resolution))

    def fits(self) -> bool:
        room = self.query_one(".frame").content_region
        return super().fits() and all(room.contains_region(b.region) for b in self.query(Button))


def _button(label: str, resolution: Resolution) -> Button:
    action = f"screen.choose('{resolution}')"
    safe = resolution is Resolution.MERGE
    return Button(label, "primary" if safe else "default", compact=True, action=action)
