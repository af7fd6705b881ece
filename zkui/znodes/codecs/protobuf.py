"""Shows a protobuf message field by field. With no schema it has no names, and is read-only."""

import json
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from zkui.znodes import units
from zkui.znodes.codecs.layer import Layer
from zkui.znodes.values import as_text

DEEPEST = 16
"""Messages below this depth are shown as bytes."""
LARGEST = 1_048_576

_VARINT, _FIXED64, _BYTES, _FIXED32 = 0, 1, 2, 5
_FIXED = {_FIXED64: "<d", _FIXED32: "<f"}
_HIGHEST_FIRST_NUMBER = 15
_HIGHEST_LIKELY_NUMBER = 2047
_SHORTEST_CONVINCING_TEXT = 3


class Malformed(Exception):
    """The bytes are not a protobuf message."""


class _ProtobufField(NamedTuple):
    number: int
    kind: int
    value: int | bytes


def guess(data: bytes) -> Layer | None:
    """Decode data that looks like a real message. Parsing is not enough: much does by chance."""
    fields = _likely_fields(data)
    if not fields or not _is_convincing(fields, 0):
        return None
    return Layer("protobuf", _text(fields), None, is_text=True)


def as_fields(data: bytes) -> bytes:
    """The fields as text, for data that is known to be a message."""
    return _text(list(_parse(data)))


def by_number(data: object) -> dict[int, int | bytes]:
    """A message's fields, or none if the data is anything else. A nested message stays bytes."""
    with suppress(Malformed):
        if isinstance(data, bytes):
            return {field.number: field.value for field in _parse(data)}
    return {}


def _varint(data: bytes, start: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(data[start : start + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            if (index and not byte) or value >> 64:
                break
            return value, start + index + 1
    raise Malformed(f"no valid number at byte {start:,}")


def _parse(data: bytes) -> Iterator[_ProtobufField]:
    if len(data) > LARGEST:
        raise Malformed(f"it is over the limit of {units.size(LARGEST)}")
    position = 0
    while position < len(data):
        tag, start = _varint(data, position)
        number, kind = divmod(tag, 8)
        if not number or kind not in (_VARINT, _BYTES, *_FIXED):
            raise Malformed(f"no valid field at byte {position:,}")
        if kind in _FIXED:
            length = struct.calcsize(_FIXED[kind])
        else:
            length, start = _varint(data, start)
        position = start if kind == _VARINT else start + length
        if position > len(data):
            raise Malformed(f"field {number} is cut short")
        yield _ProtobufField(number, kind, length if kind == _VARINT else data[start:position])


def _likely_fields(data: bytes) -> list[_ProtobufField]:
    """The fields, if they are in order and have low numbers, as a real message's do."""
    fields: list[_ProtobufField] = []
    lowest, highest = 1, _HIGHEST_FIRST_NUMBER
    with suppress(Malformed):
        for field in _parse(data):
            if not lowest <= field.number <= highest:
                return []
            lowest, highest = field.number, _HIGHEST_LIKELY_NUMBER
            fields.append(field)
        return fields
    return []


def _is_convincing(fields: list[_ProtobufField], depth: int) -> bool:
    """Whether it begins with fields 1 and 2, or holds some text."""
    if [field.number for field in fields[:2]] == [1, 2] and fields[0].kind not in _FIXED:
        return True
    return any(
        (len(value) >= _SHORTEST_CONVINCING_TEXT and _string(value) is not None)
        or (depth < DEEPEST and _is_convincing(_likely_fields(value), depth + 1))
        for _, kind, value in fields
        if kind == _BYTES and isinstance(value, bytes)
    )


def _string(value: bytes) -> str | None:
    # A message whose first field is a string begins with a newline.
    return None if value.startswith(b"\n") and _likely_fields(value) else as_text(value)


def _text(fields: list[_ProtobufField]) -> bytes:
    return "\n".join(_lines(fields, 0)).encode()


def _lines(fields: list[_ProtobufField], depth: int) -> Iterator[str]:
    indent = "  " * depth
    for number, kind, value in fields:
        if isinstance(value, int):
            yield f"{indent}{number}: {value - 2**64 if value >> 63 else value}"
        elif kind in _FIXED:
            (real,) = struct.unpack(_FIXED[kind], value)
            whole = int.from_bytes(value, "little")
            yield f"{indent}{number}: {whole}  # or {real:g}"
        elif (text := _string(value)) is not None:
            yield f"{indent}{number}: {json.dumps(text, ensure_ascii=False)}"
        elif depth < DEEPEST and (inner := _likely_fields(value)):
            yield f"{indent}{number}:"
            yield from _lines(inner, depth + 1)
        else:
            yield f"{indent}{number}: bytes {value.hex(' ')}"
