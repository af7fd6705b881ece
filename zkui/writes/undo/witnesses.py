"""Finds the nodes by which an undo will know the ensemble that a change was made on."""

from zkui.connections import bulk, requests
from zkui.connections.client import Client
from zkui.connections.errors import ServerError
from zkui.writes.plan import Change, Witness
from zkui.znodes import paths

_MOST_IN_ROOT = 8
_WIDEST_ROOT = 10_000


def witnesses_of(client: Client, changes: list[Change], among: list[Change]) -> list[list[Witness]]:
    """For each of `changes`, which are `among` those about to be made."""
    parents = [paths.parent(change.path) for change in changes]
    around = {parent: _with_topmost(parent) for parent in set(parents)}
    if paths.ROOT in around and client.profile.chroot == paths.ROOT:
        # The real root is the same on every ensemble, so its other children must do.
        touched = {change.path for change in among} | {paths.SYSTEM}
        around[paths.ROOT] = sorted(_children_of_root(client) - touched)[:_MOST_IN_ROOT]
    asked = list({path for found in around.values() for path in found})
    stats = zip(asked, bulk.read(client, bulk.STATS, asked), strict=True)
    seen = {path: (path, s.czxid, s.ctime) for path, s in stats if not isinstance(s, ServerError)}
    return [[seen[path] for path in around[parent] if path in seen] for parent in parents]


def _with_topmost(path: str) -> list[str]:
    """Someone may well delete a parent that has been emptied."""
    return [path, *list(paths.ancestors(path))[-2:-1]]


def _children_of_root(client: Client) -> set[str]:
    (root,) = client.send([requests.stat(paths.ROOT)])()
    wide = isinstance(root, ServerError) or root.num_children > _WIDEST_ROOT
    (names,) = [[]] if wide else bulk.send(client, bulk.NAMES, [paths.ROOT])()
    return set() if isinstance(names, ServerError) else {f"/{name}" for name in names}
