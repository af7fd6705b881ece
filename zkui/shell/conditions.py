"""The conditions of `find`."""

import contextlib
import fnmatch
import functools
import re
import time
from collections.abc import Callable
from typing import NamedTuple

from zkui.connections.errors import NoAuth
from zkui.shell.grammar import Arguments, Flag, Kind, UsageError
from zkui.shell.walks import known_acl
from zkui.sources.source import Source
from zkui.trees.walk import Detail
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.acl_edits import ANY, EntryPattern
from zkui.znodes.node import Node
from zkui.znodes.printable import printable
from zkui.znodes.stat import NO_ZXID, Stat

_BYTES = {"": 1, "b": 1, "k": 10**3, "kb": 10**3, "m": 10**6, "mb": 10**6}
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_AGE_HELP = "--age is like +7d for older or -15m for newer"

FLAGS = (
    Flag("--name", "whose name matches", "GLOB"),
    Flag("--path", "whose whole path matches; * crosses slashes", "GLOB"),
    Flag(
        "--type", "of this type", "TYPE", choices=("ephemeral", "persistent", "sequential", "leaf")
    ),
    Flag("--size", "with more (+10k), less (-10k) or just this much data", "SIZE"),
    Flag("--age", "last changed more (+7d) or less (-15m) long ago", "AGE"),
    Flag("--idle", "with no ephemeral, and no write at or below it for this long (30d)", "AGE"),
    Flag("--owner", "owned by this session", "ID"),
    Flag("--acl", "with such an entry: w, digest:ops, world:anyone:cdw", "ENTRY", Kind.SECRET),
)


class Conditions(NamedTuple):
    on_node: list[Callable[[Node], object]]
    on_stat: list[Callable[[Stat], object]]
    on_acl: list[EntryPattern]
    idle_since: float | None
    """In milliseconds. It takes the whole subtree to test, so `hold` leaves it out."""
    names_ephemerals: bool

    @property
    def detail(self) -> Detail:
        if self.on_acl:
            return Detail.ACL_ALONE
        return Detail.STAT if self.on_stat or self.idle_since is not None else Detail.NAMES

    def entries(self, node: Node) -> acls.Acl:
        """The node's ACL entries that were asked for."""
        return tuple(e for e in node.acl or () if any(p.matches(e) for p in self.on_acl))

    def hold(self, node: Node) -> bool:
        for test in self.on_node:
            if not test(node):
                return False
        return not self.on_stat or all(node.stat and test(node.stat) for test in self.on_stat)


def conditions_of(source: Source, arguments: Arguments) -> Conditions:
    """Read the flags of `find`. All conditions must hold, so a repeated flag gives a range."""
    flags = arguments.flags
    patterns = list(map(_entry_pattern, flags.get("--acl", ())))
    names_ephemerals = "ephemeral" in flags.get("--type", ()) or arguments.has("--owner")
    found = Conditions([], [], patterns, _idle_since(arguments), names_ephemerals)
    found.on_node.extend(map(_named, flags.get("--name", ())))
    found.on_node.extend(map(_at_path, flags.get("--path", ())))
    found.on_node.extend(_granting(source, pattern) for pattern in patterns)
    for kind in flags.get("--type", ()):
        if kind == "sequential":
            found.on_node.append(_sequential(source))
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


def _at_path(glob: str) -> Callable[[Node], object]:
    if not glob.startswith(("/", "*")):
        raise UsageError("--path matches the whole path, so it begins with / or *.")
    matches = re.compile(fnmatch.translate(glob.rstrip("/") or paths.ROOT)).match
    return lambda node: matches(node.path)


def _entry_pattern(text: str) -> EntryPattern:
    if text and set(text) <= acls.LETTERS.keys():
        return EntryPattern.parse(f"{ANY}:{ANY}:{text}")
    if ":" not in text:
        raise UsageError("--acl is any of cdrwa, scheme:id, or both, as in world:anyone:w.")
    return EntryPattern.parse(text)


def _granting(source: Source, pattern: EntryPattern) -> Callable[[Node], object]:
    def test(node: Node) -> bool:
        try:
            return any(map(pattern.matches, known_acl(source, node)))
        except acls.AclError as error:
            raise acls.AclError(f"Cannot test {printable(node.path)}. {error}") from None

    return test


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


def _amount(text: str, scales: dict[str, int], signs: str, help: str) -> tuple[str, float]:
    match = re.fullmatch(rf"({signs})([0-9]{{1,18}}(?:\.[0-9]+)?)([a-z]*)", text.lower())
    if not match or match[3] not in scales:
        raise UsageError(f"{help}, not '{printable(text)}'.")
    return match[1], float(match[2]) * scales[match[3]]


def _bound(text: str, scales: dict[str, int], signs: str, help: str) -> Callable[[float], bool]:
    sign, limit = _amount(text, scales, signs, help)
    return {"+": limit.__lt__, "-": limit.__gt__, "": limit.__eq__}[sign]


def _idle_since(arguments: Arguments) -> float | None:
    """With --delete, `--age +N` asks for idleness too: an old node may have live children."""
    ages = [
        _amount(text, _SECONDS, "[+]?", "--idle is like 30d or 12h")[1]
        for text in arguments.flags.get("--idle", ())
    ]
    if arguments.has("--delete"):
        given = (_amount(t, _SECONDS, "[+-]", _AGE_HELP) for t in arguments.flags.get("--age", ()))
        ages += (age for sign, age in given if sign == "+")
    return (time.time() - max(ages)) * 1000 if ages else None


def _sized(text: str) -> Callable[[Stat], object]:
    within = _bound(text, _BYTES, "[+-]?", "--size is like +10k, -1M or 0")
    return lambda stat: within(stat.data_length)


def require_times(stat: Stat, flag: str) -> Stat:
    if stat.czxid == NO_ZXID:
        raise UsageError(f"find {flag} needs times and owners, which this source does not record.")
    return stat


def _aged(text: str) -> Callable[[Stat], object]:
    within = _bound(text, _SECONDS, "[+-]", _AGE_HELP)
    now = time.time()
    return lambda stat: within(now - require_times(stat, "--age").mtime / 1000)


def _owned(text: str) -> Callable[[Stat], object]:
    try:
        session = int(text, 0) % 2**64
    except ValueError:
        raise UsageError("--owner takes a session id, such as 0x100000a2b3c0001.") from None
    return lambda stat: require_times(stat, "--owner").ephemeral_owner % 2**64 == session
