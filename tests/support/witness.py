"""A plain kazoo client, to see and change a server without going through zkui."""

import contextlib

from kazoo.client import KazooClient
from kazoo.security import OPEN_ACL_UNSAFE


class Witness(KazooClient):
    def get_acls(self, path):
        """ClickHouse Keeper reports the open ACL as an empty list."""
        entries, stat = super().get_acls(path)
        return entries or list(OPEN_ACL_UNSAFE), stat


@contextlib.contextmanager
def witness(server, **options):
    kazoo = Witness(server.address, **{"timeout": 60, **options})
    kazoo.start(timeout=60)
    try:
        yield kazoo
    finally:
        kazoo.stop()
        kazoo.close()
