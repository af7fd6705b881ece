"""Decides whether the node at a path is still the one that an entry wrote."""

from zkui.connections.requests import ANY_VERSION
from zkui.writes.undo.changes_by_undo import ChangesByUndo
from zkui.writes.undo.effects import Effect, adds_readers, was_set_between
from zkui.znodes.node import Node


def is_same_node(effect: Effect, node: Node, undos: ChangesByUndo) -> bool:
    """Whether it is that node, or one that an undo brought back in its place.

    A version says nothing here, since a node that is made again counts from 0 once more.
    """
    assert node.stat
    if node.stat.czxid == effect.czxid:
        return True
    original = undos.original_of(node)
    if original is None:
        # An undo restored it from a version 1 entry. Its value and ACL have to decide.
        return True
    if effect.czxid is not None:
        return undos.original(node.path, effect.czxid) in (original, None) and (
            undos.restored(node)
        )
    if effect.last_zxid is not None:
        # The entry has no czxid, but a node that is older than the write was there for it.
        return original <= effect.last_zxid
    if effect.change.sent_after or not effect.existed or effect.entry.fingerprint.session:
        # An unanswered create, whose node is told by its value and its ACL.
        return True
    return node.stat.ctime <= effect.entry.time * 1000


def shows_later_value(effect: Effect, node: Node, undos: ChangesByUndo) -> bool:
    """Whether putting back the ACL would let more readers see a value that was written under it."""
    assert node.stat
    old_acl = effect.change.old_acl
    if effect.wrote_data or not old_acl or not node.acl or not adds_readers(node.acl, old_acl):
        return False
    if effect.first_zxid is None:
        is_later = node.stat.mtime > effect.entry.time * 1000
    else:
        is_later = node.stat.mzxid > effect.first_zxid
    if not (is_later and undos.wrote(node)):
        return is_later
    # An undo put this value back, which may have been someone else's all the same.
    first = undos.first_replacements().get(node.path)
    return first is not None and (
        first.old_data != node.data or was_set_between(effect.change, first)
    )


def shows_earlier_value(effect: Effect, node: Node, undos: ChangesByUndo) -> bool:
    """Whether the old value could come back under an ACL that lets more readers see it.

    The record of a `set` has only the ACL's version. The ACL itself is known where zkui was the
    next to replace it. After anyone else's change, it has to be taken as wider.
    """
    assert node.stat
    change = effect.change
    if not effect.wrote_data or node.data == change.old_data or not change.old_data:
        return False
    if change.old_acl or change.aversion == ANY_VERSION or node.path in undos.set_acls:
        return False
    if node.stat.aversion == change.aversion and effect.czxid in (None, node.stat.czxid):
        return False
    first = undos.first_acl_changes().get(node.path)
    if first is None or first.aversion not in (change.aversion, ANY_VERSION):
        return True
    return bool(first.old_acl and node.acl and adds_readers(first.old_acl, node.acl))
