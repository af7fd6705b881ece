"""What a write will do, as a value that any front end can show and one function can apply."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from zkui.connections.errors import ServerError
from zkui.connections.requests import ANY_VERSION, Mode
from zkui.job import Job
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.acl import Acl
from zkui.znodes.masking import Masking
from zkui.znodes.node import Node, Presence


class Action(StrEnum):
    """What a change does. ADVANCE raises a node's sequence counter."""

    CREATE = "create"
    SET_DATA = "set data"
    SET_ACL = "set ACL"
    DELETE = "delete"
    ADVANCE = "advance counter"
    CHECK = "check"


@dataclass(slots=True)
class Change:
    """One write to one node, with what it replaces and the versions that it expects."""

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
    """The kind of node that is created or deleted."""
    version: int = ANY_VERSION
    aversion: int = ANY_VERSION
    czxid: int | None = None
    """Identifies the node that was read. One that is created again may have the same version."""
    reversible: bool = True
    """False where what it replaces was not read."""
    sent_after: int = 0
    """From the journal: a zxid from just before a create was sent, or 0."""
    temporary_acl: Acl | None = None
    """For a CREATE whose ACL would block later changes: what the node has until they are made."""
    state_version: int = 0
    """For DELETE, the node's data version, where an application uses it as state."""

    @classmethod
    def of(
        cls, action: Action, old: Node, data: bytes | None = None, acl: Acl | None = None
    ) -> "Change":
        """A change of a node that was read. It fails if the node has changed since."""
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


class ScriptWrite(NamedTuple):
    """The changes of one line of a script."""

    description: str
    changes: list[Change]
    needs_earlier: bool = False
    """Whether it would be planned otherwise if a line before it failed."""


class ReadAge(Enum):
    """How long ago the nodes of a plan were read. It decides how they are checked again."""

    JUST_READ = auto()
    """The write follows its one read at once, so a second read would gain nothing."""
    RECENT = auto()
    BEFORE_QUESTION = auto()
    """The plan has waited for the user's answer, so a value may have grown to any size."""


@dataclass(slots=True)
class Plan:
    """The changes of one command, with what the user is told about them."""

    description: str
    """For the history, as in `import backup.yaml into /config`. Never a value or a password."""
    changes: list[Change] = field(default_factory=list)
    """In an order that works: parents are created first and deleted last."""
    unchanged: int = 0
    notes: list[str] = field(default_factory=list)
    """What the user should know before agreeing."""
    remedy: str = "Running it again finishes the job"
    """What to tell the user if it stops partway."""

    # How it is shown.
    masking: Masking = field(default_factory=Masking)
    sides: tuple[str, str] | None = None
    """For a diff, where its old and its new nodes are, as in `on prod` and `in app.yaml`."""

    # How it is sent.
    atomic: bool = False
    """Whether it must be refused rather than split over several requests."""
    age: ReadAge = ReadAge.RECENT
    expected_error: ServerError | None = None
    """The error that the read predicts for its one change. A quiet write is sent all the same."""
    plan_rest: "Callable[[Job], Plan] | None" = None
    """Plans the changes to nodes that become readable only once these changes are made."""

    # What happens when another client has written since the read. By default the plan stops.
    any_version: bool = False
    """Whether the user named no version, so that a conflict is retried."""
    is_subtree: bool = False
    """With `any_version`: nodes that go meanwhile are skipped, and a delete includes new ones."""
    pinned: Collection[str] = ()
    """With `any_version`: the paths where a conflict still stops the plan."""
    checks_counters: bool = False
    """Whether a node to delete is in conflict too if a child has come and gone."""
    skips_missing: bool = False
    """Whether it goes on past a node that was deleted meanwhile, though others stop it."""

    # How it is recorded. By default it is one entry of the journal.
    script_lines: Sequence[ScriptWrite] = ()
    """The lines of a script that the changes came from. Each gets an entry of its own."""
    reverts: Sequence[int] = ()
    """For an undo, the ids of the entries that it reverts, oldest first."""

    def permissions_needed(self) -> defaultdict[str, int]:
        """The permissions that the changes need on each node, apart from ADMIN."""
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
