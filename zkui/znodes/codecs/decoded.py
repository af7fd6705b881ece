"""A value with its layers of encoding taken off, and the way to put them back."""

from typing import NamedTuple

from zkui.errors import InputError
from zkui.znodes.codecs.layer import Layer
from zkui.znodes.values import as_rough_text, as_text


class Decoded(NamedTuple):
    stored: bytes | None
    layers: tuple[Layer, ...] = ()
    """The outermost first."""
    problem: str | None = None
    """Why decoding stopped. The content is then the bytes that it stopped at."""

    @property
    def content(self) -> bytes | None:
        """The innermost bytes, which are UTF-8 if they are text."""
        return self.layers[-1].content if self.layers else self.stored

    @property
    def text(self) -> str | None:
        """The content as text, or None if it is null or binary, or could not be decoded."""
        return None if self.problem or self.content is None else as_text(self.content)

    @property
    def rough_text(self) -> str | None:
        """Like `text`, but an unknown charset such as GBK counts as text too. For comparing."""
        return None if self.problem or self.content is None else as_rough_text(self.content)

    @property
    def label(self) -> str:
        """The encodings' names, as in `gzip · Java string`. Empty for plain data."""
        return " · ".join(layer.label for layer in self.layers)

    @property
    def editable(self) -> bool:
        """Whether `encode` takes other content."""
        return self.problem is None and all(layer.wrap for layer in self.layers)

    def encode(self, content: bytes) -> bytes:
        if self.stored is not None and content == self.content:
            return self.stored
        for layer in reversed(self.layers):
            if layer.wrap is None:
                reason = self.problem or "zkui could not write it back faithfully."
                raise InputError(f"This value ({self.label}) is read-only. {reason}")
            if layer.is_text:
                _require_utf8(content, layer.label)
            content = layer.wrap(content)
        return content


def _require_utf8(content: bytes, label: str) -> None:
    try:
        content.decode()
    except UnicodeDecodeError as error:
        raise InputError(
            f"Only UTF-8 text can be saved as {label}, and byte {error.start:,} is not UTF-8."
        ) from None
