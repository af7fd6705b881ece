"""What a command that works on whole subtrees sets up around itself."""

import contextlib
import functools
import gc
from collections.abc import Callable, Iterator

from zkui.connections.client import Client
from zkui.connections.profile import Credentials, Profile
from zkui.connections.profiles.secrets import look_up
from zkui.connections.stale_warning import warn_if_stale
from zkui.terminal.boundary import notify
from zkui.terminal.prompts import ask


@contextlib.contextmanager
def connections() -> Iterator[Callable[[Profile], Client]]:
    """Gives a function that connects. A profile that is used twice asks for its password once."""
    known: dict[Profile, Credentials] = {}
    notify_once = functools.cache(notify)

    def connect(profile: Profile) -> Client:
        if profile not in known:
            known[profile] = look_up(profile, ask)
        client = Client(profile, known[profile])
        # As a listener, since the quorum may also be lost midway.
        client.listeners.append(lambda _: warn_if_stale(client, notify_once))
        return stack.enter_context(client)

    with contextlib.ExitStack() as stack:
        # Nodes and changes hold no cycles, and the collector would scan a million again and again.
        gc.disable()
        stack.callback(gc.enable)
        stack.callback(gc.freeze)
        yield connect
