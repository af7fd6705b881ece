"""Recognises ClickHouse Keeper and reads its feature flags, with ordinary reads alone.

Keeper ends the session over an operation that it does not know, so it must never be sent one.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from zkui.connections import replies, requests
from zkui.connections.errors import NoNode
from zkui.connections.requests import Request
from zkui.znodes import paths

SYSTEM = "/keeper"

_FIRST_API_WITH_MULTI_READ = b"2"
_LEAST_ZOOKEEPER_SESSION = 2**32


class FeatureFlag(IntEnum):
    """Positions in /keeper/feature_flags, named as in Keeper's configuration."""

    MULTI_READ = 1
    PERSISTENT_WATCHES = 7
    CREATE_TTL = 12
    CREATE_CONTAINER = 13


class KeeperFeatures(NamedTuple):
    """What one Keeper has switched on."""

    bitmap: bytes

    def has(self, flag: FeatureFlag) -> bool:
        byte, bit = divmod(flag, 8)
        return byte < len(self.bitmap) and bool(self.bitmap[byte] & 0x80 >> bit)

    @property
    def names_changed_nodes(self) -> bool:
        """Whether a recursive watch reports the changed node. Before 26.10 it gave its own path.

        No flag says so. The nearest sign is the third byte of flags, which 26.12 has.
        """
        return len(self.bitmap) >= 3


def may_be_keeper(session_id: int, password: bytes) -> bool:
    """Whether a handshake is unlike ZooKeeper's, whose ids hold a time and passwords are random."""
    return 0 <= session_id < _LEAST_ZOOKEEPER_SESSION or not any(password)


def questions(chroot: str) -> list[Request[Any]]:
    """The reads whose replies `features_from` takes."""
    return [
        requests.get(paths.outside(chroot, f"{SYSTEM}/api_version")),
        requests.get(paths.outside(chroot, f"{SYSTEM}/feature_flags")),
        requests.stat(paths.outside(chroot, paths.SYSTEM)),
    ]


def features_from(answers: Sequence[bytes]) -> KeeperFeatures | None:
    """None if the server is ZooKeeper after all."""
    api_version, flags = map(_built_in_value, answers[:2])
    if flags is not None:
        return KeeperFeatures(flags)
    if api_version is not None:
        has_multi_read = api_version >= _FIRST_API_WITH_MULTI_READ
        return KeeperFeatures(bytes([0x80 >> FeatureFlag.MULTI_READ]) if has_multi_read else b"")
    # The oldest have neither node, but every ZooKeeper has /zookeeper.
    return KeeperFeatures(b"") if replies.error_code(answers[2]) == NoNode.code else None


def _built_in_value(reply: bytes) -> bytes | None:
    """The data of a node that no client created, as one of the same name on ZooKeeper would be."""
    if replies.error_code(reply):
        return None
    data, stat = replies.value(reply)
    return data if stat.czxid == 0 else None
