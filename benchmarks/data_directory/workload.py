"""What the clients write, and a model of the tree from which every right answer is known."""

import collections
import hashlib
import itertools
import random

from zkui.connections import requests
from zkui.znodes.acl import OPEN

TREE, QUEUE, LOCKS = "/tree", "/queue", "/locks"
WATCHED = f"{TREE}/node-0/node-0/node-0"
"""It is set once in every round."""
VALUE_BYTES = 110
_WIDTH = 100
_BACKLOG = 1000


def value(path, version):
    noise = hashlib.blake2b(f"{path} {version}".encode(), digest_size=49).hexdigest()
    return f'{{"host":"{noise}"}} '.encode()


def fingerprint(changes):
    """Of (path, old value, new value) triples in any order, with None for a missing node."""
    return hashlib.sha256(repr(sorted(changes)).encode()).hexdigest()


class Workload:
    """Of ten writes, six set a value, three feed or drain a queue, and one takes or frees a lock.

    Nine sets in ten go to one leaf in a hundred, as heartbeats and offsets do.
    """

    def __init__(self, leaves):
        self._tops = max(leaves // _WIDTH**2, 1)
        self._leaves = self._tops * _WIDTH**2
        self._chance = random.Random(1)
        self._versions = {}
        """Of the leaves that were set, and of the queue's items."""
        self._queue, self._queued = collections.deque(), 0
        self._locks = {}
        self.planted = 0

    def plant(self):
        """The creates of the first tree, parents first."""
        tops = [f"{TREE}/node-{number}" for number in range(self._tops)]
        groups = [f"{top}/node-{number}" for top in tops for number in range(_WIDTH)]
        leaves = map(self._leaf, range(self._leaves))
        for path in itertools.chain([TREE, QUEUE, LOCKS], tops, groups, leaves):
            self.planted += 1
            yield requests.create(path, value(path, 0), OPEN)

    def write(self, session):
        kind = self._chance.random()
        if kind < 0.6:
            step = 101 if self._chance.random() < 0.9 else 1
            return self.set(self._leaf(self._chance.randrange(0, self._leaves, step)))
        return self._use_queue() if kind < 0.9 else self._use_lock(session)

    def set(self, path):
        version = self._versions[path] = self._versions.get(path, 0) + 1
        return requests.set_data(path, value(path, version), -1)

    def state(self):
        return dict(self._versions)

    def tops(self):
        """The nodes at and below each top but the server's own."""
        return {
            TREE: self.planted - 2,
            QUEUE: 1 + len(self._queue),
            LOCKS: 1 + len(self._locks),
        }

    def _leaf(self, number):
        top, rest = divmod(number, _WIDTH**2)
        return f"{TREE}/node-{top}/node-{rest // _WIDTH}/node-{rest % _WIDTH}"

    def _use_queue(self):
        if self._chance.random() < len(self._queue) / (2 * _BACKLOG):
            del self._versions[path := self._queue.popleft()]
            return requests.delete(path, -1)
        path, self._queued = f"{QUEUE}/item-{self._queued:010d}", self._queued + 1
        self._queue.append(path)
        self._versions[path] = 0
        prefix = f"{QUEUE}/item-"
        return requests.create(prefix, value(path, 0), OPEN, requests.Mode.SEQUENTIAL)

    def _use_lock(self, session):
        if session in self._locks:
            return requests.delete(self._locks.pop(session), -1)
        path = self._locks[session] = f"{LOCKS}/{self._chance.getrandbits(64):x}"
        return requests.create(path, value(path, 0), OPEN, requests.Mode.EPHEMERAL)


def changes(old, new):
    """The triples by which two states differ. A diff leaves out the locks, which are ephemeral."""

    def held(state, path):
        version = state.get(path, 0 if path.startswith(TREE) else None)
        return None if version is None else value(path, version).decode()

    triples = ((path, held(old, path), held(new, path)) for path in old.keys() | new.keys())
    return [(path, was, now) for path, was, now in triples if was != now]
