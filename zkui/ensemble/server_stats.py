"""What one server says of itself in `srvr`, `mntr` and `conf`."""

import re
from enum import StrEnum
from typing import NamedTuple

from zkui.ensemble.admin_queries import Reply


class ServerRole(StrEnum):
    LEADER = "leader"
    FOLLOWER = "follower"
    OBSERVER = "observer"
    STANDALONE = "standalone"
    READ_ONLY = "read-only"
    LOOKING = "looking"
    DOWN = "down"
    UNKNOWN = "unknown"
    """It could not be asked, which does not mean that it is down."""


IN_QUORUM = (ServerRole.LEADER, ServerRole.FOLLOWER, ServerRole.OBSERVER)
SERVING = (*IN_QUORUM, ServerRole.STANDALONE)
SILENT = (ServerRole.DOWN, ServerRole.UNKNOWN)

_MODES = {role.value: role for role in (*SERVING, ServerRole.READ_ONLY)}
_LATENCY = re.compile("/".join([r"([0-9]{1,18}(?:\.[0-9]+)?(?:E-[0-9]{1,2})?)"] * 3))


class Latency(NamedTuple):
    """In milliseconds, since the server started or its statistics were reset."""

    min: float
    avg: float
    max: float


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
    """A leader's count of the voters that are with it, itself included."""


def read_srvr(reply: Reply) -> ServerStats | None:
    """None if it is not ZooKeeper's."""
    if isinstance(reply, str) and "not currently serving requests" in reply:
        return ServerStats(ServerRole.LOOKING)
    fields = _fields(reply, ": ")
    if (role := _MODES.get(fields.get("Mode", ""))) is None:
        return None
    version = re.match(r"[0-9]+(\.[0-9]+)+", fields.get("Zookeeper version", ""))
    zxid = re.fullmatch("0x[0-9a-f]{1,16}", fields.get("Zxid", ""))
    latency = _LATENCY.fullmatch(fields.get("Latency min/avg/max", ""))
    return ServerStats(
        role,
        version[0] if version else None,
        int(zxid[0], 16) if zxid else None,
        Latency(*map(float, latency.groups())) if latency else None,
        outstanding=_number(fields, "Outstanding"),
        connections=_number(fields, "Connections"),
        znodes=_number(fields, "Node count"),
        received=_number(fields, "Received"),
    )


def with_mntr(vitals: ServerStats, reply: Reply) -> ServerStats:
    fields = {key.removeprefix("zk_"): value for key, value in _fields(reply, "\t").items()}
    synced = _number(fields, "synced_followers")
    if synced is not None:
        synced += 1 - (_number(fields, "synced_non_voting_followers") or 0)
    return vitals._replace(
        watches=_number(fields, "watch_count"),
        data_size=_number(fields, "approximate_data_size"),
        voters=_number(fields, "quorum_size"),
        synced_voters=synced,
    )


class Conf(NamedTuple):
    id: int | None = None
    client_port: int | None = None
    membership: str = ""


def read_conf(reply: Reply) -> Conf:
    fields = _fields(reply, "=")
    if isinstance(reply, str):
        members = reply.partition("membership:")[2]
        return Conf(_number(fields, "serverId"), _number(fields, "clientPort"), members)
    return Conf(_number(fields, "server_id"), _number(fields, "client_port"))


def lag(zxid: int, leader_zxid: int) -> int | None:
    """In transactions. A zxid is an epoch and a counter, of 32 bits each."""
    epoch, leader_epoch = zxid >> 32, leader_zxid >> 32
    if epoch > leader_epoch:
        return None
    # Who follows has all of the earlier epochs. Who is ahead was just asked a moment later.
    return max(leader_zxid - max(zxid, leader_epoch << 32), 0)


def _fields(reply: Reply, separator: str) -> dict[str, str]:
    if not isinstance(reply, str):
        return {key: str(value) for key, value in reply.items()}
    pairs = (line.partition(separator) for line in reply.splitlines())
    return {key: value.strip() for key, _, value in pairs}


def _number(fields: dict[str, str], key: str) -> int | None:
    text = fields.get(key, "")
    return int(text) if re.fullmatch("[0-9]{1,19}", text) else None
