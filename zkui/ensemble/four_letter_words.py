"""Four-letter words that are run by hand."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from zkui.connections.profile import Endpoint, Profile
from zkui.ensemble.admin_queries import DEADLINE, AdminQueries, NoAnswer, Reply
from zkui.errors import InputError, ZkuiError
from zkui.writes import guards
from zkui.znodes.printable import printable

_CHANGING = {
    "crst": "resets the statistics of every connection",
    "srst": "resets the server's statistics",
    "stmk": "sets the trace mask",
}
_LONG = ("cons", "dump", "stat", "wchc", "wchp")
_SHORT = ("conf", "dirs", "envi", "gtmk", "hash", "isro", "mntr", "ruok", "srvr", "wchs")
WORDS = tuple(sorted((*_CHANGING, *_LONG, *_SHORT)))


class FourLetterWord(NamedTuple):
    name: str
    mask: int | None = None

    def __str__(self) -> str:
        return self.name if self.mask is None else f"{self.name} {self.mask}"


def parse(text: str) -> FourLetterWord:
    """Only a known word: a server takes any other for the length of a packet."""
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
    """What must be confirmed first, if anything. It raises if the profile forbids the word."""
    if word.name not in _CHANGING:
        return None
    guards.require_writable(profile, f"{word.name} {_CHANGING[word.name]}")
    if not profile.protected:
        return None
    return (
        f"On the protected profile {profile.name}, {word} {_CHANGING[word.name]} on "
        f"{', '.join(map(str, members))}. It cannot be undone. Go ahead?"
    )


def run(
    survey: AdminQueries, word: FourLetterWord, members: Sequence[Endpoint], *, confirmed: bool
) -> dict[Endpoint, Reply | ZkuiError]:
    profile = survey.profile
    if word.name in _CHANGING:
        guards.require_writable(profile, f"{word.name} {_CHANGING[word.name]}")
        guards.require_consent(profile, confirmed=confirmed)
    deadline = max(profile.timeout, DEADLINE) if word.name in _LONG else DEADLINE
    unknown = NoAnswer(f"It closed the connection without an answer to `{word.name}`.")
    replies = survey.ask_all([str(word)], members, deadline)
    # A server with no watches or sessions has nothing to list.
    return {
        member: found[str(word)] or ("" if word.name in _LONG else unknown)
        for member, found in replies.items()
    }


def lines_of(reply: Reply) -> list[str]:
    return (reply if isinstance(reply, str) else json.dumps(reply, indent=2)).splitlines()
