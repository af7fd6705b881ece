"""What a source may or may not be able to do, and how each kind of server shows it."""

from collections.abc import Iterator
from enum import Enum
from typing import Any, NamedTuple

from zkui.connections import replies, requests
from zkui.connections.keeper import FeatureFlag, KeeperFeatures
from zkui.connections.requests import Opcode, Request, WatchKind
from zkui.connections.session import Session
from zkui.znodes import paths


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
    RECURSIVE_WATCHES = "A recursive watch"
    WHO_AM_I = "whoami"
    DIGEST_ALGORITHMS = "A digest algorithm other than SHA-1"
    QUOTAS = "A quota"
    HARD_QUOTAS = "A hard quota"
    NULL_DATA = "Null data"
    IP_ACLS = "An `ip`, `sasl` or `x509` entry in an ACL"
    RESUME_SESSION = "Resuming a session"


class Requirement(NamedTuple):
    """What a server needs in order to have one capability."""

    since: str = "3.4"
    """The first ZooKeeper release with it. This is for messages, and is never compared."""
    probe: Request[Any] | None = None
    """A harmless request that only such a ZooKeeper knows. None if every ZooKeeper has it."""
    flag: FeatureFlag | None = None
    """The feature flag that gives it to Keeper, if there is one."""


_NOWHERE = f"{paths.SYSTEM}/zkui-testing-an-operation"
_REMOVE_WATCH = requests.remove_watch(_NOWHERE, WatchKind.DATA)
_ADD_WATCH = requests.add_watch(_NOWHERE, recursive=False)
_MULTI_READ = Request(Opcode.MULTI_READ, None, requests.MULTI_END, replies.nothing)
_WHO_AM_I = requests.who_am_i()

# No write or setting can be tried harmlessly, so its probe is a read that arrived with it.
REQUIREMENTS = {
    Capability.RECONFIG: Requirement("3.5", _REMOVE_WATCH),
    Capability.MEMBER_LIST: Requirement("3.5", _REMOVE_WATCH),
    Capability.REMOVE_WATCHES: Requirement("3.5", _REMOVE_WATCH, FeatureFlag.PERSISTENT_WATCHES),
    Capability.CONTAINERS: Requirement("3.5", _REMOVE_WATCH, FeatureFlag.CREATE_CONTAINER),
    Capability.TTL_NODES: Requirement("3.5", _REMOVE_WATCH, FeatureFlag.CREATE_TTL),
    Capability.MULTI_READ: Requirement("3.6", _MULTI_READ, FeatureFlag.MULTI_READ),
    Capability.LIST_EPHEMERALS: Requirement("3.6", requests.ephemerals(_NOWHERE)),
    Capability.COUNT_DESCENDANTS: Requirement("3.6", requests.count_descendants(_NOWHERE)),
    Capability.PERSISTENT_WATCHES: Requirement("3.6", _ADD_WATCH, FeatureFlag.PERSISTENT_WATCHES),
    Capability.RECURSIVE_WATCHES: Requirement("3.6", _ADD_WATCH, FeatureFlag.PERSISTENT_WATCHES),
    Capability.WHO_AM_I: Requirement("3.7", _WHO_AM_I),
    Capability.DIGEST_ALGORITHMS: Requirement("3.7", _WHO_AM_I),
    Capability.QUOTAS: Requirement(),
    Capability.HARD_QUOTAS: Requirement("3.7", _WHO_AM_I),
    Capability.NULL_DATA: Requirement(),
    Capability.IP_ACLS: Requirement(),
    Capability.RESUME_SESSION: Requirement(),
}

NEEDS = {
    Opcode.RECONFIG: Capability.RECONFIG,
    Opcode.REMOVE_WATCHES: Capability.REMOVE_WATCHES,
    Opcode.CREATE_CONTAINER: Capability.CONTAINERS,
    Opcode.CREATE_TTL: Capability.TTL_NODES,
    Opcode.GET_EPHEMERALS: Capability.LIST_EPHEMERALS,
    Opcode.COUNT_DESCENDANTS: Capability.COUNT_DESCENDANTS,
    Opcode.ADD_WATCH: Capability.PERSISTENT_WATCHES,
    Opcode.WHO_AM_I: Capability.WHO_AM_I,
}


def needed_for(request: Request[Any]) -> Iterator[Capability]:
    """The capabilities without which the request must not be sent."""
    for part in request.parts or (request,):
        if part.op in NEEDS:
            yield NEEDS[part.op]
        if part.is_recursive_watch:
            yield Capability.RECURSIVE_WATCHES


def keeper_has(features: KeeperFeatures, capability: Capability) -> bool:
    flag = REQUIREMENTS[capability].flag
    if capability is Capability.MEMBER_LIST:
        return True
    if capability is Capability.RECURSIVE_WATCHES and not features.names_changed_nodes:
        return False
    return flag is not None and features.has(flag)


def refusal(capability: Capability, keeper: KeeperFeatures | None) -> str:
    """The error for a server that lacks the capability. `keeper` is None for ZooKeeper."""
    name, (since, _, flag) = capability.value, REQUIREMENTS[capability]
    if keeper is None:
        return f"{name} needs ZooKeeper {since} or later."
    if flag is None:
        return f"{name} is not supported on ClickHouse Keeper."
    if keeper.has(flag):
        return f"{name} needs a newer ClickHouse Keeper, such as 26.12."
    return f"{name} needs ClickHouse Keeper's feature flag `{flag.name.lower()}`, which is off."


class ServerCapabilities:
    """What one client's server can do. Keeper lists it, and ZooKeeper is probed once for each."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._knows: dict[Opcode, bool] = {}

    def supports(self, capability: Capability) -> bool:
        if (keeper := self._session.keeper_features()) is not None:
            return keeper_has(keeper, capability)
        probe = REQUIREMENTS[capability].probe
        if probe is None:
            return True
        if probe.op not in self._knows:
            self._knows[probe.op] = self._session.probe(probe)
        return self._knows[probe.op]

    def known_to_lack(self, capability: Capability) -> bool:
        """Whether the answer was "no" already. This asks nothing, so it works while offline."""
        if (keeper := self._session.known_keeper_features) is not None:
            return not keeper_has(keeper, capability)
        probe = REQUIREMENTS[capability].probe
        return probe is not None and self._knows.get(probe.op) is False
