"""How a batch of changes is stored in the journal: a line of JSON, then the values, deflated.

The batch's `sent_after` may follow the values. 0.1.0 wrote none, and passes over one.
The rows of a version 1 journal end before the `czxid`.
"""

import json
import zlib

from zkui.connections.requests import ANY_VERSION, Mode
from zkui.writes.plan import Action, Change
from zkui.writes.undo.entries import Restore
from zkui.znodes.acl import OPEN, Acl, AclEntry


def encode(changes: list[Change], sent_after: int) -> bytes:
    acls: dict[Acl | None, int] = {}
    rows = []
    values: list[bytes] = []
    for change in changes:
        data, old_data = change.data, change.old_data
        values += (data or b"", old_data or b"")
        rows.append(
            (
                change.action.value,
                change.path,
                None if data is None else len(data),
                None if old_data is None else len(old_data),
                acls.setdefault(change.acl, len(acls)),
                acls.setdefault(change.old_acl, len(acls)),
                change.number,
                int(change.mode),
                change.aversion,
                change.reversible,
                change.deleted_czxid if isinstance(change, Restore) else change.czxid,
                change.state_version,
                change.version,
            )
        )
    head = json.dumps([list(acls), rows], separators=(",", ":"), check_circular=False).encode()
    tail = sent_after.to_bytes(8) if sent_after else b""
    return zlib.compress(b"".join([head, b"\n", *values, tail]), 1)


def decode(stored: bytes) -> list[Change]:
    head, _, values = zlib.decompress(stored).partition(b"\n")
    listed, rows = json.loads(head)
    # 0.2.0 recorded an open node's ACL as ClickHouse Keeper gives it: empty.
    acls = [None if acl is None else tuple(AclEntry(*e) for e in acl) or OPEN for acl in listed]
    actions, modes = {action.value: action for action in Action}, list(Mode)
    changes, offset = [], 0
    for row in rows:
        action, path, size, old_size, acl, old_acl, number, mode, aversion, reversible = row[:10]
        czxid, state_version, version = row[10:] or (None, 0, ANY_VERSION)
        middle = offset + (size or 0)
        end = middle + (old_size or 0)
        changes.append(
            Change(
                actions[action],
                path,
                None if size is None else values[offset:middle],
                acls[acl],
                None if old_size is None else values[middle:end],
                acls[old_acl],
                number,
                modes[mode],
                state_version=int(state_version),
                version=int(version),
                aversion=aversion,
                czxid=czxid and int(czxid),
                reversible=reversible,
            )
        )
        offset = end
    sent_after = int.from_bytes(values[offset:])
    for change in changes:
        change.sent_after = sent_after
    return changes
