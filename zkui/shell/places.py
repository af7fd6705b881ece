"""The words that may name a node on another ensemble, or a file."""

import contextlib
import os.path
from pathlib import Path

from zkui.connections.client import Client
from zkui.connections.locations import resolve_location, resolve_target
from zkui.connections.profile import Profile
from zkui.connections.profiles.secrets import look_up
from zkui.connections.stale_warning import warn_if_stale
from zkui.errors import InputError
from zkui.files import user_path
from zkui.operations.diff import Place, Side
from zkui.shell.context import Shell
from zkui.shell.writes import claim_stdin
from zkui.znodes.paths import PathError
from zkui.znodes.printable import printable


class Places(contextlib.ExitStack):
    """Holds the connections to other ensembles for the length of one command."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._clients: dict[Profile, Client] = {}

    def place(self, word: str) -> Place:
        """A path, `TARGET:/path`, or `TARGET:` for the same path as the other side."""
        if not _names_target(word):
            return Place(self._shell.client, self._shell.path(word))
        profile, path = (
            resolve_location(word) if ":/" in word else (resolve_target(word[:-1]), None)
        )
        return Place(self.client_of(profile), path)

    def client_of(self, profile: Profile) -> Client:
        profile = self._shell.adjust(profile)
        # The shell's own session has the logins that were added to it.
        if profile == self._shell.profile:
            return self._shell.client
        if profile not in self._clients:
            credentials = look_up(profile, self._shell.ask_password)
            self._clients[profile] = self.enter_context(Client(profile, credentials))
            warn_if_stale(self._clients[profile], self._shell.console.notice)
        return self._clients[profile]

    def source(self, word: str | None) -> tuple[Client, str]:
        if word is None or not _names_target(word):
            return self._shell.client, self._shell.path_to_read(word)
        client, path = self.place(word)
        if path is None:
            raise InputError(f"Give a path after {printable(word)}, as in {printable(word)}/app.")
        return client, path

    def file(self, word: str) -> Path | None:
        """None for stdin."""
        if word == "-":
            claim_stdin(self._shell)
            return None
        return user_path(word)

    def side(self, word: str) -> Side:
        """A node, or a file where there is one of that name. `@` insists on the file."""
        if word == "-" or word.startswith("@"):
            return self.file(word.removeprefix("@"))
        if _names_target(word):
            return self.place(word)
        if not os.path.isfile(user_path(word)):  # noqa: PTH113
            return Place(*self.source(word))
        try:
            path = self._shell.path(word)
        except PathError:
            return user_path(word)
        if self._shell.client.exists(path) is None:
            return user_path(word)
        raise InputError(
            f"{printable(word)} is both a file and a node. For the file, write @{printable(word)}; "
            f"for the node, {self._shell.profile.name}:{printable(path)}."
        )


def _names_target(word: str) -> bool:
    return not word.startswith(("/", "./", "../")) and (":/" in word or word.endswith(":"))
