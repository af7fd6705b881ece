"""Reads many steps of a log at once."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zkui.sources.datadir.logs.log_steps import HAS_ACL, HAS_DATA, skip_acls
from zkui.sources.datadir.logs.log_window import LogWindow
from zkui.sources.datadir.logs.transactions import CREATES, DELETES, Op, Step
from zkui.sources.datadir.path_hashes import Integers
from zkui.sources.datadir.records import RecordReader, decode_string
from zkui.znodes.acl import Acl

_OPS = {op.value: op for op in Op}


class StepColumns(NamedTuple):
    paths: list[str]
    values: list[bytes | None]
    acls: list[Acl | None]
    numbers: NDArray[np.int32]
    """The parent's counter for a create, and the new version for a set."""
    ttls: Integers


class StepsInWindow(NamedTuple):
    """Some rows of the step table, and the bytes that they describe."""

    window: LogWindow
    starts: Integers
    ops: NDArray[np.int8]
    is_ephemeral: NDArray[np.bool_]
    path_sizes: NDArray[np.int32]
    data_sizes: NDArray[np.int32]

    def paths(self) -> list[str]:
        return list(map(decode_string, self._pieces(self.starts + 4, self.path_sizes)))

    def values(self) -> list[bytes | None]:
        sizes = np.maximum(self.data_sizes, 0)
        values: list[bytes | None] = [*self._pieces(self.starts + 8 + self.path_sizes, sizes)]
        for place in np.flatnonzero(self.data_sizes < 0).tolist():
            values[place] = None
        return values

    def columns(self) -> StepColumns:
        window, ops = self.window, self.ops
        acl_starts = self.starts + 4 + self.path_sizes
        acl_starts += HAS_DATA[ops] * (4 + np.maximum(self.data_sizes, 0))
        tails = skip_acls(window, acl_starts, HAS_ACL[ops], np.full(len(ops), window.size))
        acls = list(map(_decode_acl, self._pieces(acl_starts, tails - acl_starts)))
        numbers = window.integers(tails + (ops == Op.CREATE)) * ~np.isin(ops, DELETES)
        ttls = window.integers(tails + 4) << 32 | window.integers(tails + 8) & 0xFFFFFFFF
        ttls *= ops == Op.CREATE_TTL
        return StepColumns(self.paths(), self.values(), acls, numbers.astype(np.int32), ttls)

    def steps(self) -> Iterator[Step]:
        paths, values, acls, numbers, ttls = self.columns()
        counters = numbers * np.isin(self.ops, CREATES)
        rest = map(np.ndarray.tolist, (numbers - counters, counters, self.is_ephemeral, ttls))
        return map(Step, map(_OPS.get, self.ops.tolist()), paths, values, acls, *rest)

    def _pieces(self, starts: Integers, sizes: NDArray[np.int32] | Integers) -> list[bytes]:
        content = self.window.content
        spans = zip(starts.tolist(), (starts + sizes).tolist(), strict=True)
        return [content[start:end] for start, end in spans]


@functools.lru_cache(maxsize=256)
def _decode_acl(content: bytes) -> Acl | None:
    """Decode an ACL that the index has found to be well formed."""
    return RecordReader(Path(), content).acl() if content else None
