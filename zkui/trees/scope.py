"""Which part of a subtree a job covers."""

import fnmatch
import re
from collections.abc import Callable
from typing import NamedTuple

from zkui.znodes import paths


class Scope(NamedTuple):
    exclude: tuple[str, ...] = ()
    """Globs for a node's name, its path from the top, or its full path. `*` crosses slashes."""
    depth: int | None = None
    """Levels below the top; 0 is the top alone."""
    tops: tuple[str, ...] = ()
    """Where else the subtree is or was, so that a glob for a full path holds on both sides."""
    only: Callable[[str], bool] | None = None
    """Which full paths are worth reading. The others are passed over without a trace."""

    @property
    def is_whole(self) -> bool:
        """Whether next to nothing is left out, so that the subtree's size is the job's."""
        return self.depth is None and self.only is None

    def joined(self, other: "Scope") -> "Scope":
        depths = [depth for depth in (self.depth, other.depth) if depth is not None]
        return Scope(
            self.exclude + other.exclude,
            min(depths, default=None),
            self.tops + other.tops,
            self.only or other.only,
        )

    def excluder(self, top: str) -> Callable[[str], bool] | None:
        """A test for the paths below `top`, or None if nothing is excluded."""
        if not self.exclude and self.depth is None:
            return None
        globs = (fnmatch.translate(glob.rstrip("/")) for glob in self.exclude)
        matches = re.compile("|".join(globs) or "(?!)").match
        tops = {top, *self.tops}

        def is_excluded(path: str) -> bool:
            inner = paths.relative(path, top)
            if self.depth is not None and paths.depth(inner) > self.depth:
                return True
            spellings = (paths.name(path), inner, inner[1:], *(paths.under(t, inner) for t in tops))
            return path != top and any(map(matches, spellings))

        return is_excluded


EVERYTHING = Scope()
