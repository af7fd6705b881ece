"""What a write will do, as a value that any front end can show and one function can apply."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from zkui.connections.errors import ServerError
from zkui.connections.requests import ANY_VERSION, Mode
from zkui.job import Job
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.acl import Acl
from zkui.znodes.node import Node, Presence


class Action(StrEnum):
    CREATE = "create"
    SET_DATA = "set data"
    SET_ACL = "set ACL"
    DELETE = "delete"
    ADVANCE = "advance counter"
    CHECK = "check"


@dataclass(slots=True)
class Change:
    action: Action
    path: str
    data: bytes | None = None
    acl: Acl | None = None
    old_data: bytes | None = None
    old_acl: Acl | None = None
    number: int = 0
    """For CREATE the TTL in ms; for ADVANCE by how much; for DELETE the node's counter.

    For SET_DATA, if not 0, how many times it is set to raise its version.
    """
    mode: Mode = Mode.PERSISTENT
    """Of the node that is created or deleted."""
    version: int = ANY_VERSION
    aversion: int = ANY_VERSION
    czxid: int | None = None
    """Tells the planned node from one deleted and made again, whose version may be the same."""
    reversible: bool = True
    """False where what it replaces was not read."""
    sent_after: int = 0
    """From the journal: a zxid from just before it was sent, or 0. An older node is not its own."""
    temporary_acl: Acl | None = None
    """For a CREATE whose ACL would block later changes: what the node has until they are made."""
    state_version: int = 0
    """For DELETE, the node's data version, where an application uses it as state."""

    @classmethod
    def of(
        cls, action: Action, old: Node, data: bytes | None = None, acl: Acl | None = None
    ) -> "Change":
        """A change that holds only while the node is as it was read."""
        change = cls(action, old.path, data, acl)
        if action is not Action.SET_ACL:
            change.old_data = old.data
        if action is not Action.SET_DATA:
            change.old_acl = old.acl
        if action is Action.DELETE:
            change.number, change.state_version = old.sequence, old.version
        if old.presence is Presence.EPHEMERAL:
            change.mode = Mode.EPHEMERAL
        elif old.presence is Presence.UNREADABLE:
            change.reversible = False
        if stat := old.stat:
            change.version, change.aversion, change.czxid = stat.version, stat.aversion, stat.czxid
        return change


class Part(NamedTuple):
    """Changes that are undone by themselves, as one entry of the journal."""

    description: str
    changes: list[Change]


@dataclass(slots=True)
class Plan:
    description: str
    """For the history, as in `import backup.yaml into /config`. Never a value or a password."""
    changes: list[Change] = field(default_factory=list)
    """In an order that works: parents are created first and deleted last."""
    unchanged: int = 0
    notes: list[str] = field(default_factory=list)
    """What the user should know before agreeing."""
    atomic: bool = False
    """Whether it must be refused rather than split over several requests."""
    one_at_a_time: bool = False
    """Whether each write must be a request of its own."""
    just_read: bool = False
    """Whether it is applied straight after its one read, so that a second would gain nothing."""
    waited: bool = False
    """Whether it has waited for the user's answer, so that what was read may be long outdated."""
    any_version: bool = False
    """Whether it is wanted whatever the nodes hold, so that others' writes must not stop it."""
    is_subtree: bool = False
    """With `any_version`: nodes that go meanwhile are passed over, and a delete takes new ones."""
    pinned: Collection[str] = ()
    """With `any_version`: the paths that must be as they were read all the same."""
    expected_error: ServerError | None = None
    """What its one change will meet, going by what was read. A quiet write lets the server say."""
    plan_rest: "Callable[[Job], Plan] | None" = None
    """Plans the changes to nodes that can be read only once these are made."""
    recorded_apart: Sequence[Part] = ()
    """Where the changes are one batch of separate writes."""
    reverts: int | None = None
    """The journal entry that it undoes."""
    moves: bool = False
    """Whether its deletes were copied, so that a counter that has moved on since must stop it."""
    remedy: str = "Running it again finishes the job"
    """What to tell the user if it stops partway."""

    def counts(self) -> Counter[Action]:
        return Counter(change.action for change in self.changes)

    def permissions_needed(self) -> defaultdict[str, int]:
        """On each node, besides ADMIN."""
        needed: defaultdict[str, int] = defaultdict(int)
        for change in self.changes:
            if change.action is Action.ADVANCE:
                needed[change.path] |= acls.CREATE | acls.DELETE
            elif change.action is Action.SET_DATA:
                needed[change.path] |= acls.WRITE
            elif change.action is Action.CREATE:
                needed[paths.parent(change.path)] |= acls.CREATE
            elif change.action is Action.DELETE:
                needed[paths.parent(change.path)] |= acls.DELETE
        return needed
