"""The form field that takes any SOURCE, and connecting to the one that it names."""

import contextlib
from collections.abc import Iterator

from zkui.connections.client import Client
from zkui.connections.locations import Location
from zkui.connections.profile import Profile
from zkui.connections.profiles.secrets import look_up
from zkui.errors import InputError
from zkui.screens.changes.operation import ScreenOperator
from zkui.screens.dialogs.form import Field
from zkui.sources.location import DiskLocation, parse_source
from zkui.sources.opening import Side, connect_side

SOURCE_FIELD = Field("Source", placeholder="FILE, FILE:/path, PROFILE or PROFILE:/path")


def source_named(text: str) -> Location | DiskLocation:
    if not text.strip():
        raise InputError("Name a file or a profile.")
    location = parse_source(text.strip(), bare_hosts=False)
    if isinstance(location, DiskLocation) and location.file is None:
        raise InputError("The browser needs stdin for its keys. Name a file.")
    return location


@contextlib.contextmanager
def connected(location: Location | Side, operator: ScreenOperator) -> Iterator[Side]:
    """The location, ready for an operation to read. A session opened for it is closed after."""
    with contextlib.ExitStack() as stack:

        def connect(profile: Profile) -> Client:
            client = stack.enter_context(Client(profile, look_up(profile, operator.ask_password)))
            client.warn_if_stale(operator.notice)
            return client

        yield connect_side(location, connect)
