"""A running instance of a service, as a registry describes it."""

import json
from typing import Any, NamedTuple

from zkui.applications.scan import text_of
from zkui.znodes.node import Node

UP, DISABLED = "up", "disabled"


class Instance(NamedTuple):
    system: str
    service: str
    address: str | None
    """None if the registration cannot be read or understood."""
    node: Node
    is_guess: bool = False
    """Whether only its place suggests that it is a registration."""
    state: str = UP
    """Anything else says why clients pass it over."""


def fields_of(node: Node) -> dict[str, Any]:
    """The node's data as a JSON object, or an empty one if the data is anything else."""
    try:
        fields = json.loads(text_of(node))
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def host_and_port(host: object, port: object) -> str | None:
    if not host or not isinstance(host, str):
        return None
    if not isinstance(port, int | str):
        return host
    return f"[{host}]:{port}" if ":" in host and "[" not in host else f"{host}:{port}"
