"""Every field of a node's stat, under the names that ZooKeeper gives them."""

from zkui.live.node_notes import NodeNotes
from zkui.widgets.lines import FixedLines, width_of
from zkui.znodes import units
from zkui.znodes.node import NodeKind
from zkui.znodes.printable import printable
from zkui.znodes.stat import NO_ZXID, Stat, hex_id, split_zxid
from zkui.znodes.text_spans import Line, Span


class StatPanel(FixedLines):
    def show(self, stat: Stat | None, notes: NodeNotes, owner_address: str | None) -> None:
        # On the border just under the owner's id, since at 80 columns there is no room beside it.
        owner = f"owner at {printable(owner_address)}" if owner_address else _lifetime(notes)
        self.set_titles("Stat", owner)
        self.show_lines(_lines(stat, notes) if stat else ())


def _lifetime(notes: NodeNotes) -> str:
    ends = (("from", notes.owner_began), ("to", notes.owner_ended))
    words = [f"{word} {units.brief_moment(time)}" for word, time in ends if time is not None]
    return " ".join(["session", *words]) if words else ""


def _field(name: str, value: str, note: str = "") -> list[Span]:
    return [(f"{name} ", "muted"), (value, "plain"), (f"  {note}" if note else "", "key")]


def _time(name: str, milliseconds: int) -> Line:
    if not milliseconds:
        return _field(name, "0", "built in")
    return _field(name, units.moment(milliseconds), units.age(milliseconds))


def _zxid(name: str, zxid: int) -> Line:
    return _field(name, hex_id(zxid), "{}:{}".format(*split_zxid(zxid % 2**64)))


def _owner(stat: Stat, notes: NodeNotes) -> list[Span]:
    if notes.kind is NodeKind.CONTAINER:
        return [("none  ", "plain"), ("container", "accent")]
    if notes.kind is NodeKind.TTL:
        return [("none  ", "plain"), (f"TTL {notes.ttl:,} ms", "accent")]
    return [(hex_id(stat.ephemeral_owner), "accent") if stat.is_ephemeral else ("none", "plain")]


def _lines(stat: Stat, notes: NodeNotes) -> list[Line]:
    size = _field("dataLength", f"{stat.data_length:,}")
    children = _field("numChildren", f"{stat.num_children:,}")
    if stat.czxid == NO_ZXID:
        return [size, children, [("A file holds no times or versions.", "muted")]]
    pairs = [
        (_zxid("czxid", stat.czxid), _field("version ", f"{stat.version:,}")),
        (_zxid("mzxid", stat.mzxid), _field("cversion", f"{stat.cversion:,}")),
        (_zxid("pzxid", stat.pzxid), _field("aversion", f"{stat.aversion:,}")),
        (size, children),
    ]
    column = max(max(width_of(left) for left, _ in pairs) + 2, 22)
    return [
        _time("ctime", stat.ctime),
        _time("mtime", stat.mtime),
        *([*left, (" " * (column - width_of(left)), "plain"), *right] for left, right in pairs),
        [("ephemeralOwner ", "muted"), *_owner(stat, notes)],
    ]
