"""A subtree as one text to edit, and the plan that writes what was changed in it."""

from collections import Counter

from zkui.errors import InputError
from zkui.job import Job
from zkui.sources.export.edit_file import Contents, read_contents, write_contents
from zkui.trees.line_merge import has_marks, merge
from zkui.trees.walk import read_nodes
from zkui.writes.create_plan import plan_create
from zkui.writes.edits import all_readable
from zkui.writes.plan import Action, Change, Plan
from zkui.writes.subtree_values import SubtreeValues, named
from zkui.writes.system_nodes import require_ordinary
from zkui.znodes import paths, units
from zkui.znodes.acl import Acl
from zkui.znodes.editing import Editable, breakage
from zkui.znodes.node import Node, Presence, tree_order
from zkui.znodes.printable import printable
from zkui.znodes.values import as_text

MOST_BYTES = 64_000_000
"""Of the paths and the decoded values together."""
LARGEST_FILE = 8 * MOST_BYTES
"""Escapes take more room than what they stand for."""


class SubtreeEdit:
    """An edit in progress. It compares the text with what was opened, never with the server.

    So a line that was not touched writes nothing, whatever has become of its node.
    """

    def __init__(self, values: SubtreeValues, job: Job) -> None:
        self._values, self._client = values, values.client
        self._opened: Contents = {}
        self._edited: Contents = {}
        self._marked: set[str] = set()
        self._notes: list[str] = []
        size = 0
        for node in values.nodes(job, self._notes):
            if node.presence is not Presence.EPHEMERAL:
                self._opened[node.path] = content = self._editable(node).content
                size += len(node.path) + len(content or b"")
            if size > MOST_BYTES:
                raise InputError(
                    f"{printable(values.name)} holds more than the limit of "
                    f"{units.size(MOST_BYTES)}. Open less of it, with --depth or --exclude."
                )
        if not self._opened:
            raise InputError(f"{printable(values.name)} is ephemeral or unreadable.")

    def text(self) -> bytes:
        return write_contents(self._opened)

    def plan(self, text: bytes, file: str, job: Job) -> Plan:
        """Plan what the edited text changes. Raises if others have changed any of those nodes."""
        self._edited = {}
        edited = read_contents(text, file, self._values.top) or dict(self._opened)
        self._check_text(edited)
        self._edited = edited
        current = self._read_touched(job)
        if conflicts := [node.path for node in current.values() if self._conflicts(node)]:
            raise InputError(
                "Nothing was written. Changed by someone else meanwhile, or left out of the file: "
                f"{named(conflicts)}."
            )
        touched = [node for node in current.values() if self._is_touched(node.path)]
        present = [node for node in touched if node.stat]
        removed = [node for node in present if node.path not in edited]
        creates = self._creates([n.path for n in touched if not n.stat and n.path in edited])
        self._check_deletes(removed, creates)

        plan = Plan(f"edit -R {self._values.name}", creates, notes=list(self._notes))
        plan.remedy = "The rest is still to be made"
        broken = []
        for node in present:
            if node.path in edited and (value := self._editable(node)).content != edited[node.path]:
                plan.changes.append(Change.of(Action.SET_DATA, node, self._stored(node)))
                if breakage(value.content, edited[node.path]):
                    broken.append(node.path)
        plan.changes += (Change.of(Action.DELETE, node) for node in reversed(removed))
        plan.unchanged = len(self._opened.keys() - {change.path for change in plan.changes})
        if broken:
            plan.notes.append(f"No longer valid JSON, XML or YAML: {named(broken)}.")
        return plan

    def merged(self, job: Job) -> bytes | None:
        """The last planned text with others' changes merged in, or None if there are none."""
        current = self._read_touched(job) if self._edited else {}
        conflicts = list(filter(self._conflicts, current.values()))
        for node in conflicts:
            path, theirs = node.path, self._editable(node).content
            if not node.stat:
                if not self._is_touched(path):
                    del self._edited[path]
                del self._opened[path]
                continue
            sides = self._opened.get(path), theirs, self._edited.get(path)
            base, their, your = (as_text(side or b"") for side in sides)
            if path not in self._edited:
                self._edited[path] = theirs
            elif base is not None and their is not None and your is not None:
                self._edited[path] = merge(base, their, your).encode()
                self._marked.add(path)
            self._opened[path] = theirs
        if not conflicts:
            return None
        heading = f"# Changed by someone else, so check: {named([n.path for n in conflicts])}\n"
        return heading.encode() + write_contents(self._edited)

    def _editable(self, node: Node) -> Editable:
        return Editable(node.data, self._values.charset)

    def _stored(self, node: Node) -> bytes | None:
        content = self._edited[node.path]
        try:
            return None if content is None else self._editable(node).encode(content)
        except InputError as error:
            raise InputError(f"Cannot write {printable(node.path)}. {error}") from None

    def _is_touched(self, path: str) -> bool:
        return self._opened.get(path, ...) != self._edited.get(path, ...)

    def _check_text(self, edited: Contents) -> None:
        if marked := sorted(path for path in self._marked if has_marks(edited.get(path))):
            raise InputError(
                f"Choose between the lines marked theirs and yours in {named(marked)}."
            )
        for path in edited:
            if path not in self._opened:
                require_ordinary(self._client, path)
            above = next((each for each in paths.ancestors(path) if each in self._opened), None)
            if above and above not in edited:
                raise InputError(
                    f"The line of {printable(above)} is gone, but {printable(path)} is below it. "
                    "Remove both, or neither."
                )

    def _read_touched(self, job: Job) -> dict[str, Node]:
        """The touched nodes as they are now, in tree order, and those that new ones go below."""
        wanted = set(filter(self._is_touched, self._opened.keys() | self._edited.keys()))
        for path in self._edited.keys() - self._opened.keys():
            wanted.update(filter(self._opened.__contains__, paths.ancestors(path)))
        self._client.sync(self._values.top)
        nodes = read_nodes(self._client, sorted(wanted, key=tree_order), job)
        return {node.path: node for node in all_readable(self._client, nodes)}

    def _conflicts(self, node: Node) -> bool:
        """Whether the node is neither as it was opened nor as the text wants it."""
        if not self._is_touched(node.path):
            return node.stat is None
        now = self._editable(node).content if node.stat else ...
        return now not in (self._opened.get(node.path, ...), self._edited.get(node.path, ...))

    def _creates(self, new: list[str]) -> list[Change]:
        """The changes that create these nodes and their missing parents, as `create -p` does."""
        changes: dict[str, Change] = {}
        inherited: dict[str, Acl | None] = {}
        for path in new:
            data, parent = self._stored(Node(path)), paths.parent(path)
            if parent in changes:
                inherited[parent] = changes[parent].acl
            if parent not in inherited:
                for change in plan_create(self._client, path, data, None, parents=True).changes:
                    changes.setdefault(change.path, change)
                inherited[parent] = changes[path].acl
            changes[path] = Change(Action.CREATE, path, data, inherited[parent])
        return list(changes.values())

    def _check_deletes(self, removed: list[Node], creates: list[Change]) -> None:
        going = Counter(paths.parent(node.path) for node in removed)
        by_name = {paths.name(change.path): change for change in creates}
        by_content = {self._edited.get(change.path): change for change in creates if change.data}
        for node in removed:
            if node.stat and node.stat.num_children > going[node.path]:
                raise InputError(
                    f"{printable(node.path)} has children that were not in the file, so it is not "
                    "deleted. Put its line back, or use deleteall."
                )
            value = self._editable(node)
            twin = by_content.get(value.content) or by_name.get(paths.name(node.path))
            new_encoding = self._editable(Node(node.path)).encoding
            if twin and (twin.acl != node.acl or value.encoding not in ("", new_encoding)):
                raise InputError(
                    f"{printable(twin.path)} would not get the ACL or the encoding of "
                    f"{printable(node.path)}. Rename it with mv, which keeps both."
                )
