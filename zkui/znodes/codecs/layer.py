"""What a codec is: a module with `MAGIC` and `unwrap`, listed in registry.py."""

from collections.abc import Callable
from typing import NamedTuple, Protocol


class Layer(NamedTuple):
    label: str
    content: bytes
    wrap: Callable[[bytes], bytes] | None
    """Puts other content into the same encoding. None where that cannot be done faithfully."""
    is_text: bool = False
    """The content is UTF-8, so no further layer is looked for."""


class Undecodable(Exception):
    """The data claims an encoding, and cannot be read as that."""

    def __init__(self, label: str, reason: str) -> None:
        super().__init__(reason)
        self.label = label


class Codec(Protocol):
    @property
    def MAGIC(self) -> tuple[bytes, ...]:
        """The ways in which such data can begin."""

    def unwrap(self, data: bytes, limit: int) -> Layer | None:
        """Take one layer off, inflating at most `limit` bytes. None if it is other data."""
