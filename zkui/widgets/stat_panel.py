"""Every field of a node's stat, under the names that ZooKeeper gives them."""

from zkui.widgets.lines import FixedLines, width_of
from zkui.znodes import units
from zkui.znodes.printable import printable
from zkui.znodes.stat import NO_ZXID, Stat, hex_id, split_zxid
from zkui.znodes.text_spans import Line, Span


class StatPanel(FixedLines):
    def show(self, stat: Stat | None, owner_address: str | None = None) -> None:
        # On the border just under the owner's id, since at 80 columns there is no room beside it.
        self.set_titles("Stat", f"owner at {printable(owner_address)}" if owner_address else "")
        self.show_lines(_lines(stat) if stat else ())


def _field(name: str, value: str, note: str = "") -> list[Span]:
    return [(f"{name} ", "muted"), (value, "plain"), (f"  {note}" if note else "", "key")]


def _time(name: str, milliseconds: int) -> Line:
    if not milliseconds:
        return _field(name, "0", "built in")
    return _field(name, units.moment(milliseconds), units.age(milliseconds))


def _zxid(name: str, zxid: int) -> Line:
    return _field(name, hex_id(zxid), "{}:{}".format(*split_zxid(zxid % 2**64)))


def _lines(stat: Stat) -> list[Line]:
    if stat.czxid == NO_ZXID:
        return [
            _field("dataLength", f"{stat.data_length:,}"),
            _field("numChildren", f"{stat.num_children:,}"),
            [("A file holds no times or versions.", "muted")],
        ]
    pairs = [
        (_zxid("czxid", stat.czxid), _field("version ", f"{stat.version:,}")),
        (_zxid("mzxid", stat.mzxid), _field("cversion", f"{stat.cversion:,}")),
        (_zxid("pzxid", stat.pzxid), _field("aversion", f"{stat.aversion:,}")),
        (
            _field("dataLength", f"{stat.data_length:,}"),
            _field("numChildren", f"{stat.num_children:,}"),
        ),
    ]
    column = max(max(width_of(left) for left, _ in pairs) + 2, 22)
    owner = (hex_id(stat.ephemeral_owner), "accent") if stat.is_ephemeral else ("none", "plain")
    return [
        _time("ctime", stat.ctime),
        _time("mtime", stat.mtime),
        *([*left, (" " * (column - width_of(left)), "plain"), *right] for left, right in pairs),
        [("ephemeralOwner ", "muted"), owner],
    ]
