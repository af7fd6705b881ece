"""The changes from a transaction log, as lines with a decoded diff and as JSON."""

import functools
from collections.abc import Iterator

from zkui.sources.datadir.changes.audit_log import SessionClient
from zkui.sources.datadir.changes.node_change import ChangeKind, MissingPart, NodeChange, NodeState
from zkui.writes import preview
from zkui.writes.plan_json import json_values
from zkui.writes.preview import LineStyle
from zkui.znodes import acl as acls
from zkui.znodes import units
from zkui.znodes.masking import Masking, Secrecy
from zkui.znodes.printable import printable
from zkui.znodes.stat import hex_id
from zkui.znodes.text_spans import Line

DIFF_STYLES = {LineStyle.NEW: "good", LineStyle.OLD: "bad"}
KIND_STYLES = {
    ChangeKind.CREATE: "good",
    ChangeKind.DELETE: "bad",
    ChangeKind.EXPIRE: "bad",
    ChangeKind.SESSION_END: "bad",
}
_CAUSES = {
    ChangeKind.EXPIRE: "removed by the server: an empty container, or its TTL ran out",
    ChangeKind.SESSION_END: "went with its session",
}


@functools.lru_cache(maxsize=16)
def _second(seconds: int) -> str:
    return units.moment(seconds * 1000)


def exact_time(milliseconds: int) -> str:
    return f"{_second(milliseconds // 1000)}.{milliseconds % 1000:03}"


def session_name(session: int) -> str:
    return hex_id(session) if session else "server"


def client_name(client: SessionClient | None) -> str:
    """As in `alice from 10.0.0.7`."""
    if client is None:
        return ""
    return printable(f"{', '.join(client.users)} from {', '.join(client.addresses)}".strip())


def client_json(client: SessionClient | None) -> dict[str, object]:
    return {"addresses": client.addresses, "users": client.users} if client else {}


def heading(change: NodeChange, client: SessionClient | None = None) -> Line:
    remarks = [
        f"TTL {change.ttl / 1000:,.10g} s" if change.ttl else change.node_type,
        _CAUSES.get(change.kind),
        "in a multi" if change.is_in_multi else "",
    ]
    remark, who = ", ".join(filter(None, remarks)), client_name(client)
    return [
        (f"{exact_time(change.time)}  {hex_id(change.zxid)}  ", "muted"),
        (f"{session_name(change.session)}  ", "accent"),
        (f"{change.kind}  ", KIND_STYLES.get(change.kind, "number")),
        (printable(change.path), "strong"),
        (f"  ({remark})" if remark else "", "muted"),
        (f"  [{who}]" if who else "", "accent"),
    ]


def details(change: NodeChange, masking: Masking) -> Iterator[Line]:
    """The lines below the heading: the diff of the data or the ACL, or all that came or went."""
    lines = diff_lines(change, masking.of(change.path))
    return ([(text, DIFF_STYLES.get(style, "muted"))] for style, text in lines)


def diff_lines(change: NodeChange, secrecy: Secrecy) -> Iterator[preview.Line]:
    old, new = change.old, change.new
    if not old or not new:
        style = LineStyle.NEW if new else LineStyle.OLD
        yield from _whole_node(style, new or old or NodeState(), secrecy)
    elif change.kind is ChangeKind.SET_ACL:
        if old.acl is None:
            yield _remark("the old ACL is unknown")
        if old.acl == new.acl:
            yield _remark("the same ACL")
        else:
            yield from preview.acl_diff(old.acl, new.acl)
    elif not old.is_data_known:
        yield _remark("the old value is unknown")
        yield from preview.whole_value(LineStyle.NEW, new.data, secrecy)
    elif old.data == new.data:
        yield _remark("the same value")
    else:
        yield from preview.value_diff(old.data, new.data, secrecy)


def _whole_node(style: LineStyle, node: NodeState, secrecy: Secrecy) -> Iterator[preview.Line]:
    if not node.is_data_known:
        yield _remark("what it held is unknown")
    else:
        yield from preview.whole_value(style, node.data, secrecy)
        if node.acl is None:
            yield _remark("its ACL is unknown")
    if node.acl != acls.OPEN:
        yield from preview.whole_acl(style, node.acl)


def _remark(text: str) -> preview.Line:
    return preview.Line(LineStyle.QUIET, f"      ({text})")


def change_json(
    change: NodeChange, client: SessionClient | None, masking: Masking
) -> dict[str, object]:
    entry: dict[str, object] = {
        "event": "change",
        "time": change.time,
        "zxid": hex_id(change.zxid),
        "session": hex_id(change.session),
        **client_json(client),
        "op": change.kind,
        "path": change.path,
        "multi": change.is_in_multi,
    }
    if change.kind is ChangeKind.CREATE:
        entry["type"] = change.node_type or "persistent"
    if change.ttl:
        entry["ttl_ms"] = change.ttl
    was, now = (state.data if state else None for state in (change.old, change.new))
    old, new = json_values(was, now, masking.of(change.path))
    return entry | {"old": _state_json(change.old, old), "new": _state_json(change.new, new)}


def _state_json(state: NodeState | None, data: object) -> dict[str, object] | None:
    if state is None:
        return None
    entry: dict[str, object] = {}
    if state.is_data_known:
        entry = {"data": data, "version": state.version}
    if state.acl is not None:
        entry["acl"] = [each.shown for each in state.acl]
    return entry


def missing_text(part: MissingPart) -> str:
    bounds = (("after", part.after), ("before", part.before))
    where = " and ".join(f"{word} {hex_id(zxid)}" for word, zxid in bounds if zxid is not None)
    if part.damage:
        lost = f"Transactions {where} may be missing." if where else ""
        return printable(f"{part.damage} {lost}".rstrip())
    return f"Gap: the transactions {where} are not in these logs."


def missing_json(part: MissingPart) -> dict[str, object]:
    return {
        "event": "damage" if part.damage else "gap",
        "after": None if part.after is None else hex_id(part.after),
        "before": None if part.before is None else hex_id(part.before),
        "message": missing_text(part),
    }
