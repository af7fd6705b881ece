"""Kafka's brokers/ids/N."""

from collections.abc import Sequence

from zkui.applications.instances import Instance, fields_of, host_and_port
from zkui.applications.system import Registry, System
from zkui.znodes import paths
from zkui.znodes.node import Node


def _candidates(parent: str, names: Sequence[str]) -> Sequence[str]:
    return names if parent.endswith("/brokers/ids") else ()


def _describe(node: Node) -> Instance:
    fields = fields_of(node)
    # The host is null unless there is a PLAINTEXT listener.
    address = host_and_port(fields.get("host"), fields.get("port"))
    if isinstance(endpoints := fields.get("endpoints"), list) and endpoints:
        address = ",".join(str(endpoint).rpartition("://")[2] for endpoint in endpoints)
    return Instance("Kafka", f"broker {paths.name(node.path)}", address, node)


SYSTEM = System("Kafka", registry=Registry(_candidates, _describe))
