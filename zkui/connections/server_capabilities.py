"""Finds out what one server can do, and remembers the answers."""

from zkui.connections import capabilities
from zkui.connections.capabilities import REQUIREMENTS, Capability
from zkui.connections.requests import Op
from zkui.connections.session import Session


class ServerCapabilities:
    """What one client's server can do. Keeper lists it, and ZooKeeper is probed once for each."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._knows: dict[Op, bool] = {}

    def supports(self, capability: Capability) -> bool:
        if (keeper := self._session.keeper_features()) is not None:
            return capabilities.keeper_has(keeper, capability)
        probe = REQUIREMENTS[capability].probe
        if probe is None:
            return True
        if probe.op not in self._knows:
            self._knows[probe.op] = self._session.probe(probe)
        return self._knows[probe.op]

    def known_to_lack(self, capability: Capability) -> bool:
        """Whether the answer was "no" already. This asks nothing, so it works while offline."""
        if (keeper := self._session.known_keeper_features) is not None:
            return not capabilities.keeper_has(keeper, capability)
        probe = REQUIREMENTS[capability].probe
        return probe is not None and self._knows.get(probe.op) is False
