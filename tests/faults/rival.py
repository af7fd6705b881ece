"""Someone else, who writes to the same nodes while zkui works."""

import contextlib
import itertools
import random

from kazoo.exceptions import NoNodeError, NotEmptyError

from tests.faults.trees import within
from tests.faults.trial import require

_WRITES_A_TURN = 4


class Rival:
    def __init__(self, trial, paths, parents=()):
        """It sets any of the paths, adds children to the parents, and deletes the others."""
        self._trial, self._paths, self._parents = trial, sorted(paths), parents
        self._rng = random.Random(trial.rng.random())
        self._numbers = itertools.count()
        self.wrote = {}
        """Its last value for each path, or None if it deleted the node."""
        self.after_the_plan = set()
        """The paths that it wrote once zkui had begun to write."""

    def __call__(self, injector):
        other, made = self._trial.other, 0
        # A child that comes or goes stops zkui by itself, and so would hide an overwritten value.
        reshaping = self._rng.choice([0, 0.4])
        for path in self._rng.sample(self._paths, len(self._paths)):
            value, choice = b"rival-%d" % next(self._numbers), self._rng.random()
            with contextlib.suppress(NoNodeError, NotEmptyError):
                if choice < reshaping and path in self._parents:
                    path = other.create(f"{path}/{value.decode()}", value)
                elif choice < reshaping:
                    other.delete(path)
                    value = None
                else:
                    other.set(path, value)
                self.wrote[path] = value
                self.after_the_plan |= {path} if injector.writes else set()
                self._trial.log.append(f"rival: {path} = {value}")
                if (made := made + 1) == _WRITES_A_TURN:
                    return

    def keeps(self, path):
        """Whether one of its nodes is at or below the path."""
        return any(value and within(own, path) for own, value in self.wrote.items())

    def require_standing(self, tree, paths):
        for path in paths:
            found = tree[path].data if path in tree else None
            require(found == self.wrote[path], f"someone else's write to {path} was overwritten")
