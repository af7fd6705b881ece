"""What became of a plan: how much was applied, or why it stopped."""

from dataclasses import dataclass, field

from zkui.connections.errors import ServerError
from zkui.errors import ZkuiError
from zkui.job import Cancelled
from zkui.znodes.stat import Stat


@dataclass
class Applied:
    count: int = 0
    """How many changes were made."""
    recorded: bool = False
    results: list[str | Stat | ServerError | None] = field(default_factory=list)
    """Of the last batch: a create's path, or the stat that a set left.

    Where the plan's writes are separate and not one `multi`, an error is a result too.
    """
    appeared: int = 0
    """How many of the deleted nodes were created after the plan was made."""
    inexact: list[str] = field(default_factory=list)
    """The paths whose undo record may lack someone else's last write."""
    replaced: list[str] = field(default_factory=list)
    """The paths that were deleted and made again too late to be noticed before the write."""


class Incomplete(ZkuiError):
    """Part of the plan was applied."""


class CancelledPartway(Cancelled, Incomplete):
    pass


class Declined(ZkuiError):
    def __init__(self, message: str = "Nothing was changed.") -> None:
        super().__init__(message)
