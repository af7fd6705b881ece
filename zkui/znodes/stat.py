"""A znode's metadata."""

from typing import NamedTuple

NO_ZXID = -1
"""In a stat that was made up for a node in a file, and in an older server's watch events."""

COUNTER_RANGE = 2**31
"""How many values a sequence counter can have."""


class Stat(NamedTuple):
    """A node's stat, with its fields in the order of the wire format."""

    czxid: int
    mzxid: int
    ctime: int
    mtime: int
    version: int
    cversion: int
    aversion: int
    ephemeral_owner: int
    data_length: int
    num_children: int
    pzxid: int

    @property
    def is_ephemeral(self) -> bool:
        # Session ids are negative on servers whose id is 128 or more.
        return self.ephemeral_owner != 0

    @property
    def next_sequence(self) -> int:
        """The number that the next sequential child gets: how many children were ever created.

        The server reports twice that, less the children, in 32 bits: negative from 2**30 on.
        """
        return (self.cversion + self.num_children) // 2 % COUNTER_RANGE


def split_zxid(zxid: int) -> tuple[int, int]:
    """The leader's epoch and the transaction counter within it."""
    return divmod(zxid, 2**32)


def hex_id(number: int) -> str:
    """A zxid or session id as the server logs it: unsigned and in hex."""
    return hex(number % 2**64)
