"""Finds the paths that a window's transactions write, without an object for each."""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zkui.sources.datadir.logs.log_window import BODY_HEAD, FRAME_HEAD, LogWindow
from zkui.sources.datadir.logs.transactions import DIGEST_SIZE, DIGEST_VERSION, LAYOUTS, Op
from zkui.sources.datadir.path_hashes import Integers

_INTEGER = struct.Struct(">i")
_FEW_LISTS = 48
"""With fewer lists than this, a loop over their items is quicker than array operations."""

_TYPES = np.arange(max(Op) + 2)
_IS_KNOWN = np.isin(_TYPES, list(LAYOUTS))
HAS_DATA = np.isin(_TYPES, [op for op, layout in LAYOUTS.items() if layout.has_data])
HAS_ACL = np.isin(_TYPES, [op for op, layout in LAYOUTS.items() if layout.has_acl])
_TAIL_SIZES = np.zeros_like(_TYPES)
_TAIL_SIZES[list(LAYOUTS)] = [layout.tail.size for layout in LAYOUTS.values()]

Flags = NDArray[np.bool_]


class FoundSteps(NamedTuple):
    records: Integers
    """For each step, the number of its record in the window."""
    ops: Integers
    starts: Integers
    """Where the length of its path is."""
    path_sizes: Integers
    data_sizes: Integers
    is_ephemeral: Flags


class _Parts(NamedTuple):
    records: Integers
    ops: Integers
    starts: Integers
    ends: Integers


def find_steps(
    window: LogWindow, starts: Integers, sizes: Integers, ops: Integers
) -> tuple[FoundSteps, Flags]:
    """The steps of these records, and which records are malformed. Those get no steps."""
    whole = _Parts(
        np.arange(len(starts)), ops, starts + FRAME_HEAD + BODY_HEAD, starts + FRAME_HEAD + sizes
    )
    is_malformed = np.zeros(len(starts), bool)
    is_multi, is_close = ops == Op.MULTI, ops == Op.CLOSE_SESSION
    is_number = (ops == Op.ERROR) | (ops == Op.CREATE_SESSION)
    is_malformed[is_number & (sizes < BODY_HEAD + 4)] = True
    lists_paths = is_close & (sizes > BODY_HEAD)
    if lists_paths.any():
        lists_paths &= ~_is_bare_digest(window, whole)

    parts = _select(whole, ~(is_multi | is_close | is_number))
    if is_multi.any() or lists_paths.any():
        of_multis = _split_multis(window, _select(whole, is_multi), is_malformed)
        of_closes = _split_closes(window, _select(whole, lists_paths), is_malformed)
        parts = _Parts(*map(np.concatenate, zip(parts, of_multis, of_closes, strict=True)))
        parts = _select(parts, np.argsort(parts.starts, kind="stable"))

    steps = _read_parts(window, parts, is_malformed)
    is_step = (steps.ops != Op.CHECK) & ~is_malformed[steps.records]
    if not is_step.all():
        steps = FoundSteps(*(column[is_step] for column in steps))
    return steps, is_malformed


def _select(parts: _Parts, which: Flags | Integers) -> _Parts:
    return _Parts(*(column[which] for column in parts))


def _is_bare_digest(window: LogWindow, closes: _Parts) -> Flags:
    """Whether a close holds a digest and no list, as it does with `closeSessionTxn` off."""
    is_digest: Flags = closes.ends - closes.starts == DIGEST_SIZE
    return is_digest & (window.integers(closes.starts) >= DIGEST_VERSION)


def _split_multis(window: LogWindow, multis: _Parts, is_malformed: Flags) -> _Parts:
    """The parts of the multis that succeeded."""
    records, starts = _list_items(window, multis, 8, is_malformed)
    ops = window.integers(starts)
    has_failed = np.zeros(len(is_malformed), bool)
    sizes, is_error = window.integers(starts + 4), ops == Op.ERROR
    has_failed[records[is_error]] = True
    is_malformed[records[is_error & (sizes < 4)]] = True
    parts = _Parts(records, ops, starts + 8, starts + 8 + sizes)
    return _select(parts, ~has_failed[records]) if has_failed.any() else parts


