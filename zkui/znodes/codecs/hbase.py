"""HBase's framing: FF, a length, the writer's name, then `PBUF` and a protobuf message."""

from zkui.znodes.codecs import protobuf
from zkui.znodes.codecs.layer import Layer, Undecodable
from zkui.znodes.values import as_text

_FRAME, _PBUF = b"\xff\x00\x00\x00", b"PBUF"
MAGIC = (_FRAME, _PBUF)


def unwrap(data: bytes, limit: int) -> Layer | None:
    if data.startswith(_PBUF):
        # Written without the frame, unless it is a word that begins so.
        return None if as_text(data) else _message(data)
    start = _frame_length(data)
    if len(data) < start or start == 5:
        return None
    body = data[start:]
    return _message(body) if body.startswith(_PBUF) else Layer("HBase", body, None)


def fields_in(data: bytes) -> dict[int, int | bytes]:
    """The fields of the message in the frame, or none if the data is anything else."""
    body = data[_frame_length(data) :] if data.startswith(_FRAME) else data
    return protobuf.by_number(body.removeprefix(_PBUF)) if body.startswith(_PBUF) else {}


def _frame_length(data: bytes) -> int:
    return 5 + int.from_bytes(data[1:5])


def _message(data: bytes) -> Layer:
    label = "HBase protobuf"
    try:
        return Layer(label, protobuf.as_fields(data.removeprefix(_PBUF)), None, is_text=True)
    except protobuf.Malformed as error:
        raise Undecodable(label, f"The protobuf message cannot be read: {error}.") from None
