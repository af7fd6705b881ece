"""What the reader of each file format gives."""

from dataclasses import dataclass

from zkui.sources.stored import Provenance
from zkui.znodes.node import Node


@dataclass
class FileContents(Provenance):
    """A file's nodes, and what it records about them."""

    nodes: list[Node]
    """Whole paths, in `tree_order`, from the root down, with every parent."""
    has_profiles: bool = False
    """See `StoredSource.has_profiles`."""
