"""Hand-made locks and elections: ephemeral sequential nodes, as in ZooKeeper's own recipes."""

from zkui.applications.contenders import LockKind, NamePattern

PATTERNS = (
    NamePattern(r"(.*[-_])?read-", "plain", LockKind.READ_WRITE, "read", only_if_ephemeral=True),
    NamePattern(r"(.*[-_])?write-", "plain", LockKind.READ_WRITE, "write", only_if_ephemeral=True),
    NamePattern(r"(.*[-_])?n_", "plain", LockKind.ELECTION, only_if_ephemeral=True),
    NamePattern(r".*", "plain", LockKind.LOCK, only_if_ephemeral=True),
)
