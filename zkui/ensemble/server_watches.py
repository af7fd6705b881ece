"""Reads the watches that the members hold for their clients. This stalls a member briefly."""

from typing import NamedTuple

from zkui.connections.client import Client
from zkui.connections.profile import Endpoint
from zkui.ensemble import client_listings as listings
from zkui.ensemble.admin_queries import NotAllowed
from zkui.ensemble.sessions import COSTLY_DEADLINE, Problems, ask_members, nobody_answered


class ServerWatches(NamedTuple):
    held: set[tuple[int, str]]
    """Each watch as its session and its whole path."""
    addresses: dict[int, str]
    problems: Problems


def read(
    client: Client, *, by_session: bool, members: list[Endpoint] | None = None
) -> ServerWatches:
    """Ask by `wchc` or `wchp`. Both give the same facts, so if one is refused, try the other."""
    words = [("wchp", listings.watches_by_path), ("wchc", listings.watches_by_session)]
    # The long deadline is only for members that have just shown that they answer.
    alive, problems = ask_members(client, "srvr", str, members)
    listed, _ = ask_members(client, "cons", listings.connections, alive)
    addresses = {c.session_id: c.address for many in listed.values() for c in many}
    (word, parse), (other_word, other_parse) = reversed(words) if by_session else words
    found, failed = ask_members(client, word, parse, alive, COSTLY_DEADLINE)
    refusing = [member for member, why in failed.items() if isinstance(why, NotAllowed)]
    found |= ask_members(client, other_word, other_parse, refusing, COSTLY_DEADLINE)[0]
    problems |= {member: why for member, why in failed.items() if member not in found}
    if not found:
        raise nobody_answered(problems, word)
    return ServerWatches(set().union(*found.values()), addresses, problems)
