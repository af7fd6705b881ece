"""Learns how large a request a server takes.

No server tells its `jute.maxbuffer` or `largeRequestMaxBytes`. Past either, it just drops the
connection.
"""

import threading
from collections.abc import Callable, Iterator, Sequence

SMALL = 4096
"""A request of this size is sent without asking first, unless the server has refused one."""

LEAST = 1024
"""The lowest limit that a profile can name, and that a server is expected to have."""
_FIRST_PROBE = 60_000
_STEP = 4
_MOST_AHEAD = 2**20
"""How far a probe may exceed the wanted size. The server holds all of it in memory."""
_LOG_MARGIN = 1024
"""How far a transaction may exceed jute.maxbuffer. From 3.5.7 the default is more."""

TRANSACTION_OVERHEAD = 44
"""The header of a logged transaction, and from 3.6 its digest."""


class RequestLimit:
    """What is known of one connection's server. Sizes count a request's header, not its length.

    `probe` sends a harmless request of a given size, and says whether it was answered.
    """

    def __init__(self, ceiling: int, probe: Callable[[int], bool]) -> None:
        self._ceiling, self._probe = ceiling, probe
        self._accepted, self._refused = min(LEAST, ceiling), ceiling + 1
        self._lock = threading.RLock()

    @property
    def is_lowered(self) -> bool:
        """Whether the server has refused a size that the profile allows."""
        return self._refused <= self._ceiling

    def has_accepted(self, size: int) -> bool:
        return size <= self._accepted

    def accepts(self, size: int) -> bool:
        """Whether the server takes exactly this size. It is asked unless that is known."""
        if size <= self._accepted:
            return True
        with self._lock:
            if not self.is_lowered and self._accepted < size <= self._ceiling:
                # Asking for more settles the sizes that the same job will want next.
                ahead = min(size * _STEP, size + _MOST_AHEAD)
                self._try(min(max(ahead, _FIRST_PROBE), self._ceiling))
            while self._accepted < size < self._refused:
                self._try(max(size, (self._accepted + self._refused) // 2))
            return size <= self._accepted

    def allows(self, size: int) -> bool:
        """Like `accepts`, but a small request is assumed to fit."""
        return (size <= SMALL and size < self._refused) or self.accepts(size)

    def can_read_back(self, logged: int) -> bool:
        """Whether a follower, and a server that restarts, can read a transaction of this size."""
        return self.accepts(logged - _LOG_MARGIN)

    def can_log(self, request: int, logged: int) -> bool:
        """Like `can_read_back`, for a request that the server must also accept."""
        return logged <= request + _LOG_MARGIN or self.can_read_back(logged)

    def up_to(self, wanted: int) -> int:
        """`wanted` if the server takes that, or else a size near the largest that it does.

        The server is asked, once, about a size over a few kB. So want no more than the job needs.
        """
        wanted = min(wanted, self._ceiling)
        if wanted <= self._accepted or (not self.is_lowered and self.allows(wanted)):
            return wanted
        with self._lock:
            while self._accepted < min(wanted, self._refused // _STEP):
                self._try(self._refused // _STEP)
            return min(wanted, self._accepted)

    def refusal(self, size: int) -> str:
        """The end of an error message about a size that is not accepted."""
        if size > self._ceiling:
            return (
                f"the server takes {self._ceiling:,}. If its jute.maxbuffer is larger, set "
                "max_request in the profile, or for the shell -Djute.maxbuffer in CLIENT_JVMFLAGS."
            )
        return (
            "the server takes less: its jute.maxbuffer or largeRequestMaxBytes is lower, or on "
            "ClickHouse Keeper its max_request_size."
        )

    def _try(self, size: int) -> None:
        if self._accepted < size < self._refused:
            if self._probe(size):
                self._accepted = size
            else:
                self._refused = size


def split_to_fit(sizes: Sequence[int], room: int, most: int) -> Iterator[slice]:
    """Runs of up to `most` items that together fit in `room`. A larger item goes alone."""
    start = total = 0
    if len(sizes) > most or sum(sizes) > room:
        for index, size in enumerate(sizes):
            if index > start and (total + size > room or index - start == most):
                yield slice(start, index)
                start, total = index, 0
            total += size
    if sizes:
        yield slice(start, len(sizes))
