"""Writes a stream of nodes as an export file. The same tree always gives the same bytes."""

import base64
import contextlib
import gzip
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import BinaryIO, NamedTuple, cast

import yaml
from yaml import Event, ScalarEvent

from zkui.errors import InputError
from zkui.files import atomic_write
from zkui.sources.export import limits
from zkui.sources.export.document import BINARY_TAG
from zkui.sources.export.zkui_format import VERSION
from zkui.znodes import paths
from zkui.znodes.acl import Acl
from zkui.znodes.node import Node, NodeKind, Presence
from zkui.znodes.printable import printable
from zkui.znodes.quota import Figures
from zkui.znodes.scope import EVERYTHING, Scope

# No version of YAML retypes what starts with a letter or a slash, but for these few words.
_STAYS_TEXT = re.compile(r"/|(?!(?i:y|n|yes|no|on|off|true|false|null|nan|inf)\Z)[^\W\d_]")
# YAML 1.1 takes these for line breaks and 1.2 does not, so they must be escaped.
_DISPUTED_BREAK = re.compile("[\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_BASE64_LINE_BYTES = 57
_BUFFERED = 1 << 16
"""The emitter and the parser each count a value only to the size of their buffers."""

_BEGIN_MAPPING = yaml.MappingStartEvent(None, None, True, flow_style=False)
_END_MAPPING = yaml.MappingEndEvent()


@dataclass
class ExportSummary:
    nodes: int = 0
    """Written with their data; the unreadable are not among them."""
    bytes: int = 0
    """Of those nodes' data."""
    ephemerals_left_out: int = 0
    unreadable: list[str] = field(default_factory=list)
    """Full paths."""


class Origin(NamedTuple):
    """What an export records about its subtree, besides the nodes."""

    chroot: str | None = paths.ROOT
    """None if it is unknown, as for a version 1 export that is exported again."""
    quotas: Mapping[str, Figures] | None = MappingProxyType({})
    """By paths relative to the root. None if they could not be read."""
    knows_root: bool = True
    """False for a subtree of plain configuration, which does not say where it belongs."""


_PLAIN_ORIGIN = Origin()


@contextlib.contextmanager
def export_file(path: Path) -> Iterator[BinaryIO]:
    """A stream that replaces the file whole or not at all, privately, and gzips it for .gz."""
    with atomic_write(path) as stream:
        if path.name.lower().endswith(".gz"):
            with contextlib.closing(_Gzipped(stream)) as packed:
                yield cast(BinaryIO, packed)
        else:
            yield stream


def write_export(
    stream: BinaryIO,
    root: str,
    nodes: Iterable[Node],
    scope: Scope = EVERYTHING,
    *,
    ephemeral: bool = False,
    origin: Origin = _PLAIN_ORIGIN,
) -> ExportSummary:
    """Write the nodes, which come in tree order. Their paths and `root` are whole paths.

    If they raise, the file is never marked complete.
    """
    summary = ExportSummary()
    kept = _kept(nodes, summary, ephemeral)
    first = next(kept, None)
    if first is None:
        reason = "ephemeral. Add --ephemeral" if summary.ephemerals_left_out else "excluded"
        raise InputError(f"There is nothing to export: {printable(root)} is {reason}.")

    output = _Measured(stream)
    emit = yaml.CBaseDumper(
        cast(BinaryIO, output), allow_unicode=True, width=-1, encoding="utf-8"
    ).emit
    for event in _opening(root, first.acl, scope, origin):
        emit(event)
    most_nodes = min(limits.MAX_NODES, limits.MAX_BYTES // len(root))
    for count, node in enumerate(itertools.chain([first], kept)):
        if count == most_nodes:
            raise _too_large(f"hold more than {most_nodes:,} nodes")
        output.of_node = 0
        emit(text_event(paths.relative(node.path, root)))
        has_state = node.sequence or node.version or node.kind is not NodeKind.PLAIN
        if node.presence is Presence.PERSISTENT and node.acl == first.acl and not has_state:
            emit(data_event(node.data))
        else:
            for event in _details(node, first.acl):
                emit(event)
    for event in _closing():
        emit(event)
    return summary


class _Gzipped:
    """Gzips through a buffer. On Python 3.13, a GzipFile on a full disk prints a traceback."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._packed = stream, io.BytesIO()
        self._gzip = gzip.GzipFile("", "wb", compresslevel=6, fileobj=self._packed, mtime=0)

    def write(self, chunk: bytes) -> None:
        self._gzip.write(chunk)
        self._pass_on()

    def close(self) -> None:
        self._gzip.close()
        self._pass_on()

    def _pass_on(self) -> None:
        self._stream.write(self._packed.getvalue())
        self._packed.seek(0)
        self._packed.truncate()


class _Measured:
    """A stream that refuses to grow past the reader's limits, so that every export imports."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._size = stream, 0
        self.of_node = 0

    def write(self, chunk: bytes) -> None:
        self._size += len(chunk)
        self.of_node += len(chunk)
        if self._size > limits.MAX_BYTES:
            raise _too_large(f"be larger than {limits.MAX_BYTES:,} bytes")
        if self.of_node > limits.MAX_SCALAR_BYTES - _BUFFERED:
            raise _too_large(f"hold a value of {limits.MAX_SCALAR_BYTES:,} bytes or so")
        self._stream.write(chunk)


def _too_large(fault: str) -> InputError:
    return InputError(
        f"The export would {fault}, which is past the limit of what zkui can import. "
        "Export its subtrees to separate files, or leave some out with --exclude."
    )


def _kept(nodes: Iterable[Node], summary: ExportSummary, ephemeral: bool) -> Iterator[Node]:
    for node in nodes:
        if node.presence is Presence.UNREADABLE:
            summary.unreadable.append(node.path)
            yield node
        elif node.presence is Presence.EPHEMERAL and not ephemeral:
            summary.ephemerals_left_out += 1
        elif node.presence is Presence.IMPLIED and node.children:
            continue  # Its children imply it again. Written out, it would empty the target's node.
        elif node.presence is not Presence.EXCLUDED:
            summary.nodes += 1
            summary.bytes += len(node.data or b"")
            yield node


def _opening(root: str, default_acl: Acl | None, scope: Scope, origin: Origin) -> Iterator[Event]:
    yield from (yaml.StreamStartEvent(encoding="utf-8"), yaml.DocumentStartEvent(), _BEGIN_MAPPING)
    yield from (_word("zkui"), _word(VERSION), _word("root"))
    yield text_event(root) if origin.knows_root else _word("null")
    if origin.chroot != paths.ROOT:
        yield from (_word("chroot"), text_event(origin.chroot) if origin.chroot else _word("null"))
    if default_acl is not None:
        yield from _list("acl", default_acl)
    if scope.exclude:
        yield from _list("exclude", scope.exclude)
    if scope.depth is not None:
        yield from (_word("depth"), _word(scope.depth))
    if origin.quotas is None:
        yield from (_word("quotas"), _word("null"))
    elif origin.quotas:
        yield from _quotas(origin.quotas)
    yield from (_word("nodes"), _BEGIN_MAPPING)


def _quotas(quotas: Mapping[str, Figures]) -> Iterator[Event]:
    yield from (_word("quotas"), _BEGIN_MAPPING)
    for path, figures in sorted(quotas.items()):
        yield from (text_event(path), yaml.MappingStartEvent(None, None, True, flow_style=True))
        yield from (_word(word) for limit in sorted(figures.items()) for word in limit)
        yield _END_MAPPING
    yield _END_MAPPING


def _closing() -> Iterator[Event]:
    yield from (_END_MAPPING, _word("complete"), _word("true"), _END_MAPPING)
    yield from (yaml.DocumentEndEvent(), yaml.StreamEndEvent())


def _details(node: Node, default_acl: Acl | None) -> Iterator[Event]:
    yield _BEGIN_MAPPING
    if node.presence is Presence.UNREADABLE:
        yield from (_word("omitted"), _word("unreadable"))
    else:
        yield from (_word("data"), data_event(node.data))
        if node.acl != default_acl:
            yield from (_word("acl"), _word("null")) if node.acl is None else _list("acl", node.acl)
        if node.sequence:
            yield from (_word("sequence"), _word(node.sequence))
        if node.version:
            yield from (_word("version"), _word(node.version))
        if node.presence is Presence.EPHEMERAL:
            yield from (_word("ephemeral"), _word("true"))
        elif node.kind is NodeKind.CONTAINER:
            yield from (_word("container"), _word("true"))
        elif node.kind is NodeKind.TTL:
            yield from (_word("ttl"), _word(node.ttl))
    yield _END_MAPPING


def _list(key: str, items: Iterable[object]) -> Iterator[Event]:
    yield from (_word(key), yaml.SequenceStartEvent(None, None, True, flow_style=True))
    yield from (text_event(str(item), plain=False) for item in items)
    yield yaml.SequenceEndEvent()


def _word(word: str | int) -> ScalarEvent:
    return ScalarEvent(None, None, (True, True), str(word))


def text_event(text: str, *, plain: bool = True) -> ScalarEvent:
    """Asks for the most readable style. The emitter adds quotes where that would not be exact."""
    if text.isprintable():
        style = None if plain and _STAYS_TEXT.match(text) else "'"
    elif "\n" in text and text.strip() and not _DISPUTED_BREAK.search(text):
        style = "|"
    else:
        style = '"'
    return ScalarEvent(None, None, (True, True), text, None, None, style)


def data_event(data: bytes | None) -> ScalarEvent:
    if data is None:
        return _word("null")
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return _binary(data)
    return text_event(text) if text.isprintable() or not _CONTROL.search(text) else _binary(data)


def _binary(data: bytes) -> ScalarEvent:
    if len(data) <= _BASE64_LINE_BYTES:
        return ScalarEvent(None, BINARY_TAG, (False, False), base64.b64encode(data).decode())
    lines = base64.encodebytes(data).decode()
    return ScalarEvent(None, BINARY_TAG, (False, False), lines, style="|")
