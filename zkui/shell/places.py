"""Reads and opens the words that may name a node here, a node on another ensemble, or a file."""

import contextlib
import functools

from zkui.connections.client import Client
from zkui.connections.locations import Location, resolve_location, resolve_target
from zkui.connections.profile import Profile
from zkui.connections.profiles.secrets import look_up
from zkui.errors import InputError
from zkui.shell.context import Shell
from zkui.sources.location import DiskLocation, names_file, parse_file, parse_source
from zkui.sources.opening import Place, Side, connect_side
from zkui.znodes.paths import PathError
from zkui.znodes.printable import printable


class Places(contextlib.ExitStack):
    """Holds the connections to other ensembles for the length of one command.

    In the shell a bare word is a path. At the top level it is a target or a file.
    """

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._clients: dict[Profile, Client] = {}
        self._warn_once = functools.cache(shell.console.notice)

    def client_of(self, profile: Profile) -> Client:
        profile = self._shell.adjust(profile)
        # The shell's own session has the logins that were added to it.
        if profile == self._shell.target:
            return self._shell.client
        if profile not in self._clients:
            client = Client(profile, look_up(profile, self._shell.ask_password))
            # As a listener, since the quorum may also be lost midway.
            client.listeners.append(lambda _: client.warn_if_stale(self._warn_once))
            self._clients[profile] = self.enter_context(client)
        return self._clients[profile]

    def on_server(self, word: str | None) -> tuple[Client, str | None]:
        """A node that may be written. With no path, it takes that of the other side."""
        if word is None or self._is_path(word):
            return self._shell.client, None if word is None else self._shell.path(word)
        profile, path = self._location(word)
        return self.client_of(profile), path

    def source(self, word: str | None) -> Side:
        """What cp, mv and export read: a node anywhere, or at the top level a file too."""
        if word and self._is_path(word) and ":/" in word and names_file(word):
            return self._file_unless_node(word)
        if word is None or self._is_path(word):
            return Place(self._shell.source, self._shell.path_to_read(word))
        if word.endswith(":") and not self._shell.is_top_level:
            raise InputError(f"Give a path after {printable(word)}, as in {printable(word)}/app.")
        return self._connected(parse_source(word, profile_wins=True))

    def file(self, word: str) -> Side:
        """`FILE`, `FILE:/path` or `-`."""
        return self._connected(parse_file(word))

    def side(self, word: str) -> Side:
        """One side of a diff: a node, or a file where there is one. `@` insists on the file."""
        if self._shell.is_top_level:
            return connect_side(parse_source(word, bare_hosts=False), self.client_of)
        if word == "-" or word.startswith("@"):
            return self.file(word.removeprefix("@"))
        if not self._is_path(word):
            return self._connected(parse_source(word) if ":/" in word else self._location(word))
        return self._file_unless_node(word) if names_file(word) else self.source(word)

    def _file_unless_node(self, word: str) -> Side:
        with contextlib.suppress(PathError):
            if self._shell.source.exists(path := self._shell.path(word)):
                raise InputError(
                    f"{printable(word)} is both a file and a node. For the file, write "
                    f"@{printable(word)}; for the node, {self._shell.name}:{printable(path)}."
                )
        return self.file(word)

    def _is_path(self, word: str) -> bool:
        names_target = ":/" in word or word.endswith(":")
        is_path = word.startswith(("/", "./", "../")) or not names_target
        return is_path and not self._shell.is_top_level

    def _location(self, word: str) -> Location:
        if "@" in word and names_file(word):
            raise InputError(f"{printable(word)} is on disk, and only a server can be written to.")
        if ":/" in word or self._shell.is_top_level:
            return resolve_location(word)
        return Location(resolve_target(word.removesuffix(":")), None)

    def _connected(self, location: Location | DiskLocation) -> Side:
        if isinstance(location, DiskLocation) and location.file is None:
            self._shell.claim_stdin()
        own = self._shell.target
        if (
            isinstance(location, DiskLocation)
            and isinstance(own, DiskLocation)
            and location.file == own.file
        ):
            return location._replace(log_dir=own.log_dir)
        return connect_side(location, self.client_of)
