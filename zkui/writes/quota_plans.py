"""Plans that set or remove a quota, by writing its nodes under /zookeeper/quota."""

from collections.abc import Mapping

from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.errors import Refused
from zkui.job import Job
from zkui.trees.quotas import NoQuota, read_folders, require_whole_tree
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.node import Node
from zkui.znodes.printable import printable
from zkui.znodes.quota import (
    HARD,
    LIMITS_NODE,
    UNLIMITED,
    Figures,
    Limit,
    folder_of,
    limits_path,
    nodes_of,
    parse_figures,
    spell_quota,
)


def plan_set(client: Client, path: str, limits: Mapping[Limit, int], job: Job) -> Plan:
    """Plans `setquota`. Limits that are not named stay as they are."""
    require_whole_tree(client)
    if not paths.is_within(path, paths.QUOTAS) and client.exists(path) is None:
        raise Refused(f"{printable(path)} does not exist.")
    editor = QuotaEditor.read(client, path, job)
    editor.require_possible(path)
    if any(limits.get(key, UNLIMITED) != UNLIMITED for key in HARD):
        # An older server would store it, and enforce nothing.
        client.require(Capability.HARD_QUOTAS)
    return Plan(f"setquota {path}", editor.set(path, {k.value: n for k, n in limits.items()}))


def plan_delete(client: Client, path: str, limit: Limit | None = None) -> Plan:
    """Plans `delquota`: lifts one limit, or removes the quota and its empty folders."""
    require_whole_tree(client)
    editor = QuotaEditor.read(client, path, Job())
    if limits_path(path) not in editor.folders:
        raise NoQuota(path)
    if limit:
        return Plan(f"delquota {path}", editor.set(path, {limit.value: UNLIMITED}))
    return Plan(f"delquota {path}", editor.remove(path) + editor.remove_empty_folders())


class QuotaEditor:
    """Builds the changes for several quotas in turn, each as if the earlier ones had been made.

    It takes whole paths, whatever the client's chroot.
    """

    def __init__(self, client: Client, folders: dict[str, Node]) -> None:
        self._chroot, self.folders = client.chroot, folders
        self._limited = {
            paths.relative(paths.parent(node), paths.QUOTAS)
            for node in folders
            if paths.name(node) == LIMITS_NODE
        }
        self._removed: set[str] = set()

    @classmethod
    def read(cls, client: Client, path: str, job: Job) -> "QuotaEditor":
        folders = read_folders(client, path, job)
        if folders is None:
            raise Refused(f"{paths.QUOTAS} is missing there, or may not be read by this session.")
        return cls(client, folders)

    def require_possible(self, path: str) -> None:
        """Refuses a path that cannot have a quota. The server would accept a nested one."""
        if path == paths.ROOT:
            raise Refused("ZooKeeper cannot keep a quota on /. Set it on the nodes below.")
        if paths.is_within(path, paths.QUOTAS):
            raise Refused(f"cannot set a quota under the path: {paths.QUOTAS}")
        if reserved := {LIMITS_NODE, paths.QUOTA_USAGE}.intersection(path.split("/")):
            raise Refused(f"ZooKeeper cannot keep a quota on a path with the name {min(reserved)}.")
        if folder_of(path) in self.folders:
            for other in sorted(self._limited - {path}):
                if paths.is_within(other, path):
                    child = printable(other)
                    raise Refused(f"{printable(path)} has a child {child} which has a quota")
        for parent in paths.ancestors(path):
            if parent != paths.ROOT and parent in self._limited:
                above = printable(parent)
                raise Refused(f"{printable(path)} has a parent {above} which has a quota")

    def set(self, path: str, limits: Figures) -> list[Change]:
        """The changes that set these limits. Those that are not named stay as they are."""
        if old := self.folders.get(limits_path(path)):
            figures = {**parse_figures(old.path, old.data), **limits}
            return [Change.of(Action.SET_DATA, old, spell_quota(figures).encode())]
        folders = [folder_of(each) for each in (path, *paths.ancestors(path)) if each != paths.ROOT]
        stored = spell_quota({key: limits.get(key, UNLIMITED) for key in Limit}).encode()
        limits_node, usage_node = nodes_of(path)
        # The server counts what is there when the usage node is made, so that one comes last.
        contents: dict[str, bytes | None] = dict.fromkeys(reversed(folders))
        contents |= {limits_node: stored, usage_node: b"count=0,bytes=0"}
        changes = []
        for node, data in contents.items():
            if node not in self.folders:
                spelt = paths.outside(self._chroot, node)
                self.folders[node] = Node(spelt, data, acls.OPEN)
                changes.append(Change(Action.CREATE, spelt, data, acls.OPEN))
        self._limited.add(path)
        return changes

    def remove(self, path: str) -> list[Change]:
        self._limited.discard(path)
        self._removed.add(path)
        return [self._delete(node) for node in nodes_of(path) if node in self.folders]

    def remove_empty_folders(self, keep: str = paths.ROOT) -> list[Change]:
        """Deletes the folders that only the removed quotas needed, except those above `keep`."""
        above = {folder_of(p) for path in self._removed for p in (path, *paths.ancestors(path))}
        needed = {folder_of(path) for path in (keep, *paths.ancestors(keep))}
        for node in self.folders.keys() - above:
            needed.update(paths.ancestors(node))
        return [self._delete(folder) for folder in sorted(above - needed, reverse=True)]

    def _delete(self, node: str) -> Change:
        return Change.of(Action.DELETE, self.folders.pop(node))
