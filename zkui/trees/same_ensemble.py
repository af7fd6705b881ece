"""Tells whether two clients see one node. Their profiles' hosts and chroots cannot tell."""

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.errors import ServerError
from zkui.znodes import paths
from zkui.znodes.stat import Stat

_MOST_ASKED = 8
"""One child would do, but it may be unreadable, or go meanwhile."""


def share_node(a: Client, b: Client, whole: str) -> bool:
    """Whether the node at this whole path was made by one transaction for both.

    That also holds for an ensemble that was restored from the other's data directory.
    """
    if a is b:
        return True
    if whole == paths.ROOT:
        # The real root is alike on every ensemble, so compare its children.
        (listed,) = a.send([requests.children(paths.outside(a.chroot, whole))])()
        names = () if isinstance(listed, ServerError) else listed[0]
        children = {paths.join(whole, name) for name in names} - {a.system_node}
        return any(share_node(a, b, child) for child in sorted(children)[:_MOST_ASKED])
    mine, theirs = _stat(a, whole), _stat(b, whole)
    if mine is None or theirs is None:
        return False
    return mine.czxid > 0 and (mine.czxid, mine.ctime) == (theirs.czxid, theirs.ctime)


def in_step(a: Client, b: Client) -> bool:
    """Whether both are at the same zxid, which tells one ensemble from a clone of it."""
    return a is b or _latest_zxid(a) <= _latest_zxid(b) <= _latest_zxid(a)


def _stat(client: Client, whole: str) -> Stat | None:
    client.sync()
    (stat,) = client.send([requests.stat(paths.outside(client.chroot, whole))])()
    return None if isinstance(stat, ServerError) else stat


def _latest_zxid(client: Client) -> int:
    client.sync()
    return client.seen_zxid
