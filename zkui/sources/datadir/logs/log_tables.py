"""The columns that index a log: a row for each transaction, and one for each step."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class _GrowingColumns:
    """Columns of one length that grow at their end. Each attribute is a column."""

    def __init__(self) -> None:
        self._storage: dict[str, NDArray[Any]] = dict(vars(self))
        self._length = self._capacity = 0

    def __len__(self) -> int:
        return self._length

    def reserve(self, capacity: int) -> None:
        """Make room for so many rows. Room that is never written takes no memory."""
        self._capacity = capacity
        for name, old in self._storage.items():
            storage = np.empty(capacity, old.dtype)
            storage[: self._length] = old[: self._length]
            self._storage[name] = storage
            setattr(self, name, storage[: self._length])

    def append(self, **columns: NDArray[Any]) -> None:
        start = self._length
        end = start + len(next(iter(columns.values())))
        if end > self._capacity:
            self.reserve(2 * end)
        for name, values in columns.items():
            storage = self._storage[name]
            storage[start:end] = values
            setattr(self, name, storage[:end])
        self._length = end

    def cut(self, length: int) -> None:
        """Keep the first rows. They are copied, so that columns handed out never change."""
        self._length = length
        self.reserve(self._capacity)


class TransactionTable(_GrowingColumns):
    def __init__(self) -> None:
        self.zxids = np.empty(0, np.int64)
        self.times = np.empty(0, np.int64)
        self.sessions = np.empty(0, np.int64)
        self.ops = np.empty(0, np.int8)
        self.sizes = np.empty(0, np.int32)
        self.offsets = np.empty(0, np.int64)
        super().__init__()


class StepTable(_GrowingColumns):
    """A row for each path written, in the order in which they took effect."""

    def __init__(self) -> None:
        self.transactions = np.empty(0, np.int32)
        """The index of the step's transaction."""
        self.ops = np.empty(0, np.int8)
        self.is_ephemeral = np.empty(0, np.bool_)
        self.places = np.empty(0, np.int32)
        """Where the step starts in its record."""
        self.path_sizes = np.empty(0, np.int32)
        self.data_sizes = np.empty(0, np.int32)
        """-1 for a null value, and for a step that writes none."""
        self.path_hashes = np.empty(0, np.uint64)
        self.parent_hashes = np.empty(0, np.uint64)
        super().__init__()
