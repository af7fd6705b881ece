"""The checks of `doctor`: each one's name, what it finds, and the cure."""

from enum import Enum
from typing import NamedTuple

NEAR = 0.8
"""The share of a limit from which a check warns."""


class CheckText(NamedTuple):
    title: str
    cure: str


class DoctorCheck(Enum):
    """The checks, in the order in which findings of one severity are shown."""

    MEMBERS = CheckText(
        "The ensemble is not healthy",
        "Bring the missing members back before another fails.",
    )
    EPHEMERALS = CheckText(
        "Sessions with too many ephemerals to close",
        "Do not stop the client yet. From ZooKeeper 3.6 a session's close lists all of its "
        "ephemerals, and past the limit followers drop out and servers cannot restart. First "
        "delete some of the nodes, or raise jute.maxbuffer on every server.",
    )
    VALUES = CheckText(
        "Values near the size limit",
        "Past the limit a write or a read drops the connection. Split or compress the value, or "
        "raise jute.maxbuffer on every server and client, and give it to --max-buffer.",
    )
    CHILDREN = CheckText(
        "Parents too wide for a Java client to list",
        "Past the limit a Java client loses its connection at each listing. Delete stale "
        "children, or raise jute.maxbuffer on the clients.",
    )
    COUNTERS = CheckText(
        "Sequence counters near overflow",
        "At 2,147,483,647 sequential names repeat or turn negative, which breaks locks and queues. "
        "Point the application at a new parent, or if it does not rely on old numbers, stop it "
        "and create the parent anew.",
    )
    DATA_VERSIONS = CheckText(
        "Data versions near overflow",
        "Past 2,147,483,647 a version turns negative, which clients may take for 'any' or 'none'. "
        "Stop the application and create the node anew, unless it uses the version as an id.",
    )
    ZXID = CheckText(
        "The zxid's counter is near overflow",
        "When it overflows the leader resigns, and every client waits for an election. Restart "
        "the leader at a quiet time: the new epoch counts from 0.",
    )
    EPOCH = CheckText(
        "The zxid's epoch is near overflow",
        "Past 2,147,483,647 zxids turn negative. Copy the tree to a new ensemble with `zkui copy`, "
        "and restart every client.",
    )
    QUOTAS = CheckText(
        "Quotas nearly full",
        "With enforceQuota, writes fail at a hard limit. Past a soft one the server only logs. "
        "Delete what is stale, or raise the limit.",
    )
    SECRETS = CheckText(
        "Secrets that anyone can read",
        "Log in as the application, close the node to others, and change the secret.",
    )
    ACLS = CheckText(
        "Nodes that anyone can write, below a protected node",
        "ACLs are not inherited. Log in as the application and close these nodes to others, and "
        "have it give an ACL to each node that it creates.",
    )
    VOTERS = CheckText(
        "An even number of voters",
        "Add a voter, or make one an observer.",
    )
    VERSIONS = CheckText(
        "Mixed versions",
        "Finish the rolling upgrade. An older member may not understand what a newer one writes.",
    )
    FSYNC = CheckText(
        "Slow fsync",
        "Every write waits for it, and a long one expires sessions. Give dataLogDir a disk of its "
        "own. The figures count from the server's start, or from `4lw srst`.",
    )

    @property
    def word(self) -> str:
        """Its name for --skip and in JSON."""
        return self.name.lower().replace("_", "-")


BY_WORD = {check.word: check for check in DoctorCheck}
