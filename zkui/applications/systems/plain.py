"""Hand-made locks, elections and queues: sequential nodes, as in ZooKeeper's own recipes."""

from zkui.applications.contenders import LockKind, NamePattern
from zkui.applications.system import System

_PATTERNS = (
    NamePattern("qn-", "plain", LockKind.QUEUE),
    NamePattern(r"(.*[-_])?read-", "plain", LockKind.READ_WRITE, "read", only_if_ephemeral=True),
    NamePattern(r"(.*[-_])?write-", "plain", LockKind.READ_WRITE, "write", only_if_ephemeral=True),
    NamePattern(r"(.*[-_])?n_", "plain", LockKind.ELECTION, only_if_ephemeral=True),
    NamePattern(r".*", "plain", LockKind.LOCK, only_if_ephemeral=True),
)

SYSTEM = System("plain", lock_patterns=_PATTERNS)
