"""One node's children, in the order and with the filter that the user chose."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

from zkui.znodes import names as name_lists
from zkui.znodes import percent_encoding
from zkui.znodes.stat import Stat

WIDE = 5_000
"""Above this many children, a node is sorted by code point only, and relisted sparingly."""


class Order(StrEnum):
    NAME = "name"
    REVERSED = "name, reversed"
    NEWEST = "last change"
    LARGEST = "size"
    MOST_CHILDREN = "children"

    @property
    def needs_stats(self) -> bool:
        return self in _STAT_KEYS


_STAT_KEYS: dict[Order, Callable[[Stat], int]] = {
    Order.NEWEST: lambda stat: stat.mzxid,
    Order.LARGEST: lambda stat: stat.data_length,
    Order.MOST_CHILDREN: lambda stat: stat.num_children,
}


class Arrangement(NamedTuple):
    """How the user has sorted and filtered a node's children."""

    order: Order = Order.NAME
    filter: str = ""


class Listing:
    """A node's children as shown. Immutable, so the screen reads it while the next is made."""

    def __init__(
        self,
        names: list[str],
        arrangement: Arrangement,
        read_stats: Callable[[Sequence[str]], Sequence[Stat | None]],
        *,
        readable: bool = True,
    ) -> None:
        self.names = names
        """All the children, sorted by code point."""
        self.arrangement, self.readable = arrangement, readable
        shown = (
            percent_encoding.containing(arrangement.filter, names) if arrangement.filter else names
        )
        self._positions: dict[str, int] | None = None
        if len(shown) <= WIDE:
            shown = name_lists.sort_naturally(shown)
            if key := _STAT_KEYS.get(arrangement.order):
                weights = [key(stat) if stat else -1 for stat in read_stats(shown)]
                shown.sort(key=dict(zip(shown, weights, strict=True)).__getitem__, reverse=True)
            self._positions = {name: index for index, name in enumerate(shown)}
        self._shown = shown

    def __len__(self) -> int:
        return len(self._shown)

    def __getitem__(self, index: int) -> str:
        return self._shown[self._flipped(index)]

    def has(self, name: str) -> bool:
        """Whether there is such a child, even if the filter hides it."""
        index = bisect_left(self.names, name)
        return self.names[index : index + 1] == [name]

    def position(self, name: str) -> int | None:
        if self._positions is not None:
            index = self._positions.get(name)
        else:
            index = bisect_left(self._shown, name)
            index = index if self._shown[index : index + 1] == [name] else None
        return None if index is None else self._flipped(index)

    def _flipped(self, index: int) -> int:
        return len(self) - 1 - index if self.arrangement.order is Order.REVERSED else index
