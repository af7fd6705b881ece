"""What the timeline draws, a value for each of its columns."""

from collections.abc import Sequence, Set
from typing import NamedTuple


class Chart(NamedTuple):
    start: int
    end: int
    """The times of its ends, in milliseconds."""
    writes: Sequence[int]
    cursor: int
    gaps: Set[int] = frozenset()
    """The columns that have times for which there is no exact tree."""
    marks: Set[int] = frozenset()
    """The columns in which the selected subtree changed."""
    changes_so_far: int = 0
    changes: int | None = None
    """How many transactions changed the selected subtree. None until they are counted."""
