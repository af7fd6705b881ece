"""What the timeline draws, a value for each of its columns."""

from collections.abc import Sequence, Set
from typing import NamedTuple


class Chart(NamedTuple):
    start: int
    end: int
    """The times of its ends, in milliseconds."""
    writes: Sequence[int]
    gaps: Set[int]
    """The columns that have times for which there is no exact tree."""
    marks: Set[int]
    """The columns in which the selected subtree changed."""
    cursor: int
    changes_so_far: int
    changes: int
    """How many transactions changed the selected subtree."""
