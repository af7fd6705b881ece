"""What a data directory tells of one session."""

from typing import NamedTuple

import numpy as np

from zkui.sources.datadir.changes import change_table as tables
from zkui.sources.datadir.changes.history import ChangeHistory
from zkui.sources.datadir.logs.transactions import Op

MOST_EPHEMERALS = 1000


class SessionEvent(NamedTuple):
    zxid: int
    time: int


class Ephemeral(NamedTuple):
    path: str
    data: bytes | None
    """What it was created with, or what a snapshot has."""


class SessionStory(NamedTuple):
    session: int
    began: SessionEvent | None
    ended: SessionEvent | None
    """Either is None if it is not in the logs. They do not tell a close from an expiry."""
    timeout_ms: int | None
    writes: int
    ephemerals: list[Ephemeral]
    """The latest `MOST_EPHEMERALS` of those that it ever had."""
    ephemeral_count: int

    @property
    def member(self) -> int:
        """The id of the server that granted it. The client may have moved to another since."""
        return self.session >> 56 & 0xFF


def session_story(history: ChangeHistory, session: int) -> SessionStory | None:
    """None if neither the logs nor the snapshots know the session."""
    log = history.log
    is_its = log.sessions == session
    own = np.flatnonzero(is_its)
    opens, closes = (own[log.ops[own] == op] for op in (Op.CREATE_SESSION, Op.CLOSE_SESSION))
    began, ended = (
        SessionEvent(int(log.zxids[found[0]]), int(log.times[found[0]])) if len(found) else None
        for found in (opens, closes)
    )
    timeout = log.transaction(int(opens[0])).timeout if began else None
    rows = np.flatnonzero(is_its[log.steps.transactions])
    writes = np.count_nonzero(tables.ChangeTable.of_steps(log, rows).kinds != tables.SESSION_END)
    created = rows[log.steps.is_ephemeral[rows]]
    count, created = len(created), created[-MOST_EPHEMERALS:]
    ephemerals = list(map(Ephemeral, log.paths(created), log.values(created)))
    if began is None:
        timeout, earlier = _in_snapshots(history, session)
        if timeout is None and not len(own):
            return None
        count, ephemerals = count + len(earlier), (earlier + ephemerals)[-MOST_EPHEMERALS:]
    return SessionStory(session, began, ended, timeout, int(writes), ephemerals, count)


def _in_snapshots(history: ChangeHistory, session: int) -> tuple[int | None, list[Ephemeral]]:
    """The timeout, and the ephemerals that were created before the logs."""
    directory, log = history.directory, history.log
    for span in directory.moments():
        tree = directory.tree(span.first.zxid)
        if (timeout := tree.sessions().get(session)) is not None:
            nodes = filter(None, map(tree.stored, tree.ephemerals_of(session)))
            return timeout, [
                Ephemeral(node.path, node.data)
                for node in nodes
                if log.count_until(node.czxid) == log.count_until(node.czxid - 1)
            ]
    return None, []
