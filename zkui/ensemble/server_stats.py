"""Parses `srvr`, `mntr` and `conf`, as ZooKeeper and ClickHouse Keeper write them."""

import contextlib
import re
from enum import StrEnum
from typing import NamedTuple

from zkui.ensemble.admin_queries import Reply
from zkui.ensemble.metrics import read_mntr


class ServerRole(StrEnum):
    LEADER = "leader"
    FOLLOWER = "follower"
    OBSERVER = "observer"
    STANDALONE = "standalone"
    SERVING = "serving"
    """The server grants a session and a sync, but does not report its role."""
    READ_ONLY = "read-only"
    LOOKING = "looking"
    DOWN = "down"
    UNKNOWN = "unknown"
    """The server could not be asked, so it may be up or down."""


IN_QUORUM = (ServerRole.LEADER, ServerRole.FOLLOWER, ServerRole.OBSERVER, ServerRole.SERVING)
SERVING = (*IN_QUORUM, ServerRole.STANDALONE)
SILENT = (ServerRole.DOWN, ServerRole.UNKNOWN)

_MODES = {role.value: role for role in (*SERVING, ServerRole.READ_ONLY)}
_KEEPER_VERSION = "ClickHouse Keeper version"
_NOT_SERVING = "This ZooKeeper instance is not currently serving requests"
_KEEPER_NOT_SERVING = "This instance is not currently serving requests"
_LATENCY = re.compile("/".join([r"([0-9]{1,18}(?:\.[0-9]+)?(?:E-[0-9]{1,2})?)"] * 3))


class Latency(NamedTuple):
    """In milliseconds, since the server started or its statistics were reset."""

    min: float
    avg: float
    max: float


class TimedRequests(NamedTuple):
    """How many requests a server has timed, and their total time."""

    requests: int
    ms: int


class ServerStats(NamedTuple):
    role: ServerRole
    version: str | None = None
    zxid: int | None = None
    latency: Latency | None = None
    outstanding: int | None = None
    connections: int | None = None
    znodes: int | None = None
    received: int | None = None
    watches: int | None = None
    data_size: int | None = None
    voters: int | None = None
    synced_voters: int | None = None
    """A leader's count of the voters in sync with it, itself included. Keeper adds observers."""
    is_keeper: bool = False
    uptime_ms: int | None = None
    """Since it began to serve in its present role."""
    timed: TimedRequests | None = None

    @property
    def epoch(self) -> int | None:
        """The epoch of its last transaction. Keeper's zxids have none."""
        return None if self.zxid is None or self.is_keeper else self.zxid >> 32


def is_not_serving(reply: Reply) -> bool:
    """Whether this is the reply that a server with no leader gives to most words."""
    return isinstance(reply, str) and reply.startswith((_NOT_SERVING, _KEEPER_NOT_SERVING))


def read_srvr(reply: Reply) -> ServerStats | None:
    """The figures in a reply to `srvr` or `stat`, or None if it is no such reply."""
    if is_not_serving(reply):
        return ServerStats(ServerRole.LOOKING, is_keeper=str(reply).startswith(_KEEPER_NOT_SERVING))
    fields = _fields(reply, ": ")
    if (role := _MODES.get(fields.get("Mode", ""))) is None:
        return None
    build = fields.get(_KEEPER_VERSION) or fields.get("Zookeeper version", "")
    version = re.match(r"[0-9]+(\.[0-9]+)+", build.removeprefix("v"))
    # Older Keepers write it in decimal.
    zxid = re.fullmatch("0x[0-9a-f]{1,16}|0|[1-9][0-9]{0,18}", fields.get("Zxid", ""))
    latency = _LATENCY.fullmatch(fields.get("Latency min/avg/max", ""))
    return ServerStats(
        role,
        version[0] if version else None,
        int(zxid[0], 0) if zxid else None,
        Latency(*map(float, latency.groups())) if latency else None,
        outstanding=_number(fields, "Outstanding"),
        connections=_number(fields, "Connections"),
        znodes=_number(fields, "Node count"),
        received=_number(fields, "Received"),
        is_keeper=_KEEPER_VERSION in fields,
    )


def with_mntr(stats: ServerStats, reply: Reply) -> ServerStats:
    counts = {name: n for name, n in read_mntr(reply).items() if isinstance(n, int) and n >= 0}
    synced = counts.get("synced_followers")
    if synced is not None:
        observers = 0 if stats.is_keeper else counts.get("synced_non_voting_followers")
        synced += 1 - (observers or 0)
    timed = None
    with contextlib.suppress(KeyError):
        timed = TimedRequests(
            counts["cnt_readlatency"] + counts["cnt_updatelatency"],
            counts["sum_readlatency"] + counts["sum_updatelatency"],
        )
    return stats._replace(
        uptime_ms=counts.get("uptime"),
        timed=timed,
        watches=counts.get("watch_count"),
        data_size=counts.get("approximate_data_size"),
        voters=counts.get("quorum_size"),
        synced_voters=synced,
    )


class Conf(NamedTuple):
    id: int | None = None
    client_port: int | None = None
    membership: str = ""


def read_conf(reply: Reply) -> Conf:
    fields = _fields(reply, "=")
    return Conf(
        _number(fields, "serverId", "server_id"),
        _number(fields, "clientPort", "client_port", "tcp_port"),
        reply.partition("\nmembership:")[2] if isinstance(reply, str) else "",
    )


def lag(zxid: int, leader_zxid: int, *, is_keeper: bool = False) -> int | None:
    """How many transactions a member is behind the leader.

    ZooKeeper's zxid is an epoch and a counter, of 32 bits each. Keeper's is one counter.
    """
    epoch, leader_epoch = (0, 0) if is_keeper else (zxid >> 32, leader_zxid >> 32)
    if epoch > leader_epoch:
        return None
    # A follower has all of the earlier epochs. One that seems ahead was asked a moment later.
    return max(leader_zxid - max(zxid, leader_epoch << 32), 0)


def _fields(reply: Reply, separator: str) -> dict[str, str]:
    if not isinstance(reply, str):
        return {key: str(value) for key, value in reply.items()}
    pairs = (line.partition(separator) for line in reply.splitlines())
    return {key: value.strip() for key, _, value in pairs}


def _number(fields: dict[str, str], *keys: str) -> int | None:
    text = next((fields[key] for key in keys if key in fields), "")
    return int(text) if re.fullmatch("[0-9]{1,19}", text) else None
