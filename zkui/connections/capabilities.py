"""What a source may or may not be able to do, and the harmless requests that find out."""

from enum import Enum
from typing import Any, NamedTuple

from zkui.connections import replies, requests
from zkui.connections.requests import Op, Request


class Capability(Enum):
    """Each value is what an error calls it."""

    RECONFIG = "Reconfiguration"
    MEMBER_LIST = "Reading the members"
    REMOVE_WATCHES = "Removing a watch"
    CONTAINERS = "A container node"
    TTL_NODES = "A TTL node"
    MULTI_READ = "Reading many nodes in one request"
    LIST_EPHEMERALS = "Listing ephemerals"
    COUNT_DESCENDANTS = "Counting descendants"
    PERSISTENT_WATCHES = "A persistent watch"
    WHO_AM_I = "whoami"
    QUOTAS = "A quota"
    HARD_QUOTAS = "A hard quota"
    NULL_DATA = "Null data"
    IP_ACLS = "An `ip` entry in an ACL"
    RESUME_SESSION = "Resuming a session"


class Release(NamedTuple):
    version: str
    probe: Request[Any]


_V3_4 = Release("3.4", requests.stat("/"))
_V3_5 = Release("3.5", Request(Op.CHECK_WATCHES, "/", b"\0\0\0\3", replies.nothing))
_V3_6 = Release("3.6", Request(Op.MULTI_READ, None, requests.MULTI_END, replies.nothing))
_V3_7 = Release("3.7", requests.who_am_i())

SINCE = {
    Capability.QUOTAS: _V3_4,
    Capability.NULL_DATA: _V3_4,
    Capability.IP_ACLS: _V3_4,
    Capability.RESUME_SESSION: _V3_4,
    Capability.RECONFIG: _V3_5,
    Capability.MEMBER_LIST: _V3_5,
    Capability.REMOVE_WATCHES: _V3_5,
    Capability.CONTAINERS: _V3_5,
    Capability.TTL_NODES: _V3_5,
    Capability.MULTI_READ: _V3_6,
    Capability.LIST_EPHEMERALS: _V3_6,
    Capability.COUNT_DESCENDANTS: _V3_6,
    Capability.PERSISTENT_WATCHES: _V3_6,
    Capability.WHO_AM_I: _V3_7,
    Capability.HARD_QUOTAS: _V3_7,
}

NEEDS = {
    Op.RECONFIG: Capability.RECONFIG,
    Op.REMOVE_WATCHES: Capability.REMOVE_WATCHES,
    Op.CREATE_CONTAINER: Capability.CONTAINERS,
    Op.CREATE_TTL: Capability.TTL_NODES,
    Op.GET_EPHEMERALS: Capability.LIST_EPHEMERALS,
    Op.COUNT_DESCENDANTS: Capability.COUNT_DESCENDANTS,
    Op.ADD_WATCH: Capability.PERSISTENT_WATCHES,
    Op.WHO_AM_I: Capability.WHO_AM_I,
}
