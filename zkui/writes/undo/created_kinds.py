"""Finds which deleted nodes were containers or TTL nodes, which no server tells a client.

The journal knows it of the nodes that zkui itself created.
"""

from collections.abc import Mapping

from zkui.writes.plan import Action, Change
from zkui.writes.undo.effects import Effect
from zkui.writes.undo.history import History


def expiring_creates(history: History, effects: Mapping[str, Effect]) -> dict[str, Change]:
    """By path, the recorded create of each deleted node that was a container or a TTL node."""
    deleted = sorted(
        (effect.change.czxid, path)
        for path, effect in effects.items()
        if effect.existed and not effect.exists and effect.change.czxid
    )
    found: dict[str, Change] = {}
    creates: dict[str, Change] = {}
    zxid = 0
    for czxid, path in deleted:
        if czxid > zxid:
            if (following := history.first_write_from(czxid)) is None:
                break
            zxid, changes = following
            creates = {c.path: c for c in changes if c.action is Action.CREATE}
        create = creates.get(path)
        # Lines of a script that were sent together all have the zxid of the last.
        if create and create.mode.expires and (czxid == zxid or 0 < create.sent_after < czxid):
            found[path] = create
    return found
