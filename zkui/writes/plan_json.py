"""A plan or a diff as JSON."""

import base64
import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from zkui.writes.counters import is_repeated
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.preview import counts, kind
from zkui.znodes.codecs import decode_to_compare
from zkui.znodes.masking import CHANGED_MASK, MASK, Secrecy, masked_pair
from zkui.znodes.values import as_text

if TYPE_CHECKING:
    from zkui.writes.differences import Differences


def plan_head(plan: Plan, *, dry_run: bool, applied: bool) -> dict[str, object]:
    """A plan's JSON, without its changes."""
    return {
        "description": plan.description,
        "dry_run": dry_run,
        "applied": applied,
        **_totals(plan),
        "notes": plan.notes,
    }


def diff_head(plan: "Differences") -> dict[str, object]:
    """A diff's JSON, without its changes."""
    return {
        "same": plan.same,
        **_totals(plan),
        "counters": [counter._asdict() for counter in plan.counters],
        "quotas": plan.quotas,
        "notes": plan.notes,
    }


def json_lines(head: Mapping[str, object], plan: Plan) -> Iterator[str]:
    """One JSON object of the head and the plan's changes, with a line for each change."""
    yield json.dumps(head).removesuffix("}") + ', "changes": ['
    for number, change in enumerate(plan.changes, 1):
        yield json.dumps(change_json(change, plan)) + ("," if number < len(plan.changes) else "")
    yield "]}"


def change_json(change: Change, plan: Plan) -> dict[str, object]:
    """The change as JSON. What was not read is absent."""
    entry: dict[str, object] = {"action": _json_name(kind(change)), "path": change.path}
    if is_repeated(change):
        return entry | {"by": change.number}
    if change.action is Action.CHECK:
        return entry | {"version": change.version}
    old, new = json_values(change.old_data, change.data, plan.masking.of(change.path))
    if change.action in (Action.SET_DATA, Action.DELETE) and change.reversible:
        entry["old_data"] = old
    if change.action in (Action.SET_DATA, Action.CREATE):
        entry["data"] = new
    if change.action is Action.CREATE and change.mode.expires:
        entry |= {"ttl": change.number} if change.number else {"container": True}
    for key, acl in ("old_acl", change.old_acl), ("acl", change.acl):
        if acl is not None:
            entry[key] = [each.shown for each in acl]
    return entry


def json_values(old: bytes | None, new: bytes | None, secrecy: Secrecy) -> tuple[object, object]:
    """An old and a new value, each a string, null, `{"base64": ...}` or `{"masked": ...}`.

    A masked one is no string, so that no script takes it for the value and writes it back.
    """
    if secrecy is Secrecy.NONE:
        return _json_data(old, None), _json_data(new, None)
    was, now = decode_to_compare(old), decode_to_compare(new)
    before, after = masked_pair(was, now, secrecy)
    # The bytes of what could not be decoded may hold anything.
    if was.problem:
        before = MASK
    if now.problem:
        after = CHANGED_MASK if was.problem and old != new else MASK
    return _json_data(old, before), _json_data(new, after)


def _json_data(data: bytes | None, masked: str | None) -> object:
    if masked is not None:
        return {"masked": masked}
    if data is None:
        return None
    text = as_text(data)
    return {"base64": base64.b64encode(data).decode()} if text is None else text


def _totals(plan: Plan) -> dict[str, object]:
    by_name = {_json_name(kind): count for kind, count in counts(plan).items()}
    return {"counts": by_name, "unchanged": plan.unchanged}


def _json_name(kind: str) -> str:
    return kind.name.lower() if isinstance(kind, Action) else kind