def _split_closes(window: LogWindow, closes: _Parts, is_malformed: Flags) -> _Parts:
    records, starts = _list_items(window, closes, 4, is_malformed)
    ops = np.full(len(starts), Op.DELETE.value)
    return _Parts(records, ops, starts, starts + 4 + window.integers(starts))


def _list_items(
    window: LogWindow, lists: _Parts, head: int, is_malformed: Flags
) -> tuple[Integers, Integers]:
    """The record and start of each item of these lists. An item's head ends with its length."""
    records, places, ends = lists.records, lists.starts + 4, lists.ends
    counts = window.lengths(lists.starts)
    is_sound = places + counts * head <= ends
    is_malformed[records[~is_sound]] = True
    counts[~is_sound] = 0
    all_records = np.repeat(records, counts)
    all_starts = np.empty(len(all_records), np.int64)
    stops = np.cumsum(counts)
    slots = stops - counts

    while True:
        if not (is_open := slots < stops).all():
            records, places, ends = records[is_open], places[is_open], ends[is_open]
            slots, stops = slots[is_open], stops[is_open]
        if len(records) < _FEW_LISTS:
            break
        all_starts[slots] = places
        places = places + head + (window.integers(places + (head - 4)) & 0xFFFFFFFF)
        if (is_past := places > ends).any():
            is_malformed[records[is_past]] = True
            places[is_past] = ends[is_past]
        slots += 1

    read, view, skip = _INTEGER.unpack_from, window.view, head - 4
    columns = (column.tolist() for column in (records, places, ends, slots, stops))
    for record, place, end, slot, stop in zip(*columns, strict=True):
        starts = []
        for _ in range(stop - slot):
            starts.append(place)
            size = read(view, place + skip)[0]
            place += head + size
            if size < 0 or place > end:
                is_malformed[record] = True
                break
        all_starts[slot : slot + len(starts)] = starts

    is_kept = ~is_malformed[all_records]
    return all_records[is_kept], all_starts[is_kept]


def _read_parts(window: LogWindow, parts: _Parts, is_malformed: Flags) -> FoundSteps:
    """Follow the fields of each part. No place goes more than a few bytes past its part's end."""
    records, ops, starts, ends = parts
    past = ends + 1

    path_sizes = window.integers(starts)
    places = np.minimum(starts + 4 + np.maximum(path_sizes, 0), past)
    has_data = HAS_DATA.take(ops, mode="clip")
    data_sizes = np.where(has_data, window.integers(places), -1)
    places = np.minimum(places + has_data * (4 + np.maximum(data_sizes, 0)), past)
    places = skip_acls(window, places, HAS_ACL.take(ops, mode="clip"), past)

    is_sound = _IS_KNOWN.take(ops, mode="clip") & (path_sizes > 0) & (data_sizes >= -1)
    is_sound &= places + _TAIL_SIZES.take(ops, mode="clip") <= ends
    is_malformed[records[~is_sound]] = True
    ops = np.where(ops == Op.CREATE2, Op.CREATE.value, ops)
    is_ephemeral = (ops == Op.CREATE) & (window.bytes[places] != 0)
    return FoundSteps(records, ops, starts, path_sizes, data_sizes, is_ephemeral)


def skip_acls(window: LogWindow, starts: Integers, has_acl: Flags, limits: Integers) -> Integers:
    """Where these ACLs end, or their limits if they would end later."""
    places = starts + 4 * has_acl
    entries = window.lengths(starts) * has_acl
    is_false = places + 12 * entries > limits
    places[is_false], entries[is_false] = limits[is_false], 0
    left = np.flatnonzero(entries)
    while len(left):
        ends = places[left] + 4
        for _ in ("scheme", "id"):
            ends = np.minimum(ends + 4 + window.lengths(ends), limits[left])
        places[left] = ends
        entries[left] -= 1
        left = left[entries[left] > 0]
    return places
