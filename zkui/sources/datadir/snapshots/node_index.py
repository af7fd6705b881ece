"""Finds every node record of a snapshot, with no Python step for each.

A record can only be found from the one before it. So every place in a window of the file that looks
like a record's start is measured at once, and the true ones are those that the first leads to.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zkui.errors import InputError
from zkui.sources.datadir import limits
from zkui.sources.datadir.path_hashes import hash_path, hash_spans
from zkui.sources.datadir.records import DamagedFile
from zkui.sources.datadir.snapshots.snapshot_file import ChecksumReader
from zkui.znodes.printable import printable

Column = NDArray[Any]

STAT_FIELDS = np.dtype(
    [
        *((name, ">i8") for name in ("acl_key", "czxid", "mzxid", "ctime", "mtime")),
        *((name, ">i4") for name in ("version", "counter", "aversion")),
        *((name, ">i8") for name in ("owner", "pzxid")),
    ]
)
"""What follows a node's data."""
STAT_BYTES = STAT_FIELDS.itemsize
_WINDOW = 2**20
_SLASH = ord("/")
_BAD_RECORD = (
    f"a node has a false length, no path, a path of over {limits.MAX_PATH_BYTES:,} bytes "
    f"or a value of over {limits.MAX_VALUE_BYTES:,}"
)


class NodeIndex(NamedTuple):
    """Columns with a row for each node, in the file's order."""

    offsets: Column
    """It has one more row: where the nodes end."""
    path_lengths: Column
    """0 for the root."""
    data_lengths: Column
    """-1 for null data."""
    hashes: Column
    """The `hash_path` of each path."""
    parents: Column
    """-1 for the root."""
    ends: Column
    """The first index after each node's subtree."""
    owned: Column
    """The indexes of the ephemeral, container and TTL nodes only."""
    owners: Column
    """The stored ephemeralOwner of each of `owned`."""
    highest_zxid: int
    """In any stat. A later setACL or delete may have left no zxid."""


def values_at(content: bytes, positions: Column, layout: Any) -> Column:
    """The values of a NumPy type that start at these bytes."""
    size = np.dtype(layout).itemsize
    # NumPy copies plain bytes much faster than fields.
    everywhere = np.ndarray(max(len(content) - size + 1, 0), f"V{size}", content, strides=(1,))
    values: Column = everywhere[positions].view(layout)
    return values


def index_nodes(file: ChecksumReader, position: int, end: int) -> NodeIndex:
    # A bytearray grows in place, where joining arrays would take twice the memory.
    parts: defaultdict[str, bytearray] = defaultdict(bytearray)
    count = highest_zxid = 0
    while position < end:
        columns, position, zxid = _scan_window(file, position, end, count)
        highest_zxid = max(highest_zxid, zxid)
        count += len(columns["offsets"])
        if count > limits.MAX_NODES:
            problem = f"{file.path} has more nodes than the limit of {limits.MAX_NODES:,}."
            raise InputError(printable(problem))
        for name, column in columns.items():
            parts[name] += column.data
    if not count:
        raise DamagedFile(file.path, position, "it has no root node")
    parts["offsets"] += np.int64(position).tobytes()
    whole = {name: np.frombuffer(parts.pop(name), column.dtype) for name, column in columns.items()}
    whole["hashes"][0] = hash_path("/")
    parents, ends = _link(whole.pop("depths"))
    is_misplaced = (parents < 0) | (whole["path_lengths"][parents] != whole.pop("parent_lengths"))
    is_misplaced[0] = False
    if is_misplaced.any():
        offset = int(whole["offsets"][is_misplaced.argmax()])
        raise DamagedFile(file.path, offset, "a node does not follow its parent")
    return NodeIndex(**whole, parents=parents, ends=ends, highest_zxid=highest_zxid)


