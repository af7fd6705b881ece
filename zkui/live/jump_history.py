"""The places that the user has jumped between, for back and forward."""

from collections import deque

_KEPT = 200


class JumpHistory:
    def __init__(self) -> None:
        self._behind: deque[str] = deque(maxlen=_KEPT)
        self._ahead: deque[str] = deque(maxlen=_KEPT)

    def leave(self, here: str) -> None:
        self._behind.append(here)
        self._ahead.clear()

    def step(self, here: str, *, forward: bool) -> str | None:
        source, other = (self._ahead, self._behind) if forward else (self._behind, self._ahead)
        if not source:
            return None
        other.append(here)
        return source.pop()
