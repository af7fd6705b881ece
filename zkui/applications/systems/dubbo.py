"""Dubbo's GROUP/INTERFACE/providers and consumers, where each name is a percent-encoded URL."""

import re
from collections.abc import Sequence
from urllib.parse import unquote_plus

from zkui.applications.instances import Instance
from zkui.applications.system import Registry, System
from zkui.znodes import paths
from zkui.znodes.node import Node

_SIDES = {"providers": "Dubbo", "consumers": "Dubbo consumer"}
_AUTHORITY = re.compile(r"[^:]*://(?:[^/?]*@)?([^/?]+)")


def _candidates(parent: str, names: Sequence[str]) -> Sequence[str]:
    if paths.name(parent) not in _SIDES:
        return ()
    return [name for name in names if "%3A%2F%2F" in name.upper()]


def _describe(node: Node) -> Instance:
    side, found = paths.parent(node.path), _AUTHORITY.match(unquote_plus(paths.name(node.path)))
    interface = unquote_plus(paths.name(paths.parent(side)))
    return Instance(_SIDES[paths.name(side)], interface, found[1] if found else None, node)


SYSTEM = System("Dubbo", registry=Registry(_candidates, _describe))
