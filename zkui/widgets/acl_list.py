"""An ACL's entries to move through, with a column for each permission."""

from zkui.widgets.cursor_lines import CursorLines
from zkui.widgets.lines import shorten
from zkui.znodes.acl import LETTERS, Acl
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Line

PERMISSIONS = ("create", "delete", "read", "write", "admin")
"""In the order of `LETTERS`, each starting with its letter."""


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
