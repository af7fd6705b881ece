"""A node's ACL: permissions, scheme and id."""

from zkui.widgets.lines import FixedLines
from zkui.widgets.wrapping import Wrapped
from zkui.znodes.acl import LETTERS, Acl, is_masked
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Line

_INDENT = " " * (len(LETTERS) + 1)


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
