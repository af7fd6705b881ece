"""A quota's limits and usage, and how a server stores them under /zookeeper/quota."""

import contextlib
import re
from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import NamedTuple

from zkui.errors import ZkuiError
from zkui.znodes import paths
from zkui.znodes.node import Node
from zkui.znodes.printable import printable

UNLIMITED = -1

LIMITS_NODE = "zookeeper_limits"
_FIGURE = re.compile(r"(\w+)=(-?[0-9]{1,19})=?")

Figures = Mapping[str, int]


class Limit(StrEnum):
    """The kinds of limit. A soft one only logs a warning; a hard one needs enforceQuota."""

    COUNT = "count"
    BYTES = "bytes"
    HARD_COUNT = "countHardLimit"
    HARD_BYTES = "byteHardLimit"


HARD = Limit.HARD_COUNT, Limit.HARD_BYTES


class Quota(NamedTuple):
    path: str
    limits: Figures
    usage: Figures
    """Has the keys COUNT and BYTES."""

    @classmethod
    def parse(cls, path: str, data_of: Callable[[str], bytes | None]) -> "Quota":
        """The quota of a path, from the data of its two nodes."""
        return cls(path, *(parse_figures(node, data_of(node)) for node in nodes_of(path)))

    def exceeded(self) -> list[Limit]:
        """Which of COUNT and BYTES are above a limit, soft or hard."""
        pairs = {Limit.COUNT: Limit.HARD_COUNT, Limit.BYTES: Limit.HARD_BYTES}
        return [
            soft
            for soft, hard in pairs.items()
            if any(0 <= self.limits.get(key, UNLIMITED) < self.usage[soft] for key in (soft, hard))
        ]


class DamagedQuota(ZkuiError):
    def __init__(self, node: str) -> None:
        super().__init__(f"{printable(node)} does not hold a quota. `delquota` removes it.")


def spell_quota(figures: Figures) -> str:
    """The figures as the server stores them. The extra = lets servers before 3.7 read them."""
    rest = dict(figures)
    text = f"count={rest.pop(Limit.COUNT, UNLIMITED)},bytes={rest.pop(Limit.BYTES, UNLIMITED)}"
    others = "".join(f";{key}={rest[key]}" for key in sorted(rest))
    return f"{text}={others}" if others else text


def limits_path(path: str) -> str:
    return paths.join(folder_of(path), LIMITS_NODE)


def nodes_of(path: str) -> tuple[str, str]:
    """The nodes that hold a quota's limits and its usage."""
    return limits_path(path), paths.join(folder_of(path), paths.QUOTA_USAGE)


def amounts(limit: Limit) -> range:
    """The values that a limit may have. The server parses a count as an int at every write."""
    return range(1, 2**31) if limit in (Limit.COUNT, Limit.HARD_COUNT) else range(2**63)


def folder_of(path: str) -> str:
    return paths.under(paths.QUOTAS, paths.check(path))


def parse_figures(node: str, data: bytes | None) -> dict[str, int]:
    figures = dict.fromkeys((Limit.COUNT.value, Limit.BYTES.value), UNLIMITED)
    for pair in re.findall("[^,;]+", (data or b"").decode(errors="replace")):
        if not (figure := _FIGURE.fullmatch(pair)):
            raise DamagedQuota(node)
        figures[figure[1]] = int(figure[2])
    return figures


def limits_below(folders: Mapping[str, Node], whole: str) -> dict[str, Figures]:
    """The limits that are set on a path and below it, by relative paths, less damaged ones."""
    found: dict[str, Figures] = {}
    top = folder_of(whole)
    for path, node in folders.items():
        if paths.name(path) == LIMITS_NODE and paths.is_within(folder := paths.parent(path), top):
            with contextlib.suppress(DamagedQuota):
                figures = parse_figures(path, node.data)
                found[paths.relative(folder, top)] = {
                    key.value: figures[key] for key in Limit if 0 <= figures.get(key, -1) < 2**63
                }
    return found
