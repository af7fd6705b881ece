"""The four-letter words that a user can send, and the guard on those that change a server."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from zkui.connections.profile import Endpoint, Profile
from zkui.ensemble.admin_queries import DEADLINE, AdminQueries, Reply
from zkui.ensemble.server_stats import read_srvr
from zkui.errors import InputError, ZkuiError
from zkui.writes import guards
from zkui.znodes.printable import printable

_KEEPER_EFFECTS = {
    "clrs": "frees the server's cached memory",
    "csnp": "creates a snapshot",
    "jmdp": "turns memory profiling off",
    "jmep": "turns memory profiling on",
    "jmfp": "writes a memory profile to disk",
    "rclc": "recalculates the storage statistics",
    "rcvr": "forces recovery without a quorum, which can lose committed writes",
    "rqld": "requests the leadership",
    "ydld": "gives up the leadership",
}
_KEEPER_ONLY = (*_KEEPER_EFFECTS, "apiv", "ftfl", "jmst", "lgif", "pfev")
_ONE_MEMBER_ONLY = ("rcvr", "rqld")
"""Members that were all sent one of these would compete to lead."""
_EFFECTS = {
    "crst": "resets the statistics of every connection",
    "srst": "resets the server's statistics",
    "stmk": "sets the trace mask",
    **_KEEPER_EFFECTS,
}
_SLOW = ("cons", "dump", "stat", "wchc", "wchp")
_QUICK = ("conf", "dirs", "envi", "gtmk", "hash", "isro", "mntr", "ruok", "srvr", "wchs")
WORDS = tuple(sorted({*_EFFECTS, *_SLOW, *_QUICK, *_KEEPER_ONLY}))


class FourLetterWord(NamedTuple):
    name: str
    mask: int | None = None

    def __str__(self) -> str:
        return self.name if self.mask is None else f"{self.name} {self.mask}"


def parse(text: str) -> FourLetterWord:
    """Read a word as typed. An unknown one is refused: a server would take it for a length."""
    name, *rest = text.lower().split() or [""]
    if name not in WORDS:
        raise InputError(f"'{printable(name)}' is not one of the words: {' '.join(WORDS)}.")
    if name != "stmk":
        if rest:
            raise InputError(f"{name} takes nothing after it.")
        return FourLetterWord(name)
    if not re.fullmatch("0|[1-9][0-9]{0,17}|0x[0-9a-f]{1,15}", " ".join(rest)):
        raise InputError("stmk takes a mask, as in `stmk 306` or `stmk 0x132`.")
    return FourLetterWord(name, int(rest[0], 0))


def question(profile: Profile, word: FourLetterWord, members: Sequence[Endpoint]) -> str | None:
    """The question to confirm before sending the word, if any. Raises if it may not be sent."""
    if not (effect := _EFFECTS.get(word.name)):
        return None
    guards.require_writable(profile, f"{word.name} {effect}")
    if word.name in _ONE_MEMBER_ONLY and len(members) > 1:
        raise InputError(f"{word} {effect}. Send it to one member only.")
    if not profile.protected and word.name != "rcvr":
        return None
    where = ", ".join(map(str, members))
    return guards.question(profile, f"{word} {effect} on {where}", "It cannot be undone.")


def run(
    queries: AdminQueries, word: FourLetterWord, members: Sequence[Endpoint], *, confirmed: bool
) -> dict[Endpoint, Reply | ZkuiError]:
    profile = queries.profile
    if question(profile, word, members):
        guards.require_consent(profile, confirmed=confirmed)
    if word.name in _KEEPER_ONLY:
        _refuse_zookeeper(queries, word, members)
    deadline = max(profile.timeout, DEADLINE) if word.name in _SLOW else DEADLINE
    return queries.ask_all(str(word), members, deadline)


def _refuse_zookeeper(
    queries: AdminQueries, word: FourLetterWord, members: Sequence[Endpoint]
) -> None:
    for member, reply in queries.ask_all("srvr", members).items():
        if not isinstance(reply, ZkuiError) and (stats := read_srvr(reply)) and not stats.is_keeper:
            raise InputError(f"{word} is a word of ClickHouse Keeper, and {member} is ZooKeeper.")


def lines_of(reply: Reply) -> list[str]:
    return (reply if isinstance(reply, str) else json.dumps(reply, indent=2)).splitlines()