def _scan_window(
    file: ChecksumReader, base: int, limit: int, count: int
) -> tuple[dict[str, Column], int, int]:
    """The columns of some records from `base`, where they end, and their highest zxid."""
    first_path = min(int.from_bytes(file[base : base + 4]), limits.MAX_PATH_BYTES)
    window = file[base : min(base + first_path + _WINDOW, limit)]
    octets = np.frombuffer(window, np.uint8)
    # Counted from byte 4, so that each is also the start of a record if its path begins there.
    slashes = np.flatnonzero(octets[4:] == _SLASH)
    if count == 0:
        if not window.startswith(bytes(4)):
            raise DamagedFile(file.path, base, "the root node is missing")
        slashes = np.concatenate(([0], slashes))  # The root's path is empty.
    lengths = values_at(window, slashes, ">u4")
    ranks = np.flatnonzero(lengths <= limits.MAX_PATH_BYTES)
    starts, path_lengths = slashes[ranks], lengths[ranks].astype(np.int32)
    # The hash reads eight bytes past a path.
    fits = (starts + path_lengths + 12 <= len(window)) & (path_lengths > 1)
    fits[:1] |= count == 0 and len(window) >= 12
    ranks, starts, path_lengths = ranks[fits], starts[fits], path_lengths[fits]
    data_lengths = values_at(window, starts + 4 + path_lengths, ">i4").astype(np.int32)
    stops = starts + path_lengths + np.maximum(data_lengths, 0) + (8 + STAT_BYTES)
    is_possible = (data_lengths >= -1) & (data_lengths <= limits.MAX_VALUE_BYTES)
    possible = np.flatnonzero(is_possible & (stops <= limit - base))
    if not len(possible) or starts[possible[0]] != 0:
        raise DamagedFile(file.path, base, _BAD_RECORD)
    true = possible[_chain(starts[possible], stops[possible])]
    ranks, starts, stops, path_lengths = ranks[true], starts[true], stops[true], path_lengths[true]

    end = base + int(stops[-1])
    # The last record may reach far past the window.
    stats = np.empty(len(true), f"V{STAT_BYTES}")
    stats[:-1] = values_at(window, stops[:-1] - STAT_BYTES, stats.dtype)
    stats[-1] = file[end - STAT_BYTES : end]
    fields = stats.view(STAT_FIELDS)
    owned = np.flatnonzero(fields["owner"])
    past_path = np.searchsorted(slashes, starts + path_lengths)
    columns: dict[str, Column] = {
        "offsets": starts + base,
        "path_lengths": path_lengths,
        "data_lengths": data_lengths[true],
        "hashes": hash_spans(octets, starts + 4, path_lengths.astype(np.int64)),
        "depths": (past_path - ranks).astype(np.int32),
        "parent_lengths": (slashes[past_path - 1] - starts).astype(np.int32),
        "owned": (owned + count).astype(np.int32),
        "owners": fields["owner"][owned].astype(np.int64),
    }
    return columns, end, max(int(fields[name].max()) for name in ("czxid", "mzxid", "pzxid"))


def _chain(starts: Column, stops: Column) -> Column:
    """The rows that the first leads to, when each leads to the one that starts where it stops."""
    if np.array_equal(stops[:-1], starts[1:]):
        return np.arange(len(starts))
    nowhere = len(starts)
    following = np.searchsorted(starts, stops)
    following[starts.take(following, mode="clip") != stops] = nowhere
    # Each round doubles both the chain so far and the length of a jump.
    jumps = np.append(following, nowhere)
    chain = np.zeros(1, np.intp)
    while chain[-1] != nowhere:
        chain = np.concatenate((chain, jumps[chain]))
        jumps = jumps[jumps]
    return chain[: np.searchsorted(chain, nowhere)]


def _link(depths: Column) -> tuple[Column, Column]:
    """Each node's parent, or -1, and the end of its subtree, from depths in depth-first order."""
    count = len(depths)
    depths[0] = 0
    parents = np.full(count, -1, np.int32)
    ends = np.full(count, count, np.int32)
    # NumPy sorts small integer types by radix.
    depths = depths.astype(np.min_scalar_type(depths.max()))
    order = np.argsort(depths, kind="stable").astype(np.int32)
    above, *levels = np.split(order, np.cumsum(np.bincount(depths))[:-1])
    for level in levels:
        if not len(level):
            break
        candidates = above[np.searchsorted(above, level) - 1]
        limit = ends[candidates]
        parents[level] = np.where((candidates < level) & (level < limit), candidates, -1)
        np.minimum(limit[:-1], level[1:], out=limit[:-1])
        ends[level] = limit
        above = level
    return parents, ends
