"""Someone else's writes: a tree of steady size, whose names never come back."""

import itertools
import random
import threading
from collections import deque

GROUPS = ("/busy", "/calm", "/jobs")
_BRANCHES, _LEAVES = 5, 3
_SECONDS_BETWEEN_BURSTS = 0.5


class Churn(threading.Thread):
    """Each group has a few branches, and each branch a few leaves. The oldest make way."""

    def __init__(self, kazoo, chroot, seed):
        super().__init__(daemon=True)
        self._kazoo, self._chroot, self._random = kazoo, chroot, random.Random(seed)
        self._numbers = itertools.count()
        self._stopping = threading.Event()
        self._children = {}
        self.writes, self.error = 0, None
        self._batch = kazoo.transaction()
        for group in GROUPS:
            self._create(group)
            for _ in range(_BRANCHES):
                self._add_branch(group)
        self._commit()

    def paths(self):
        return list(self._children)

    def run(self):
        try:
            while not self._stopping.wait(_SECONDS_BETWEEN_BURSTS):
                self._burst()
        except Exception as error:  # noqa: BLE001 - raised by `stop`
            self.error = error

    def stop(self):
        self._stopping.set()
        self.join()
        if self.error:
            raise self.error

    def _burst(self):
        choose = self._random.choice
        for group in (*[GROUPS[0]] * 6, choose(GROUPS)):
            branch = choose(self._children[group])
            self._remove(self._children[branch][0])
            self._create(f"{branch}/n{next(self._numbers)}")
        if self._random.random() < 0.3:
            self._remove(self._children[group := choose(GROUPS)][0])
            self._add_branch(group)
        for path in self._random.sample(self.paths(), 15):
            self._batch.set_data(self._chroot + path, self._value())
        self._commit()

    def _value(self):
        return b"value-%d" % next(self._numbers)

    def _add_branch(self, group):
        self._create(branch := f"{group}/b{next(self._numbers)}")
        for _ in range(_LEAVES):
            self._create(f"{branch}/n{next(self._numbers)}")

    def _create(self, path):
        self._batch.create(self._chroot + path, self._value())
        self._children.get(path.rpartition("/")[0], deque()).append(path)
        self._children[path] = deque()

    def _remove(self, path):
        for child in list(self._children[path]):
            self._remove(child)
        self._batch.delete(self._chroot + path)
        self._children[path.rpartition("/")[0]].remove(path)
        del self._children[path]

    def _commit(self):
        results, self._batch = self._batch.commit(), self._kazoo.transaction()
        assert not any(isinstance(result, Exception) for result in results), results
        self.writes += len(results)
