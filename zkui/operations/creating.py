"""Creates a node that the user has composed, and never twice because a reply was lost."""

from typing import NamedTuple

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import ConnectionLost, NoAuth, NodeExists, NoNode, OutcomeUnknown
from zkui.connections.requests import Mode
from zkui.errors import InputError, ZkuiError
from zkui.operations.editing import after_reconnecting, write_composed
from zkui.writes.create_plan import default_acl, missing_parents, plan_create
from zkui.writes.lockout import confirm_access
from zkui.writes.operator import Operator
from zkui.writes.outcome import Declined
from zkui.writes.plan import Plan
from zkui.writes.undo.lost_creates import record_outcome
from zkui.znodes import paths
from zkui.znodes.acl import Acl
from zkui.znodes.stat import Stat

_MOST_CANDIDATES = 1_000


class NewNode(NamedTuple):
    path: str
    data: bytes | None
    acl: Acl | None
    """None takes `default_acl`."""
    mode: Mode
    ttl: int
    parents: bool


class _Attempt(NamedTuple):
    new: NewNode
    plan: Plan
    first_number: int | None
    """Of the parent's next child, just before the write. None if the parent is unreadable."""
    owner: int
    """The session that an ephemeral node would belong to, and 0 for any other node."""


class _Undecidable(Exception):
    pass


class Creator:
    """Creates one form's node. After a lost reply, it looks for the node before trying again."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._in_doubt: _Attempt | None = None

    def create(self, new: NewNode, operator: Operator) -> str:
        """Create the node and return its path, which for a sequential node the server decides."""
        if (earlier := self._in_doubt) and (path := self._settle(earlier, operator)):
            if earlier.new != new:
                raise InputError(f"The earlier try had made {path}. Create again for another node.")
            return path
        try:
            return self._send(new, operator)
        except ZkuiError as error:
            if not self._in_doubt:
                raise
            if path := self._settle(self._in_doubt, operator):
                return path
            raise ConnectionLost("The connection broke, and the node was not created.") from error

    def _send(self, new: NewNode, operator: Operator) -> str:
        client = self._client
        missing, inherited = missing_parents(client, new.path + "0" * new.mode.is_sequential)
        if missing and not new.parents:
            raise client.error(NoNode.code, missing[0])
        acl = default_acl(client, inherited) if new.acl is None else new.acl
        if not acl:
            raise InputError(
                "The ACL to copy is hidden from this session. Choose one for the node."
            )
        confirm_access(client, new.path, acl, operator)
        plan = plan_create(
            client, new.path, new.data, acl, new.mode, new.ttl, parents=bool(missing)
        )
        number = self._next_number(new)
        is_ephemeral = new.mode in (Mode.EPHEMERAL, Mode.EPHEMERAL_SEQUENTIAL)
        attempt = _Attempt(new, plan, number, client.session_id if is_ephemeral else 0)
        # Or a node that was there all along could be taken for this try's.
        if not new.mode.is_sequential and client.exists(new.path):
            raise client.error(NodeExists.code, new.path)
        try:
            write_composed(client, plan, operator)
        except ZkuiError as error:
            if isinstance(error, OutcomeUnknown) or isinstance(error.__cause__, OutcomeUnknown):
                self._in_doubt = attempt
            raise
        return plan.changes[-1].path

    def _settle(self, attempt: _Attempt, operator: Operator) -> str | None:
        """Find out which node an unanswered attempt made. None if it made none."""
        try:
            made = after_reconnecting(lambda: self._find(attempt), operator)
        except (_Undecidable, NoAuth, NoNode):
            made = None
            if not operator.confirm(
                f"The connection broke while {attempt.new.path} was being created. zkui cannot see "
                "the node, but it may be unreadable, or have been changed or deleted since.\n\n"
                "Take it as not created? Creating it again may then make a second one."
            ):
                raise Declined("The node may have been created. Nothing more was sent.") from None
        if made and not made[1].is_ephemeral:
            question = (
                f"The connection broke while {attempt.new.path} was being created. {made[0]} is "
                "there with your value, but another client could have made it.\n\n"
                "Take it as yours? Undo would then delete it."
            )
            made = made if operator.confirm(question) else None
        self._in_doubt = None
        record_outcome(self._client, attempt.plan, made)
        if made is None:
            return None
        operator.notice(f"The connection broke, but {made[0]} was created.")
        return made[0]

    def _next_number(self, new: NewNode) -> int | None:
        # This server may lag behind the one that took a write.
        self._client.call(requests.sync(paths.ROOT))
        try:
            parent = self._client.exists(paths.parent(new.path + "0"))
        except NoAuth:
            return None
        return parent.next_sequence if parent else 0

    def _find(self, attempt: _Attempt) -> tuple[str, Stat] | None:
        """Look for a node that the attempt may have made. Only an ephemeral records its owner.

        Every child that is created takes a number, so a few names are all that it can have.
        """
        new, first, end = attempt.new, attempt.first_number, self._next_number(attempt.new)
        if first == end is not None:
            return None
        if not new.mode.is_sequential:
            candidates = [new.path] if self._client.exists(new.path) else []
        elif first is not None and end is not None and 0 < end - first <= _MOST_CANDIDATES:
            candidates = [f"{new.path}{number:010}" for number in range(first, end)]
        else:
            raise _Undecidable
        stats = list(self._client.stats(candidates))
        for path, stat in zip(candidates, stats, strict=True):
            size = len(new.data or b"")
            if not isinstance(stat, Stat) or stat.ephemeral_owner != attempt.owner:
                continue
            # ClickHouse Keeper stores null data as empty, so two empty values count as equal.
            if stat.data_length == size and (not size or self._client.get(path)[0] == new.data):
                return path, stat
        if all(isinstance(stat, Stat) and stat.version == 0 for stat in stats):
            return None
        raise _Undecidable
