"""SolrCloud's live_nodes/HOST:PORT_CONTEXT."""

import re
from collections.abc import Sequence

from zkui.applications.instances import Instance
from zkui.applications.system import Registry, System
from zkui.znodes import paths
from zkui.znodes.node import Node

_NAME = re.compile(r"(.+?:[0-9]+)_.*")


def _candidates(parent: str, names: Sequence[str]) -> Sequence[str]:
    return names if paths.name(parent) == "live_nodes" else ()


def _describe(node: Node) -> Instance:
    found = _NAME.fullmatch(paths.name(node.path))
    cluster = paths.name(paths.parent(paths.parent(node.path)))
    return Instance("Solr", cluster or "solr", found[1] if found else None, node)


SYSTEM = System("Solr", registry=Registry(_candidates, _describe))
