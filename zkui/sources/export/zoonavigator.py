"""Reads ZooNavigator's exports: a JSON list of trees, each `{"h": node, "t": [trees]}`."""

from itertools import islice

from yaml import MappingStartEvent, SequenceEndEvent, SequenceStartEvent

from zkui.sources.export import limits
from zkui.sources.export.contents import FileContents
from zkui.sources.export.document import Document, Event, Value
from zkui.sources.export.dumps import Dump, contents_of
from zkui.sources.export.tree_builder import TreeBuilder
from zkui.znodes import acl as acls
from zkui.znodes.acl import AclEntry
from zkui.znodes.node import Node, Presence
from zkui.znodes.printable import printable

_PERMISSIONS = {
    "create": acls.CREATE,
    "read": acls.READ,
    "write": acls.WRITE,
    "delete": acls.DELETE,
    "admin": acls.ADMIN,
}
_EPHEMERALS = (
    "ZooNavigator does not mark ephemeral nodes, so any that it exported become persistent. "
    "Leave locks and registrations out with --exclude."
)


def recognises(document: Document) -> bool:
    match [event for _, event in islice(document.preview(), 3)]:
        case [SequenceStartEvent(), MappingStartEvent(), key]:
            return getattr(key, "value", "") in ("h", "t")
    return False


def read(document: Document, tree: TreeBuilder) -> FileContents:
    _Trees(document, tree).read(document.next(), 0)
    contents = contents_of(document.source, tree)
    # Paths begin at each exported node's own name, wherever it was.
    contents.knows_root = False
    if contents.nodes[0].presence is Presence.IMPLIED:
        placing = "The export holds several nodes, which become children of the destination."
    else:
        placing = f"The destination takes the place of {printable(contents.root)} in the export."
    contents.notes += [placing, _EPHEMERALS]
    return contents


class _Trees:
    def __init__(self, document: Document, tree: TreeBuilder) -> None:
        self._document, self._tree, self._dump = document, tree, Dump(document)

    def read(self, start: Event, depth: int) -> None:
        document, line = self._document, start.start_mark.line
        if type(start) is not SequenceStartEvent:
            raise document.error(line, "'t' must be a list, in [brackets].")
        if depth > limits.MAX_TREE_DEPTH:
            problem = f"nested deeper than the limit of {limits.MAX_TREE_DEPTH} levels."
            raise document.error(line, problem)
        while type(event := document.next()) is not SequenceEndEvent:
            keys = []
            for _, key in document.keys(event, "a tree"):
                keys.append(key)
                if key == "h":
                    self._add(document.value(document.next()))
                elif key == "t":
                    self.read(document.next(), depth + 1)
                else:
                    break
            if sorted(keys) != ["h", "t"]:
                problem = "a tree has two keys: 'h', its node, and 't', its children."
                raise document.error(event.start_mark.line, problem)

    def _add(self, value: Value) -> None:
        dump = self._dump
        fields = dump.fields(value, "a node", ["path", "data"], ["acl"])
        acl = dump.acl(fields.get("acl"), "acl", self._entry)
        node = Node(dump.text(fields["path"], "path"), dump.data(fields["data"], "data"), acl)
        self._tree.add(value.line, node)

    def _entry(self, value: Value) -> AclEntry:
        dump = self._dump
        fields = dump.fields(value, "an ACL entry", ["scheme", "id", "permissions"])
        items = dump.items(fields["permissions"], "permissions")
        words = {dump.text(item, "permissions").lower() for item in items}
        if not words <= _PERMISSIONS.keys():
            raise dump.error(value.line, f"the permissions are {', '.join(_PERMISSIONS)}.")
        bits = sum(_PERMISSIONS[word] for word in words)
        return AclEntry(dump.text(fields["scheme"], "scheme"), dump.text(fields["id"], "id"), bits)
