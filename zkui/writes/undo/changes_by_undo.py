"""Tells zkui's own undos from other clients' writes, since an undo gives a node new zxids."""

import functools
from collections import defaultdict

from zkui.writes.plan import Action
from zkui.writes.undo.history import History
from zkui.writes.undo.journal import open_journal
from zkui.znodes.node import Node


class ChangesByUndo:
    """What undos have done since the entries from `first` to `last`."""

    def __init__(self, history: History, first: int, last: int) -> None:
        self.restored_in = functools.cache(history.restored_in)
        self._is_reverting = functools.cache(functools.partial(history.is_reverting, after=first))
        self.first_replacements = functools.cache(
            functools.partial(history.first_replacements, after=first)
        )
        self.first_acl_changes = functools.cache(
            functools.partial(history.first_acl_changes, after=last)
        )
        self._unanswered: defaultdict[str, set[bytes]] = defaultdict(set)
        for change in history.unanswered_reverting(after=first):
            self._unanswered[change.path].add(change.data or b"")
        self.set_acls = {
            change.path
            for attempt in history.unfinished_undos(first, last)
            for _, changes in open_journal().batches(attempt)
            for change in changes
            if change.action is Action.SET_ACL
        }
        """Where earlier tries to undo these very entries changed an ACL."""

    def wrote(self, node: Node) -> bool:
        """Whether the node's value was last written by an undo, or by an entry that is undone."""
        # An undo that is not recorded keeps no values, so an empty one stands for any.
        unanswered = self._unanswered.get(node.path, set())
        return node.stat is not None and (
            self._is_reverting(node.stat.mzxid) or not unanswered.isdisjoint({b"", node.data})
        )

    def restored(self, node: Node) -> bool:
        """Whether an undo created the node."""
        if node.stat is None:
            return False
        in_doubt = node.path in self.restored_in(None)
        return node.path in self.restored_in(node.stat.czxid) or (in_doubt and self.wrote(node))

    def original(self, path: str, czxid: int) -> int | None:
        """The czxid that a node had before any undo brought it back, if that is on record."""
        while restored := self.restored_in(czxid).get(path):
            if restored[0] is None or restored[0] >= czxid:
                return None
            czxid = restored[0]
        return czxid

    def original_of(self, node: Node) -> int | None:
        """The same for a node that is there now, which an unanswered undo may have made."""
        assert node.stat
        czxid: int | None = node.stat.czxid
        if node.path not in self.restored_in(czxid) and self.restored(node):
            czxid = self.restored_in(None)[node.path][0]
        return czxid and self.original(node.path, czxid)
