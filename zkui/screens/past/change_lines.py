"""A change in a data directory, in the short form that the timeline and a node's history show."""

from collections.abc import Sequence

from zkui.reports.node_changes import KIND_STYLES, session_name
from zkui.sources.datadir.changes.node_change import ChangeKind, NodeChange
from zkui.sources.datadir.logs.log import TransactionLog
from zkui.sources.datadir.logs.transactions import Op
from zkui.znodes import changes as value_changes
from zkui.znodes.percent_encoding import readable_path
from zkui.znodes.printable import printable
from zkui.znodes.text_spans import Line, Span

_OF_SESSIONS = {Op.CREATE_SESSION: "A session began.", Op.CLOSE_SESSION: "A session ended."}


def kind_of(change: NodeChange, width: int = 0) -> Span:
    return f"{change.kind:{width}} ", KIND_STYLES.get(change.kind, "number")


def summary(change: NodeChange) -> str:
    """What it did to the value or the ACL, in one line."""
    old, new = change.old, change.new
    if new and change.kind is ChangeKind.SET_ACL:
        return printable(", ".join(entry.shown for entry in new.acl or ()))
    if new and old and old.is_data_known:
        return value_changes.describe(old.data, new.data)
    if new:
        return value_changes.preview(new.data)
    return f"held {value_changes.preview(old.data)}" if old and old.is_data_known else ""


def what_happened(log: TransactionLog, zxid: int, changes: Sequence[NodeChange]) -> list[Line]:
    """The lines under the timeline, for the transaction at a zxid and its first changes."""
    index = log.count_until(zxid) - 1
    if index < 0 or log.zxids[index] != zxid:
        return [[("No transaction in the log has this zxid. The tree is a snapshot's.", "muted")]]
    who: Span = (f"{session_name(int(log.sessions[index]))} ", "accent")
    if not changes:
        said = _OF_SESSIONS.get(log.transaction(index).op, "A write failed, or changed nothing.")
        return [[who, (said, "muted")]]
    return [
        [
            who,
            kind_of(change),
            (printable(readable_path(change.path)), "strong"),
            (f"  {summary(change)}", "plain"),
        ]
        for change in changes
    ]
