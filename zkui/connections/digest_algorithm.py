"""Finds the algorithm with which a server hashes digest passwords. No request reports it."""

import contextlib
import os
from collections.abc import Sequence

from zkui.connections import requests
from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.errors import NoAuth, ServerError
from zkui.znodes import acl as acls
from zkui.znodes import paths
from zkui.znodes.acl import AclEntry

_NOBODY = (AclEntry("digest", acls.digest_id("zkui", "nobody"), acls.READ),)


def find_algorithm(client: Client, near: str = paths.ROOT) -> str | None:
    """One of `DIGEST_ALGORITHMS`, or None if it cannot be told. Nothing on the server changes.

    `near` is a node under which, or under whose ancestors, the session may be allowed to create.
    """
    if not client.supports(Capability.DIGEST_ALGORITHMS):
        return acls.DEFAULT_ALGORITHM
    places = [near, *paths.ancestors(near)]
    logins = client.digest_logins
    if not client.profile.read_only:
        if logins and (found := _by_trial(client, *logins[0], places)):
            return found
        # The session has no digest login, may create nowhere, or is a super user's.
        profile = client.profile._replace(digest=None, chroot=paths.ROOT)
        user, password = "zkui", os.urandom(16).hex()
        with Client(profile, client.credentials) as guest:
            guest.add_auth("digest", f"{user}:{password}")
            full_paths = [paths.under(client.profile.chroot, place) for place in places]
            if found := _by_trial(guest, user, password, [*full_paths, paths.SYSTEM]):
                return found
    return _by_existing_acls(client, places)


def _by_trial(client: Client, user: str, password: str, places: Sequence[str]) -> str | None:
    """Asks whether the session could read a node that only the id by each algorithm may read.

    The node is made and read inside a `multi` whose last check cannot pass, so it never exists.
    """
    for place in places:
        own, foreign = (paths.join(place, f"zkui-digest-trial-{os.urandom(8).hex()}") for _ in "ab")
        for algorithm in acls.DIGEST_ALGORITHMS:
            entry = AclEntry("digest", acls.digest_id(user, password, algorithm), acls.READ)
            read_own, read_foreign = requests.check(own, 0), requests.check(foreign, 1)
            parts = [
                requests.create(own, None, (entry,)),
                requests.create(foreign, None, _NOBODY),
                read_own,
                read_foreign,
            ]
            (error,) = client.send([requests.multi(parts)])()
            refused = parts[error.index] if isinstance(error, NoAuth) else None
            if refused is read_foreign:
                return algorithm
            if refused is not read_own:
                # Either nothing can be created here, or ACLs do not bind this session.
                break
    return None


def _by_existing_acls(client: Client, places: Sequence[str]) -> str | None:
    """The algorithm of the session's own id, if these nodes' ACLs have it by just one."""
    ids: set[str] = set()
    for place in places:
        with contextlib.suppress(ServerError):
            ids.update(entry.id for entry in client.get_acl(place)[0])
    found = {
        algorithm
        for user, password in client.digest_logins
        for algorithm in acls.DIGEST_ALGORITHMS
        if acls.digest_id(user, password, algorithm) in ids
    }
    return found.pop() if len(found) == 1 else None
