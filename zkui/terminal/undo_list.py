"""The journal's entries, as `undo --list` shows them."""

from zkui.writes.preview import tally
from zkui.writes.undo.journal import Entry
from zkui.znodes import units
from zkui.znodes.printable import printable

EMPTY = "The journal holds no changes to this ensemble."


def as_line(entry: Entry) -> str:
    what = f"{printable(entry.description)}: {tally(entry.counts, done=True)}"
    return f"{entry.id:>4}  {units.moment(int(entry.time * 1000))}  {entry.state:11}  {what}"


def as_json(entry: Entry) -> dict[str, object]:
    return {
        "id": entry.id,
        "time": entry.time,
        "description": entry.description,
        "counts": {action.name.lower(): count for action, count in entry.counts.items()},
        "state": entry.state,
    }
