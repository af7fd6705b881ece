"""The conditions of `find`."""

import contextlib
import fnmatch
import functools
import re
import time
from collections.abc import Callable
from typing import NamedTuple

from zkui.connections.errors import NoAuth
from zkui.shell.grammar import Arguments, Flag, UsageError
from zkui.sources.source import Source
from zkui.znodes import paths
from zkui.znodes.node import Node
from zkui.znodes.printable import printable
from zkui.znodes.stat import NO_ZXID, Stat

_BYTES = {"": 1, "b": 1, "k": 10**3, "kb": 10**3, "m": 10**6, "mb": 10**6}
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}

FLAGS = (
    Flag("--name", "whose name matches", "GLOB"),
    Flag(
        "--type", "of this type", "TYPE", choices=("ephemeral", "persistent", "sequential", "leaf")
    ),
    Flag("--size", "with more (+10k), less (-10k) or just this much data", "SIZE"),
    Flag("--age", "last changed more (+7d) or less (-15m) long ago", "AGE"),
    Flag("--owner", "owned by this session", "ID"),
)


class Conditions(NamedTuple):
    on_path: list[Callable[[Node], object]]
    on_stat: list[Callable[[Stat], object]]

    def hold(self, node: Node) -> bool:
        for test in self.on_path:
            if not test(node):
                return False
        return not self.on_stat or all(node.stat and test(node.stat) for test in self.on_stat)


def conditions_of(source: Source, arguments: Arguments) -> Conditions:
    """Read the flags of `find`. All conditions must hold, so a repeated flag gives a range."""
    flags, found = arguments.flags, Conditions([], [])
    found.on_path.extend(map(_named, flags.get("--name", ())))
    for kind in flags.get("--type", ()):
        if kind == "sequential":
            found.on_path.append(_sequential(source))
        elif kind == "leaf":
            found.on_stat.append(lambda stat: not stat.num_children)
        elif kind == "ephemeral":
            found.on_stat.append(lambda stat: stat.is_ephemeral)
        elif kind == "persistent":
            found.on_stat.append(lambda stat: not stat.is_ephemeral)
        else:
            raise UsageError("--type is ephemeral, persistent, sequential or leaf.")
    for flag, test in (("--size", _sized), ("--age", _aged), ("--owner", _owned)):
        found.on_stat.extend(map(test, flags.get(flag, ())))
    return found


def _named(glob: str) -> Callable[[Node], object]:
    matches = re.compile(fnmatch.translate(glob)).match
    return lambda node: matches(node.path.rpartition("/")[2])


def _sequential(source: Source) -> Callable[[Node], object]:
    @functools.lru_cache
    def counter_of(parent: str) -> int:
        with contextlib.suppress(NoAuth):
            if stat := source.exists(parent):
                return stat.next_sequence
        return 0

    def test(node: Node) -> bool:
        name = paths.name(node.path)
        counter = counter_of(paths.parent(node.path)) if paths.ends_in_time(name) else 0
        return paths.looks_sequential(name, counter)

    return test


def _bound(text: str, scales: dict[str, int], signs: str, help: str) -> Callable[[float], bool]:
    match = re.fullmatch(rf"({signs})([0-9]{{1,18}}(?:\.[0-9]+)?)([a-z]*)", text.lower())
    if not match or match[3] not in scales:
        raise UsageError(f"{help}, not '{printable(text)}'.")
    limit = float(match[2]) * scales[match[3]]
    return {"+": limit.__lt__, "-": limit.__gt__, "": limit.__eq__}[match[1]]


def _sized(text: str) -> Callable[[Stat], object]:
    within = _bound(text, _BYTES, "[+-]?", "--size is like +10k, -1M or 0")
    return lambda stat: within(stat.data_length)


def _full(stat: Stat, flag: str) -> Stat:
    if stat.czxid == NO_ZXID:
        raise UsageError(f"find {flag} needs times and owners, which this file does not record.")
    return stat


def _aged(text: str) -> Callable[[Stat], object]:
    within = _bound(text, _SECONDS, "[+-]", "--age is like +7d for older or -15m for newer")
    now = time.time()
    return lambda stat: within(now - _full(stat, "--age").mtime / 1000)


def _owned(text: str) -> Callable[[Stat], object]:
    try:
        session = int(text, 0) % 2**64
    except ValueError:
        raise UsageError("--owner takes a session id, such as 0x100000a2b3c0001.") from None
    return lambda stat: _full(stat, "--owner").ephemeral_owner % 2**64 == session
