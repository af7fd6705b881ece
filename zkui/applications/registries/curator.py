"""Curator's service discovery, BASE/NAME/ID, on which Spring Cloud and Dubbo 3 build."""

import re
from collections.abc import Sequence

from zkui.applications.instances import Instance, fields_of, host_and_port
from zkui.znodes import paths
from zkui.znodes.node import Node, Presence

_USUAL_BASE = re.compile(r"(?i).*(services?|discovery|registry)/[^/]+")
_USUAL_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[\w.-]+:[0-9]{2,5}")
_PAYLOADS = {"org.springframework.": "Spring Cloud", "org.apache.dubbo.": "Dubbo"}


def candidates(parent: str, names: Sequence[str]) -> Sequence[str]:
    return names if _USUAL_BASE.fullmatch(parent) else list(filter(_USUAL_ID.fullmatch, names))


def describe(node: Node) -> Instance | None:
    fields, parent = fields_of(node), paths.parent(node.path)
    if not fields.keys() >= {"name", "address"} or not fields.keys() & {"port", "sslPort"}:
        is_malformed = node.presence is not Presence.PERSISTENT and _USUAL_BASE.fullmatch(parent)
        if is_malformed and paths.sequence(paths.name(node.path)) is None:
            return Instance("Curator", paths.name(parent), None, node)
        return None
    payload = fields.get("payload")
    java_class = str(payload.get("@class")) if isinstance(payload, dict) else ""
    system = next(
        (name for key, name in _PAYLOADS.items() if java_class.startswith(key)), "Curator"
    )
    address = host_and_port(fields["address"], fields.get("sslPort") or fields.get("port"))
    return Instance(system, paths.name(parent), address, node)
