"""How many bytes a change takes in a request."""

import functools

from zkui.connections.client import Client
from zkui.writes.plan import Action, Change
from zkui.znodes.acl import Acl

_REQUEST_HEADER = 8


def body_limit(client: Client) -> int:
    return client.profile.max_request - _REQUEST_HEADER


def needs_second_write(client: Client, create: Change) -> bool:
    """Whether the value fits a set but not its create, which carries an ACL too."""
    return not create.mode.is_sequential and size_of(client, create) > body_limit(client)


def size_of(client: Client, change: Change) -> int:
    """The size of its request's body; for ADVANCE, at least that of each of its requests."""
    path = client.session.prefix + change.path
    size = 8 + (len(path) if path.isascii() else len(path.encode()))
    if change.action is Action.CREATE:
        acl_size = _acl_size(change.temporary_acl or change.acl)
        return size + 4 + len(change.data or b"") + acl_size + (8 if change.number else 0)
    if change.action is Action.SET_DATA:
        return size + 4 + len(change.data or b"")
    return size + 64 if change.action is Action.ADVANCE else size


@functools.lru_cache(maxsize=1024)
def _acl_size(acl: Acl) -> int:
    return 4 + sum(12 + len((entry.scheme + entry.id).encode()) for entry in acl)
