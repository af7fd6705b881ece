"""Asks the members about themselves, side by side and with no session."""

import json
import time
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from zkui.connections import dial
from zkui.connections.four_letter import four_letter
from zkui.connections.profile import Credentials, Endpoint, Profile, Tls
from zkui.connections.tls import tls_context
from zkui.ensemble.tasks import Tasks
from zkui.errors import ZkuiError

DEADLINE = 2.0
LARGEST_REPLY = 200_000_000

Reply = str | Mapping[str, Any]
"""A four-letter word's text, or the AdminServer's JSON."""


class NotAllowed(ZkuiError):
    def __init__(self, word: str) -> None:
        super().__init__(
            f"The server does not allow `{word}`. Add it to 4lw.commands.whitelist in zoo.cfg, "
            "or set admin_port in the profile."
        )


class NoAnswer(ZkuiError):
    pass


class AdminQueries:
    def __init__(self, profile: Profile, credentials: Credentials) -> None:
        self.profile = profile
        tls = profile.tls
        self._context = tls_context(tls, credentials) if tls else None
        self._admin_context = (self._context or tls_context(Tls())) if profile.admin_tls else None

    def ask_all(
        self, words: Iterable[str], members: Iterable[Endpoint], deadline: float = DEADLINE
    ) -> dict[Endpoint, dict[str, Reply | ZkuiError]]:
        """Everything at once, so that dead and hung members together cost just the deadline."""
        late: Reply | ZkuiError = NoAnswer(f"No answer in {deadline:g} s.")
        words = list(words)
        replies = {member: dict.fromkeys(words, late) for member in members}

        def ask(member: Endpoint, word: str) -> None:
            try:
                replies[member][word] = self.ask(member, word, deadline)
            except ZkuiError as error:
                replies[member][word] = error

        until, tasks = time.monotonic() + deadline, Tasks()
        for member in replies:
            for word in words:
                tasks.start(partial(ask, member, word))
        tasks.wait(until)
        return {member: dict(found) for member, found in replies.items()}

    def ask(self, member: Endpoint, word: str, timeout: float = DEADLINE) -> Reply:
        """By the word itself, or by the AdminServer if the word is not allowed.

        `stmk` is followed by a space and its mask.
        """
        word, _, mask = word.partition(" ")
        argument = int(mask).to_bytes(8) if mask else b""
        text = four_letter(member, word, self._context, timeout, argument, via=self.profile.ssh)
        if not text.startswith(f"{word} is not executed because it is not in the whitelist"):
            return text
        if self.profile.admin_port is None:
            raise NotAllowed(word)
        word += f"?traceMask={mask}" if mask else ""
        return self._ask_admin_server(Endpoint(member.host, self.profile.admin_port), word, timeout)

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
