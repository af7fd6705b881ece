"""Which part of a subtree a job covers."""

import fnmatch
import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from zkui.znodes import paths

Pruner = Callable[[str, Sequence[str]], Collection[str]]
"""From a node's path and its children's names: those that are not worth reading."""


class Scope(NamedTuple):
    exclude: tuple[str, ...] = ()
    """Globs for a node's name, its path from the top, or its full path. `*` crosses slashes."""
    depth: int | None = None
    """Levels below the top; 0 is the top alone."""
    tops: tuple[str, ...] = ()
    """Where the globs' full paths start, whichever subtree is walked. With none, at its own top."""
    only: Callable[[str], bool] | None = None
    """Which full paths are worth reading. The others are skipped and not reported."""
    others: tuple["Scope", ...] = ()
    """Further globs, each group with tops of its own."""
    prune: Pruner | None = None
    """Like `only`, where the choice depends on a node's siblings."""

    @property
    def is_whole(self) -> bool:
        """Whether at most globs exclude nodes, so that the subtree's size estimates the job's."""
        return self.depth is None and self.only is None and self.prune is None

    def names_to_visit(self, path: str, names: Sequence[str]) -> Sequence[str]:
        pruned = set(self.prune(path, names)) if self.prune and names else None
        return [name for name in names if name not in pruned] if pruned else names

    def describing(self, top: str) -> "Scope":
        """This scope with its globs anchored at `top`, so they exclude the same from any copy."""
        return self._replace(tops=self.tops or (top,))

    def joined(self, other: "Scope") -> "Scope":
        depths = [depth for depth in (self.depth, other.depth) if depth is not None]
        return self._replace(
            depth=min(depths, default=None),
            only=self.only or other.only,
            prune=self.prune or other.prune,
            others=(*self.others, other, *other.others),
        )

    def excluder(self, top: str) -> Callable[[str], bool] | None:
        """A test for the paths below `top`, or None if nothing is excluded."""
        groups = [
            (_matcher(scope.exclude), scope.tops or (top,))
            for scope in (self, *self.others)
            if scope.exclude
        ]
        if not groups and self.depth is None:
            return None
        globs = [glob for scope in (self, *self.others) for glob in scope.exclude]
        # Without wildcards, the end of a path rules out nearly all of them quickly.
        is_literal = self.depth is None and not set("*?[") & set("".join(globs))
        endings = tuple(glob.rstrip("/").rpartition("/")[2] for glob in globs) if is_literal else ""

        def is_excluded(path: str) -> bool:
            if not path.endswith(endings):
                return False
            inner = paths.relative(path, top)
            if self.depth is not None and paths.depth(inner) > self.depth:
                return True
            short = (paths.name(path), inner, inner[1:])
            return path != top and any(
                any(map(matches, (*short, *(paths.under(each, inner) for each in tops))))
                for matches, tops in groups
            )

        return is_excluded


def matches_everything_below(glob: str, top: str) -> bool:
    """Whether the glob matches through the top's own path, as `*old*` does at `/app-old`."""
    # No node has this name, so only a wildcard can match it.
    return bool(_matcher((glob,))(paths.under(top, "/\0\0\0\0")))


def _matcher(globs: tuple[str, ...]) -> Callable[[str], object]:
    return re.compile("|".join(fnmatch.translate(glob.rstrip("/")) for glob in globs)).match


EVERYTHING = Scope()
