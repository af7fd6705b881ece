"""A plan's changes, a line each, and the styles of their diffs."""

from zkui.widgets.cursor_lines import CursorLines
from zkui.widgets.lines import shorten
from zkui.writes import preview
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.preview import LineStyle
from zkui.znodes.text_spans import Line

STYLES = {
    LineStyle.CREATED: "good",
    LineStyle.CHANGED: "number",
    LineStyle.DELETED: "bad",
    LineStyle.NEW: "good",
    LineStyle.OLD: "bad",
    LineStyle.QUIET: "muted",
}


class ChangeList(CursorLines):
    _plan = Plan("")
    _backwards = False

    def show(self, plan: Plan) -> None:
        self._plan, changes = plan, plan.changes
        # Deletes are made leaves first, but read best from the top down.
        self._backwards = bool(changes) and changes[0].action is changes[-1].action is Action.DELETE
        self.redraw(len(changes))
        self.move_to(0)

    @property
    def selected(self) -> Change | None:
        return self._at(self.cursor) if self._plan.changes else None

    def _at(self, index: int) -> Change:
        return self._plan.changes[-1 - index if self._backwards else index]

    def line(self, index: int) -> Line:
        style, text = preview.heading(self._at(index), self._plan)
        return [(shorten(text, self.text_width, self.text_width // 2), STYLES[style])]
