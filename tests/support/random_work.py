"""Seeded random work for a real server: every kind of transaction, on few paths, many at once."""

import contextlib
import random
import socket
import struct

from kazoo.exceptions import ZookeeperError
from kazoo.protocol.serialization import Connect, Create
from kazoo.security import OPEN_ACL_UNSAFE, make_acl

from tests.support.data_directories import HOUR, create_container_async, create_with_ttl_async
from tests.support.waiting import PATIENCE

TOPS = ("/a", "/b", "/c", "/d")
BALLAST = "ballast"
_EPHEMERAL, _SEQUENTIAL = 1, 2


class RandomWork:
    """The seed decides the requests, but not where snapshots and expiries fall among them."""

    def __init__(self, seed, release):
        self.random = random.Random(seed)
        self._kinds = {
            self._create: 8,
            self._set: 4,
            self._set_acl: 2,
            self._delete: 6,
            self._multi: 4,
            self._replace: 2,
        }
        if release != "3.4":
            self._kinds |= {self._create_container: 1, self._create_with_ttl: 1}

    def prepare(self, kazoo, ballast=0):
        """Creates the tops, one with a quota. Ballast makes a snapshot slow, and so fuzzy."""
        for top in TOPS:
            multi = kazoo.transaction()
            for path in top, f"{top}/{BALLAST}":
                multi.create(path)
            for number in range(ballast // len(TOPS)):
                multi.create(f"{top}/{BALLAST}/{number}")
            multi.commit()
        kazoo.create("/zookeeper/quota/a")
        kazoo.create("/zookeeper/quota/a/zookeeper_limits", b"count=100000,bytes=-1")
        kazoo.create("/zookeeper/quota/a/zookeeper_stats", b"count=0,bytes=0")

    def burst(self, clients, count):
        """Sends that many requests without waiting, then waits. Many are meant to fail."""
        kinds = self.random.choices(list(self._kinds), list(self._kinds.values()), k=count)
        for result in [kind(self.random.choice(clients)) for kind in kinds]:
            with contextlib.suppress(ZookeeperError):
                result.get(timeout=4 * PATIENCE)

    def abandon_session(self, server):
        """Leaves a session for the server to expire. Until then it has at least one ephemeral."""
        requests = [Create(f"{TOPS[-1]}/expires-", b"", OPEN_ACL_UNSAFE, _EPHEMERAL | _SEQUENTIAL)]
        requests += [Create(self._path(), b"", OPEN_ACL_UNSAFE, _EPHEMERAL) for _ in range(4)]
        address = server.host, server.port
        # The session may expire even before its requests are sent.
        with socket.create_connection(address, PATIENCE) as link, contextlib.suppress(OSError):
            _exchange(link, Connect(0, 0, 400, 0, bytes(16), False).serialize())
            for xid, request in enumerate(requests, 1):
                _exchange(link, struct.pack(">ii", xid, request.type) + request.serialize())

    def _path(self):
        # A snapshot has siblings in the order of their hashes: these fall each side of the ballast.
        names = self.random.choices(["a", "é", "z"], k=self.random.choice([1, 1, 1, 2, 2, 3]))
        return "/".join([self.random.choice(TOPS), *names])

    def _data(self):
        return self.random.choice([b"", self.random.randbytes(self.random.randrange(1, 40))])

    def _acl(self):
        """Often one that the server has not seen, which a snapshot under way cannot list."""
        address = f"10.0.{self.random.randrange(256)}.{self.random.randrange(256)}"
        return OPEN_ACL_UNSAFE + self.random.choice([[], [make_acl("ip", address, read=True)]])

    def _flags(self):
        return {"ephemeral": self.random.random() < 0.2, "sequence": self.random.random() < 0.03}

    def _create(self, kazoo):
        data = self.random.choice([None, self._data(), self._data()])
        return kazoo.create_async(self._path(), data, self._acl(), **self._flags())

    def _create_container(self, kazoo):
        return create_container_async(kazoo, self._path(), self._data())

    def _create_with_ttl(self, kazoo):
        return create_with_ttl_async(
            kazoo, self._path(), self._data(), self.random.choice([1, HOUR])
        )

    def _set(self, kazoo):
        path = self.random.choice([self._path()] * 8 + ["/", self.random.choice(TOPS)])
        data = self.random.choice([None, self._data(), self._data()])
        return kazoo.set_async(path, data, self.random.choice([-1, -1, -1, 0, 1]))

    def _set_acl(self, kazoo):
        return kazoo.set_acls_async(self._path(), self._acl())

    def _delete(self, kazoo):
        return kazoo.delete_async(self._path())

    def _multi(self, kazoo):
        multi = kazoo.transaction()
        parts = [
            lambda: multi.create(self._path(), self._data(), self._acl(), **self._flags()),
            lambda: multi.set_data(self._path(), self._data()),
            lambda: multi.set_data(self.random.choice(TOPS), self._data()),
            lambda: multi.delete(self._path()),
            lambda: multi.check(self._path(), 0),
        ]
        for part in self.random.choices(parts, k=self.random.randrange(4)):
            part()
        return multi.commit_async()

    def _replace(self, kazoo):
        """A multi that writes one path several times."""
        multi, path = kazoo.transaction(), self._path()
        if self.random.random() < 0.6:
            multi.delete(path)
        multi.create(path, self._data(), self._acl())
        multi.create(f"{path}/a", self._data())
        multi.set_data(path, self._data())
        for gone in [f"{path}/a", path][: self.random.randrange(3)]:
            multi.delete(gone)
        return multi.commit_async()


def _exchange(link, message):
    link.sendall(struct.pack(">i", len(message)) + message)
    with link.makefile("rb") as reply:
        reply.read(int.from_bytes(reply.read(4)))
