"""Creates containers and TTL nodes as what they were, where the server has those types."""

from zkui.connections import requests
from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.errors import Unimplemented
from zkui.connections.requests import Mode
from zkui.writes.plan import Action, Plan
from zkui.znodes import acl as acls
from zkui.znodes import paths, units
from zkui.znodes.node import NodeKind

MODES = {
    NodeKind.PLAIN: Mode.PERSISTENT,
    NodeKind.CONTAINER: Mode.CONTAINER,
    NodeKind.TTL: Mode.TTL,
}

_WITHOUT_PARENT = f"{paths.SYSTEM}/zkui-testing-an-operation/ttl"


def replace_unsupported(client: Client, plan: Plan) -> None:
    """Makes persistent each new node of a type that the server lacks, and notes it in the plan."""
    for mode, noun in (Mode.CONTAINER, "container"), (Mode.TTL, "TTL node"):
        creates = [c for c in plan.changes if c.mode is mode and c.action is Action.CREATE]
        if creates and (reason := _why_unsupported(client, mode)):
            for change in creates:
                change.mode, change.number = Mode.PERSISTENT, 0
            named = units.listed([change.path for change in creates])
            plan.notes.append(
                f"{units.count(len(creates), noun)} will be persistent and never expire, since "
                f"{reason}: {named}."
            )


def note_empty_containers(plan: Plan, containers: list[str]) -> None:
    """Notes the childless containers whose counters the plan leaves at 0."""
    if containers:
        plan.notes.append(
            "The server deletes an empty container once its counter has moved, so these counters "
            f"are not restored: {units.listed(containers)}."
        )


def _why_unsupported(client: Client, mode: Mode) -> str | None:
    capability = Capability.CONTAINERS if mode is Mode.CONTAINER else Capability.TTL_NODES
    if not client.supports(capability):
        return "this server lacks that type"
    if mode is Mode.TTL and _has_ttl_switched_off(client):
        return "this server lacks extendedTypesEnabled=true"
    return None


def _has_ttl_switched_off(client: Client) -> bool:
    """No read shows the setting. A server checks it before it finds that a parent is missing."""
    if client.profile.read_only or client.server_is_read_only:
        return False
    path = paths.outside(client.chroot, _WITHOUT_PARENT)
    (answer,) = client.send([requests.create(path, None, acls.OPEN, Mode.TTL, 1)])()
    return isinstance(answer, Unimplemented)
