"""Checks each node of a walk against the limits on sizes and counters."""

from dataclasses import dataclass

from zkui.connections.request_limit import TRANSACTION_OVERHEAD
from zkui.doctor.checks import NEAR, DoctorCheck
from zkui.doctor.diagnosis import Diagnosis, DoctorCase
from zkui.znodes import paths, units
from zkui.znodes.node import Node
from zkui.znodes.stat import COUNTER_RANGE, NO_ZXID, Stat, hex_id

_LENGTH = 4
"""The bytes before each string, buffer and list."""
_REPLY_OVERHEAD = 16 + _LENGTH + 68
"""A reply's header, the length of its value or list, and the stat."""
_LAST_NUMBER = COUNTER_RANGE - 1
_HIGH_NUMBER = int(NEAR * _LAST_NUMBER)


@dataclass(slots=True)
class _SessionNodes:
    top: str
    """The lowest node that they are all below."""
    count: int = 0
    close_size: int = TRANSACTION_OVERHEAD + _LENGTH


class NodeLimits:
    """`max_buffer` is the jute.maxbuffer of the servers and their clients."""

    def __init__(self, found: Diagnosis, max_buffer: int, chroot: str) -> None:
        self._found, self._max_buffer, self._chroot = found, max_buffer, chroot
        self._large = NEAR * max_buffer - _REPLY_OVERHEAD
        self._sessions: dict[int, _SessionNodes] = {}

    def visit(self, node: Node, stat: Stat) -> None:
        if stat.data_length >= self._large:
            detail = f"{stat.data_length:,} bytes"
            self._add_reply(DoctorCheck.VALUES, node.path, detail, stat.data_length)
        if node.children:
            self._check_listing(node)
        if node.sequence >= _HIGH_NUMBER:
            self._add_number(DoctorCheck.COUNTERS, node.path, node.sequence)
        if stat.version >= _HIGH_NUMBER:
            self._add_number(DoctorCheck.DATA_VERSIONS, node.path, stat.version)
        if stat.ephemeral_owner and stat.czxid != NO_ZXID:
            self._count_ephemeral(node.path, stat.ephemeral_owner)

    def check_sessions(self) -> None:
        """Check the size of each session's close, once every node has been visited."""
        # A server reads a transaction of jute.maxbuffer plus its extrasize, by default the same.
        limit = 2 * self._max_buffer
        for owner, nodes in self._sessions.items():
            if (share := nodes.close_size / limit) >= NEAR:
                detail = (
                    f"session {hex_id(owner)} has {units.count(nodes.count, 'ephemeral')}, and its "
                    f"close takes {nodes.close_size:,} bytes: {share:.0%} of {limit:,}"
                )
                command = "find", nodes.top, "--owner", hex_id(owner)
                case = DoctorCase(nodes.top, detail, share, share > 1, command)
                self._found.add(DoctorCheck.EPHEMERALS, case)

    def _check_listing(self, node: Node) -> None:
        size = _LENGTH * len(node.children) + len("".join(node.children).encode())
        if size >= self._large:
            detail = f"{units.count(len(node.children), 'child', 'children')} in {size:,} bytes"
            stale = "--depth", "1", "--idle", "30d", "--delete", "-R", "--dry-run"
            command = "find", node.path, *stale
            self._add_reply(DoctorCheck.CHILDREN, node.path, detail, size, command)

    def _add_reply(
        self, check: DoctorCheck, path: str, detail: str, size: int, command: tuple[str, ...] = ()
    ) -> None:
        limit = self._max_buffer - _REPLY_OVERHEAD
        detail = f"{detail}: {size / limit:.0%} of {limit:,}"
        self._found.add(check, DoctorCase(path, detail, size, size > limit, command))

    def _add_number(self, check: DoctorCheck, path: str, number: int) -> None:
        detail = f"at {number:,}, with {_LAST_NUMBER - number:,} left"
        self._found.add(check, DoctorCase(path, detail, number, number >= _LAST_NUMBER))

    def _count_ephemeral(self, path: str, owner: int) -> None:
        if (nodes := self._sessions.get(owner)) is None:
            nodes = self._sessions[owner] = _SessionNodes(paths.parent(path))
        while not paths.is_within(path, nodes.top):
            nodes.top = paths.parent(nodes.top)
        nodes.count += 1
        nodes.close_size += _LENGTH + len(paths.under(self._chroot, path).encode())
