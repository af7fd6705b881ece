"""The list of codecs, and the one loop that takes their layers off."""

from contextlib import suppress

from zkui.znodes.codecs import charsets, gzip, hbase, java, protobuf, solr, zlib
from zkui.znodes.codecs.decoded import Decoded
from zkui.znodes.codecs.layer import Codec, Layer, Undecodable
from zkui.znodes.values import as_text

CODECS: tuple[Codec, ...] = (gzip, solr, zlib, java, hbase)
"""The first that accepts a value decodes it. Protobuf has no magic, so it is the last resort."""

MOST_INFLATED = 32_000_000
MOST_INFLATED_TO_COMPARE = 4_000_000
MOST_LAYERS = 4

_MAGIC = tuple(magic for codec in CODECS for magic in codec.MAGIC)


def decode(
    data: bytes | None, charset: str | None = None, *, limit: int = MOST_INFLATED
) -> Decoded:
    """Take off a value's layers of encoding. Any data gives a result; only a bad charset raises.

    The charset is that of the innermost bytes. Callers in a hurry lower `limit`.
    """
    charset = charset and charsets.check(charset)
    layers: list[Layer] = []
    content = data or b""
    try:
        while data is not None and (layer := _outer_layer(content, charset, limit)):
            if len(layers) == MOST_LAYERS:
                raise Undecodable("…", f"It has more than {MOST_LAYERS} layers of encoding.")
            layers.append(layer)
            content = layer.content
            if layer.is_text:
                break
    except Undecodable as failure:
        return Decoded(data, (*layers, Layer(failure.label, content, None)), str(failure))
    return Decoded(data, tuple(layers))


def decode_to_compare(data: bytes | None) -> Decoded:
    """Decode with a lower limit, for diffs and event details, of which many are made in a row."""
    return decode(data, limit=MOST_INFLATED_TO_COMPARE)


def searchable_text(data: bytes | None) -> str:
    """The content as text. Bytes that are not UTF-8 become lone surrogates.

    Bare protobuf is searched as stored, where its strings already stand as they are.
    """
    if data and data.startswith(_MAGIC):
        data = decode(data).content
    return data.decode("utf-8", "surrogateescape") if data else ""


def _outer_layer(data: bytes, charset: str | None, limit: int) -> Layer | None:
    try:
        for codec in CODECS if data.startswith(_MAGIC) else ():
            if data.startswith(codec.MAGIC) and (layer := codec.unwrap(data, limit)):
                return layer
    except Undecodable:
        # Text can begin like an encoding: `x^2` has a zlib header.
        if charset:
            with suppress(Undecodable):
                return charsets.unwrap(data, charset)
        if as_text(data) is None:
            raise
    if charset:
        return charsets.unwrap(data, charset)
    return protobuf.guess(data) if as_text(data) is None else None
