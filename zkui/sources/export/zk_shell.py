"""Reads the JSON that zk-shell's `cp PATH json://…` writes: an object keyed by path."""

from functools import partial
from itertools import islice

from yaml import MappingStartEvent

from zkui.sources.export.contents import FileContents
from zkui.sources.export.document import Document, Value, shown
from zkui.sources.export.dumps import Dump, contents_of
from zkui.sources.export.tree_builder import TreeBuilder
from zkui.znodes import paths
from zkui.znodes.acl import ALL, AclEntry
from zkui.znodes.node import Node

_PERMISSIONS = {str(bits): bits for bits in range(ALL + 1)}


def recognises(document: Document) -> bool:
    """Whether this is a zk-shell dump. No key of plain configuration may hold a slash."""
    match [event for _, event in islice(document.preview(), 4)]:
        case [MappingStartEvent(), path, MappingStartEvent(), key]:
            is_path = getattr(path, "value", "").startswith("/")
            return is_path and getattr(key, "value", "") in ("content", "acls")
    return False


def read(document: Document, tree: TreeBuilder) -> FileContents:
    dump = Dump(document)
    for line, path in document.keys(document.next(), "a zk-shell dump"):
        fields = dump.fields(document.value(document.next()), shown(path), ["content"], ["acls"])
        acl = dump.acl(fields.get("acls"), "acls", partial(_entry, dump))
        tree.add(line, Node(path, dump.data(fields["content"], "content"), acl))
    contents = contents_of(document.source, tree)
    # The keys are the copy's paths: `cp /app json://!dump.json/` files /app itself under "/".
    contents.knows_root = contents.root != paths.ROOT
    return contents


def _entry(dump: Dump, value: Value) -> AclEntry:
    fields = dump.fields(value, "an ACL entry", ["perms", "id"])
    who = dump.fields(fields["id"], "'id'", ["scheme", "id"])
    bits = _PERMISSIONS.get(str(fields["perms"].content).removesuffix(".0"))
    if bits is None:
        raise dump.error(fields["perms"].line, f"'perms' must be a number from 0 to {ALL}.")
    return AclEntry(dump.text(who["scheme"], "scheme"), dump.text(who["id"], "id"), bits)
