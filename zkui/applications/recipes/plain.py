"""Hand-made locks and elections: ephemeral sequential nodes, as in ZooKeeper's own recipes."""

from zkui.applications.contenders import LockKind, Sign

SIGNS = (
    Sign(r"(.*[-_])?read-", "plain", LockKind.READ_WRITE, "read", if_ephemeral=True),
    Sign(r"(.*[-_])?write-", "plain", LockKind.READ_WRITE, "write", if_ephemeral=True),
    Sign(r"(.*[-_])?n_", "plain", LockKind.ELECTION, if_ephemeral=True),
    Sign(r".*", "plain", LockKind.LOCK, if_ephemeral=True),
)
