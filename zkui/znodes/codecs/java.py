"""A string in Java's serialisation, as zkclient writes it. Other objects are only named."""

import re
import struct

from zkui.znodes.codecs.layer import Layer, Undecodable
from zkui.znodes.printable import printable

_STREAM = b"\xac\xed\x00\x05"
MAGIC = (_STREAM,)

OBJECT_LABEL = "Java object"

_LABEL = "Java string"
_STRING, _LONG_STRING = b"\x74", b"\x7c"
_BYTES_OF_LENGTH = {_STRING: 2, _LONG_STRING: 8}
_WITH_CLASS = (b"\x73\x72", b"\x75\x72", b"\x7e\x72")
"""An object, an array or an enum, then the description of its class."""
_LONGEST_CLASS_NAME = 200
_ABOVE_16_BITS = re.compile("[\U00010000-\U0010ffff]")


def unwrap(data: bytes, limit: int) -> Layer:
    width = _BYTES_OF_LENGTH.get(data[4:5])
    if width is None:
        raise Undecodable(OBJECT_LABEL, f"{_name(data)}. zkui never deserialises objects.")
    body = data[5 + width :]
    if len(data) != 5 + width + int.from_bytes(data[5 : 5 + width]):
        raise Undecodable(_LABEL, "The Java string is cut short, or followed by other data.")
    try:
        # Modified UTF-8 spells NUL in two bytes, and each half of a surrogate pair by itself.
        halves = body.replace(b"\xc0\x80", b"\0").decode("utf-8", "surrogatepass")
        text = halves.encode("utf-16-be", "surrogatepass").decode("utf-16-be")
    except UnicodeDecodeError as error:
        raise Undecodable(_LABEL, f"The Java string is not valid text: {error.reason}.") from None
    # Other writers spell some characters otherwise, and an edit must not alter untouched bytes.
    content = text.encode()
    is_faithful = (body.isascii() and b"\0" not in body) or _wrap(content).endswith(body)
    return Layer(_LABEL, content, _wrap if is_faithful else None, is_text=True)


def _name(data: bytes) -> str:
    if data[4:6] not in _WITH_CLASS:
        return "Serialised Java data that is not a string"
    name = data[8 : 8 + min(int.from_bytes(data[6:8]), _LONGEST_CLASS_NAME)]
    return f"A serialised {printable(name.decode(errors='replace'))}"


def _wrap(content: bytes) -> bytes:
    halves = _ABOVE_16_BITS.sub(_surrogate_pair, content.decode())
    body = halves.encode("utf-8", "surrogatepass").replace(b"\0", b"\xc0\x80")
    tag = _STRING if len(body) <= 0xFFFF else _LONG_STRING
    return _STREAM + tag + len(body).to_bytes(_BYTES_OF_LENGTH[tag]) + body


def _surrogate_pair(match: re.Match[str]) -> str:
    return "".join(map(chr, struct.unpack("!HH", match[0].encode("utf-16-be"))))
