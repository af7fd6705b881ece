"""The log of what happened to the nodes that are watched."""

import time
from collections import deque
from dataclasses import dataclass, field

KEPT = 10_000
FRESH_SECONDS = 3.0


@dataclass(slots=True)
class Event:
    """One line of the log."""

    kind: str
    path: str
    detail: str = ""
    """What changed in the value. It is filled in once the node has been read."""
    time: float = field(default_factory=time.time)


class EventLog:
    """The latest events, and a count of all that there have been."""

    def __init__(self) -> None:
        self.events: deque[Event] = deque(maxlen=KEPT)
        self.total = 0

    def add(self, kind: str, path: str, detail: str = "") -> Event:
        self.events.append(event := Event(kind, path, detail))
        self.total += 1
        return event
