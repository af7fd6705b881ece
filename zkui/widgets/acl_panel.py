"""A node's ACL: the browser's panel, and the editor's list with a column for each permission."""

from zkui.widgets.cursor_lines import CursorLines
from zkui.widgets.lines import FixedLines, shorten
from zkui.widgets.wrapping import Wrapped
from zkui.znodes.acl import LETTERS, Acl, is_masked
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Line

_INDENT = " " * (len(LETTERS) + 1)
PERMISSIONS = ("create", "delete", "read", "write", "admin")
"""In the order of `LETTERS`, each starting with its letter."""


class AclPanel(FixedLines):
    _acl: Acl = ()
    _denied = False

    def show(self, acl: Acl | None, *, denied: bool = False) -> None:
        self._acl, self._denied = acl or (), denied
        masked = is_masked(self._acl)
        self.set_titles("ACL", "x: hidden without ADMIN" if masked else "")
        self.on_resize()

    def on_resize(self) -> None:
        lines: list[Line] = [[("needs READ or ADMIN", "bad")]] if self._denied else []
        for entry in self._acl:
            letters = [(c, "good") if c in entry.letters else ("·", "faint") for c in LETTERS]
            identity = printable(f"{entry.scheme}:{entry.id}")
            wrapped = Wrapped([identity], self.text_width - len(_INDENT))
            for row in range(len(wrapped)):
                _, start, stop = wrapped[row]
                head = [(_INDENT, "plain")] if row else [*letters, (" ", "plain")]
                split = min(max(len(entry.scheme) + 1, start), stop)
                lines.append(
                    [*head, (identity[start:split], "key"), (identity[split:stop], "plain")]
                )
        self.show_lines(lines)


class AclList(CursorLines):
    acl: Acl = ()

    def show(self, acl: Acl, cursor: int) -> None:
        self.acl = acl
        self.redraw(len(acl))
        self.move_to(cursor)

    def line(self, index: int) -> Line:
        entry = self.acl[index]
        marks = [
            (("●" if granted else "·").center(len(word)) + " ", "good" if granted else "faint")
            for word, bit in zip(PERMISSIONS, LETTERS.values(), strict=True)
            for granted in [entry.permissions & bit]
        ]
        scheme = f" {printable(entry.scheme)}:"
        room = self.text_width - len(" ".join(PERMISSIONS)) - 1 - len(scheme)
        identity = printable(entry.id) + (" (hidden)" if entry.is_masked else "")
        style = "bad" if entry.is_masked else "plain"
        return [*marks, (scheme, "key"), (shorten(identity, max(room, 2), 6), style)]
