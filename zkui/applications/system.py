"""What zkui knows about one system, for `apps`, `services`, `locks` and the tree's marks."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from zkui.applications.contenders import Lock, NamePattern
from zkui.applications.instances import Instance
from zkui.applications.overview import Overview
from zkui.applications.scan import Listed, Scan
from zkui.job import Job
from zkui.znodes.node import Node


class TreeLayout(NamedTuple):
    """How `apps` finds a system and reads its state."""

    claim: Callable[[str, Sequence[str]], Collection[str]]
    """From a node's path and its children's names: those that are the system's, if any.

    A node with such children is a root. It is asked of every parent, so it must be quick, and it
    must want several names together, since the search does not go below those that it gives.
    """
    read: Callable[[Scan, list[Listed], Job], Overview | None]
    """Reads all the roots together. None if their data shows that they are something else."""


class Registry(NamedTuple):
    """How `services` finds a system's instances."""

    candidates: Callable[[str, Sequence[str]], Sequence[str]]
    """From a node's path and its children's names: those that are worth reading."""
    describe: Callable[[Node], Instance | None]
    """None if the node turns out to be something else."""
    refine: Callable[[Scan, list[Instance], Job], list[Instance]] | None = None
    """Takes and gives all instances, where other nodes bear on the state of the system's."""


class System(NamedTuple):
    """Each part is optional."""

    name: str
    layout: TreeLayout | None = None
    registry: Registry | None = None
    leader_key: Callable[[str, Sequence[str]], str | None] | None = None
    """From a node's path and its children's names: the ephemeral child that its leader holds."""
    leader_label: Callable[[Node], str | None] | None = None
    """Who holds the leader's key, where its data is not just a name."""
    lock_patterns: Sequence[NamePattern] = ()
    refine_locks: Callable[[dict[str, Lock]], None] | None = None
    """Edits the locks, by path, where a recipe spans two parents or has rules of its own."""
