"""Sends four-letter words to the members, or the same commands to their AdminServers."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from zkui import background
from zkui.connections import dial
from zkui.connections.four_letter import four_letter
from zkui.connections.profile import Credentials, Endpoint, Profile, Tls
from zkui.connections.tls import tls_context
from zkui.errors import ZkuiError

DEADLINE = 2.0
LARGEST_REPLY = 200_000_000

_KEEPER_SETTING = "four_letter_word_allow_list"
_MAY_BE_EMPTY = ("cons", "wchc", "wchp")

Reply = str | Mapping[str, Any]
"""A four-letter word's text, or the AdminServer's JSON."""


class NotAllowed(ZkuiError):
    def __init__(self, word: str, *, is_keeper: bool = False) -> None:
        self.setting = "4lw.commands.whitelist in zoo.cfg, or set admin_port in the profile"
        if is_keeper:
            self.setting = f"{_KEEPER_SETTING} in Keeper's configuration"
        super().__init__(f"The server does not allow `{word}`. Add it to {self.setting}.")


class NoAnswer(ZkuiError):
    pass


class ClosedWithoutAnswer(NoAnswer):
    def __init__(self, word: str) -> None:
        super().__init__(
            f"The server closed the connection without answering `{word}`. It may not know the "
            f"word, or be a ClickHouse Keeper whose {_KEEPER_SETTING} leaves it out."
        )


def deadline_for(profile: Profile) -> float:
    """How long members get to answer: briefly, unless the user has said that the link is slow."""
    is_slow = profile.connect_timeout > Profile._field_defaults["connect_timeout"]
    return profile.connect_timeout if is_slow else DEADLINE


class AdminQueries:
    def __init__(self, profile: Profile, credentials: Credentials) -> None:
        self.profile = profile
        tls = profile.tls
        self._context = tls_context(tls, credentials) if tls else None
        self._admin_context = (self._context or tls_context(Tls())) if profile.admin_tls else None

    def ask_all(
        self, word: str, members: Iterable[Endpoint], deadline: float = DEADLINE
    ) -> dict[Endpoint, Reply | ZkuiError]:
        """Send a word to all the members at once, so that hung ones share a single deadline."""
        deadline = max(deadline, deadline_for(self.profile))
        late: Reply | ZkuiError = NoAnswer(f"No answer in {deadline:g} s.")
        replies = dict.fromkeys(members, late)

        def ask(member: Endpoint) -> None:
            replies[member] = self.reply_or_error(member, word, deadline)

        until, threads = time.monotonic() + deadline, background.ThreadGroup("four-letter word")
        for member in replies:
            threads.start(partial(ask, member))
        threads.wait(until)
        return dict(replies)

    def reply_or_error(self, member: Endpoint, word: str, timeout: float) -> Reply | ZkuiError:
        try:
            return self.ask(member, word, timeout)
        except ZkuiError as error:
            return error

    def ask(self, member: Endpoint, word: str, timeout: float = DEADLINE) -> Reply:
        """Send a word, such as `srvr` or `stmk 306`. If it is not allowed, try the AdminServer."""
        word, _, mask = word.partition(" ")
        argument = int(mask).to_bytes(8) if mask else b""
        text = four_letter(member, word, self._context, timeout, argument, via=self.profile.ssh)
        if not text:
            self._require_empty_listing(member, word, timeout)
        if not text.startswith(f"{word} is not executed because it is not in the whitelist"):
            return text
        if self.profile.admin_port is None:
            raise NotAllowed(word)
        word += f"?traceMask={mask}" if mask else ""
        return self._ask_admin_server(Endpoint(member.host, self.profile.admin_port), word, timeout)

    def _require_empty_listing(self, member: Endpoint, word: str, timeout: float) -> None:
        """Raise unless an empty reply to this word means that there is nothing to list.

        Keeper says nothing both then and when the word is not allowed. Its `conf` tells which.
        """
        conf = ""
        if word not in ("srvr", "conf"):
            conf = four_letter(member, "conf", self._context, timeout, via=self.profile.ssh)
        allowed = re.search(r"^four_letter_word_(?:allow|white)_list=(.*)", conf, re.MULTILINE)
        if allowed and {word, "*"}.isdisjoint(map(str.strip, allowed[1].split(","))):
            raise NotAllowed(word, is_keeper=True)
        if not allowed or word not in _MAY_BE_EMPTY:
            raise ClosedWithoutAnswer(word)

    def _ask_admin_server(self, server: Endpoint, word: str, timeout: float) -> Mapping[str, Any]:
        import http.client

        connection = http.client.HTTPConnection(*server)
        connection.sock = dial.dial(server, self._admin_context, timeout, self.profile.ssh)
        try:
            connection.request("GET", f"/commands/{word}")
            reply = json.loads(connection.getresponse().read(LARGEST_REPLY))
        except (OSError, ValueError, RecursionError, http.client.HTTPException) as error:
            raise NoAnswer(f"{server} gave no AdminServer reply to `{word}`: {error}") from None
        finally:
            connection.close()
        if not isinstance(reply, dict) or reply.get("error"):
            problem = reply["error"] if isinstance(reply, dict) else "not an AdminServer"
            raise NoAnswer(f"{server} refused `{word}`: {problem}")
        return reply
