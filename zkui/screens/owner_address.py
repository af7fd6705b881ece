"""Finds where the selected ephemeral's owner connects from, without ever holding up a key."""

from collections.abc import Callable

from textual.screen import Screen

from zkui.ensemble.sessions import ADDRESS_SECONDS, SessionDirectory
from zkui.screens.background import run_in_background
from zkui.sources.source import Source
from zkui.znodes.stat import Stat

_SECONDS_TO_SETTLE = 0.15


class OwnerAddress:
    """Looks up an owner's address once the cursor rests on its node, and remembers the last."""

    def __init__(self, screen: Screen[None], source: Source, found: Callable[[], object]) -> None:
        self._screen, self._found = screen, found
        self._directory = SessionDirectory(source)
        self._owner = 0
        self._address: str | None = None

    def of(self, stat: Stat | None) -> str | None:
        owner = stat.ephemeral_owner if stat else 0
        if owner != self._owner:
            self._owner, self._address = owner, None
            self._screen.workers.cancel_group(self._screen, "owner")
            if owner:
                self._look_up(owner, _SECONDS_TO_SETTLE, ADDRESS_SECONDS)
        return self._address

    def _look_up(self, owner: int, *delays: float) -> None:
        """Try after each delay, as the session may be newer than the directory's last reading."""

        def ended(address: str | None) -> None:
            self._address = address
            if address:
                self._found()
            elif delays[1:]:
                self._look_up(owner, *delays[1:])

        run_in_background(
            self._screen,
            lambda: self._directory.address_of(owner),
            ended,
            group="owner",
            delay=delays[0],
        )
