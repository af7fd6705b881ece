"""64-bit hashes of paths, worked out for many paths at once."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

_WORD = 8
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_WORD + 1)], np.uint64)
_PLACE_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_MIX_FACTOR = np.uint64(0xD6E8FEB86659FD93)

Hashes = NDArray[np.uint64]
Integers = NDArray[np.int64]


def hash_path(path: str) -> np.uint64:
    hashes: Hashes = hash_paths([path])
    return np.uint64(hashes[0])


def hash_paths(paths: Sequence[str]) -> Hashes:
    encoded = [path.encode(errors="surrogateescape") for path in paths]
    sizes = np.array([len(path) for path in encoded], np.int64)
    buffer = np.frombuffer(b"".join(encoded) + bytes(_WORD), np.uint8)
    return hash_spans(buffer, np.cumsum(sizes) - sizes, sizes)


def hash_spans(buffer: NDArray[np.uint8], starts: Integers, sizes: Integers) -> Hashes:
    """The hashes of paths in a buffer, which must go on for 8 bytes after each."""
    hashes = np.empty(len(starts), np.uint64)
    for group, words in _read_words(buffer, starts, sizes):
        hashes[group] = _mix(words)
    return hashes


def hash_spans_and_parents(
    buffer: NDArray[np.uint8], starts: Integers, sizes: Integers
) -> tuple[Hashes, Hashes]:
    """As `hash_spans`, with the hash of each path's parent. The root's parent is the empty path."""
    hashes, parents = np.empty((2, len(starts)), np.uint64)
    for group, words in _read_words(buffer, starts, sizes):
        hashes[group] = _mix(words)
        texts = np.ascontiguousarray(words.T).view(f"S{_WORD * len(words)}")[:, 0]
        parent_sizes = np.maximum(np.strings.rfind(texts, b"/"), sizes[group] > 1)
        words = words[: int(parent_sizes.max()) // _WORD + 1]
        parents[group] = _mix(_cut(words, parent_sizes))
    return hashes, parents


def _read_words(
    buffer: NDArray[np.uint8], starts: Integers, sizes: Integers
) -> Iterator[tuple[Integers, Hashes]]:
    """Groups of paths of similar length, each as a matrix of words with a column for a path."""
    all_words: Hashes = np.ndarray((len(buffer) - _WORD + 1,), "<u8", buffer, strides=(1,))
    left, limit = np.arange(len(starts)), 64
    while len(left):
        fits = sizes[left] <= limit
        group, left, limit = left[fits], left[~fits], limit * 2
        if len(group):
            group_sizes = sizes[group]
            places = np.arange(0, max(int(group_sizes.max()), 1), _WORD)[:, None] + starts[group]
            yield group, _cut(all_words[np.minimum(places, len(all_words) - 1)], group_sizes)


def _cut(words: Hashes, sizes: Integers) -> Hashes:
    """Zero what follows each path."""
    for_all = int(sizes.min()) // _WORD
    places = np.arange(for_all, len(words))[:, None] * _WORD
    words[for_all:] &= _MASKS.take(sizes - places, mode="clip")
    return words


def _mix(words: Hashes) -> Hashes:
    # A word of zeros adds nothing, so the hash does not depend on the matrix's height.
    mixed = words ^ (words >> 32)
    mixed *= np.arange(1, 2 * len(words), 2, dtype=np.uint64)[:, None] * _PLACE_FACTOR
    mixed ^= mixed >> 29
    mixed *= _MIX_FACTOR
    mixed ^= mixed >> 32
    hashes: Hashes = mixed.sum(axis=0)
    return hashes
