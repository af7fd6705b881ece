"""The state of a system, as its operator thinks of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from zkui.znodes import units


class Condition(IntEnum):
    """How well a part is. The worst sorts first."""

    TROUBLE = 0
    WARNING = 1
    OK = 2


class Part(NamedTuple):
    """One row: a replica, a member, a broker, a partition or a pending task."""

    group: str
    """What it belongs to: a table, a cluster, a collection or a topic."""
    name: str
    state: str
    """A word or two, in the system's own terms."""
    condition: Condition
    summary: str
    """Its figures, as in `timeline 3, lag 16.0 MB`."""
    path: str
    """The node to jump to."""
    facts: Mapping[str, object]
    """For JSON: a `kind`, and the figures as numbers, under keys in camel case."""
    details: Sequence[str] = ()
    """Lines that the browser shows while the row is selected."""


class Overview(NamedTuple):
    summary: str
    """One line of totals, as in `2 tables, 4 replicas: 1 replica inactive`."""
    parts: Sequence[Part]
    """In the order in which to show those of one condition."""
    notes: Sequence[str] = ()

    @property
    def condition(self) -> Condition:
        return min((part.condition for part in self.parts), default=Condition.OK)


def problems(parts: Sequence[Part]) -> str:
    """What is amiss, the worst first, as in `1 broker down, 4 partitions offline`."""
    unwell = (part for part in parts if part.condition is not Condition.OK)
    counts = Counter((part.condition, str(part.facts["kind"]), part.state) for part in unwell)
    worst_first = sorted(counts.items(), key=lambda item: item[0][0])
    return ", ".join(f"{units.count(n, kind)} {state}" for (_, kind, state), n in worst_first)
