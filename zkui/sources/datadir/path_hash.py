"""A 64-bit hash of a path, for one or for many at once. Snapshots and logs are joined by it."""

import hashlib
from mmap import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MULTIPLIER = 0x9E3779B97F4A7C15
_LONG_PATH = 512
"""Past this, a step for each eight bytes costs more than a step for each path."""
_MASKS = np.array([2 ** (8 * length) - 1 for length in range(9)], np.uint64)


def hash_path(path: str) -> int:
    return _hash_bytes(path.encode(errors="surrogatepass"))


def hash_paths(content: bytes | mmap, starts: NDArray[Any], lengths: NDArray[Any]) -> NDArray[Any]:
    """The `hash_path` of the paths at these places in at least eight bytes, as uint64."""
    hashes = lengths.astype(np.uint64) * np.uint64(_MULTIPLIER)
    for row in np.flatnonzero(lengths > _LONG_PATH).tolist():
        hashes[row] = _hash_bytes(content[starts[row] : starts[row] + lengths[row]])
    rows = np.flatnonzero((lengths > 0) & (lengths <= _LONG_PATH))
    positions, left, state = starts[rows].astype(np.int64), lengths[rows], hashes[rows]
    last = len(content) - 8
    words = np.ndarray(max(last + 1, 0), "<u8", content, strides=(1,))
    while len(rows):
        is_done = left <= 8
        if is_done.any():
            inside = np.minimum(positions, last)
            word = words[inside] >> ((positions - inside) * 8).astype(np.uint64)
            state = _mix(state ^ (word & _MASKS[np.minimum(left, 8)]))
            hashes[rows] = state
            rest = np.flatnonzero(~is_done)
            rows, positions, left, state = rows[rest], positions[rest], left[rest], state[rest]
        else:
            state = _mix(state ^ words[positions])
        positions += 8
        left -= 8
    return hashes


def _mix(state: NDArray[Any]) -> NDArray[Any]:
    state *= np.uint64(_MULTIPLIER)
    state ^= state >> np.uint64(29)
    return state


def _hash_bytes(path: bytes) -> int:
    if len(path) > _LONG_PATH:
        return int.from_bytes(hashlib.blake2b(path, digest_size=8).digest())
    state = len(path) * _MULTIPLIER % 2**64
    for start in range(0, len(path), 8):
        state = (state ^ int.from_bytes(path[start : start + 8], "little")) * _MULTIPLIER % 2**64
        state ^= state >> 29
    return state
