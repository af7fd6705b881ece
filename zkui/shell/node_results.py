"""Results about single nodes. Their plain forms are zkCli's, to the byte."""

import base64
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from zkui.reports.results import Result
from zkui.znodes.acl import Acl
from zkui.znodes.printable import printable
from zkui.znodes.stat import NO_ZXID, Stat, hex_id
from zkui.znodes.text_spans import Line

if TYPE_CHECKING:
    from zkui.znodes.codecs import Decoded
    from zkui.znodes.node import Node

Encoding = Literal["text", "base64", "hex", "raw"]

_HEX_RULE = "+--------+-------------------------------------------------+----------------+"


def _java_date(milliseconds: int) -> str:
    return time.strftime("%a %b %d %H:%M:%S %Z %Y", time.localtime(milliseconds // 1000))


def _stat_fields(stat: Stat) -> dict[str, object]:
    size: dict[str, object] = {"dataLength": stat.data_length, "numChildren": stat.num_children}
    if stat.czxid == NO_ZXID:  # An export records no more.
        return size | ({"ephemeralOwner": "unknown"} if stat.is_ephemeral else {})
    return {
        "cZxid": hex_id(stat.czxid),
        "ctime": _java_date(stat.ctime),
        "mZxid": hex_id(stat.mzxid),
        "mtime": _java_date(stat.mtime),
        "pZxid": hex_id(stat.pzxid),
        "cversion": stat.cversion,
        "dataVersion": stat.version,
        "aclVersion": stat.aversion,
        "ephemeralOwner": hex_id(stat.ephemeral_owner),
        **size,
    }


def stat_json(stat: Stat) -> dict[str, object]:
    """A stat as JSON. Ids stay hex, as many readers round 64 bits. Times are in milliseconds."""
    times = {} if stat.czxid == NO_ZXID else {"ctime": stat.ctime, "mtime": stat.mtime}
    return {**_stat_fields(stat), **times}


def data_json(data: bytes | None) -> dict[str, object]:
    try:
        return {"data": None if data is None else data.decode()}
    except UnicodeDecodeError:
        return {"data": base64.b64encode(data or b"").decode(), "encoding": "base64"}


class NodeResult(Result):
    """A node's stat. Subclasses print something above it."""

    def __init__(self, path: str, stat: Stat | None) -> None:
        self.path, self.stat = path, stat

    def plain(self) -> Iterator[str | bytes]:
        if self.stat:
            yield from (f"{name} = {value}" for name, value in _stat_fields(self.stat).items())

    def styled(self) -> Iterator[Line]:
        from zkui.znodes import units

        if self.stat:
            ages = {"ctime": self.stat.ctime, "mtime": self.stat.mtime}
            for name, value in _stat_fields(self.stat).items():
                age = f"  {units.age(ages[name])}" if ages.get(name) else ""
                yield [(name, "key"), (" = ", "muted"), (str(value), "plain"), (age, "muted")]

    def json(self) -> dict[str, object]:
        return {"path": self.path} | ({"stat": stat_json(self.stat)} if self.stat else {})


class Children(NodeResult):
    def __init__(self, path: str, names: Sequence[str], stat: Stat | None) -> None:
        super().__init__(path, stat)
        self._names = names

    def plain(self) -> Iterator[str | bytes]:
        yield f"[{', '.join(self._names)}]"
        yield from super().plain()

    def styled(self) -> Iterator[Line]:
        yield from _in_columns([printable(name) for name in self._names])
        yield from super().styled()

    def json(self) -> dict[str, object]:
        return super().json() | {"children": self._names}


def _in_columns(names: list[str]) -> Iterator[Line]:
    import shutil

    from rich.cells import cell_len

    if not names:
        yield [("no children", "muted")]
        return
    width = max(map(cell_len, names)) + 2
    rows = -(-len(names) // max(shutil.get_terminal_size().columns // width, 1))
    for row in range(rows):
        cells = (name + " " * (width - cell_len(name)) for name in names[row::rows])
        yield [("".join(cells).rstrip(" "), "plain")]


class Data(NodeResult):
    def __init__(
        self,
        path: str,
        data: bytes | None,
        stat: Stat | None,
        form: Encoding,
        decoded: "Decoded | None" = None,
    ) -> None:
        """With `decoded`, the data is its content."""
        super().__init__(path, stat)
        self._data, self._form, self._decoded = data, form, decoded

    def _lines(self) -> Iterable[str | bytes]:
        if self._form == "raw":
            return [self._data or b""]
        data = b"null" if self._data is None else self._data
        if self._form == "hex":
            return _hex_dump(data)
        text = base64.b64encode(data) if self._form == "base64" else data
        return [text.decode(errors="replace")]

    def plain(self) -> Iterator[str | bytes]:
        yield from self._lines()
        yield from super().plain()

    def styled(self) -> Iterator[Line]:
        from zkui.znodes.codecs import decode
        from zkui.znodes.codecs.showing import present_decoded
        from zkui.znodes.syntax_colours import highlight
        from zkui.znodes.values import ValueForm, present

        if self._form == "text":
            value = self._decoded or decode(self._data)
            shown = present_decoded(value)
            if value.label:
                yield [(f"({shown.label})", "muted"), (f" {shown.problem}".rstrip(), "notice")]
        else:
            shown = present(self._data, ValueForm.RAW if self._form == "raw" else ValueForm.HEX)
        if self._form in ("hex", "base64") or shown.binary:
            lines = self._lines() if self._form == "base64" else _hex_dump(shown.binary)
            yield from ([(str(line), "plain")] for line in lines)
        elif not self._data:
            yield [("null" if self._data is None else "", "muted")]
        else:
            yield from (highlight(line, shown.syntax, 0, len(line)) for line in shown.lines)
        yield from super().styled()

    def json(self) -> dict[str, object]:
        return super().json() | data_json(self._data)


def _hex_dump(data: bytes) -> Iterator[str]:
    """A hex dump, in the frame that Netty draws for zkCli."""
    if not data:
        yield ""
        return
    yield f"{'':9}+{'-' * 49}+"
    yield f"{'':9}|{''.join(f'{column:3x}' for column in range(16))} |"
    yield _HEX_RULE
    for offset in range(0, len(data), 16):
        row = data[offset : offset + 16]
        text = "".join(chr(byte) if 32 <= byte < 127 else "." for byte in row)
        yield f"|{offset:08x}| {row.hex(' '):48}|{text:16}|"
    yield _HEX_RULE


class Permissions(NodeResult):
    def __init__(self, path: str, acl: Acl, stat: Stat | None) -> None:
        super().__init__(path, stat)
        self._acl = acl

    def plain(self) -> Iterator[str | bytes]:
        yield from (f"'{entry.scheme},'{entry.id}\n: {entry.letters}" for entry in self._acl)
        yield from super().plain()

    def styled(self) -> Iterator[Line]:
        for scheme, identity, letters in ((e.scheme, e.id, e.letters) for e in self._acl):
            yield [
                (printable(scheme), "key"),
                (f":{printable(identity)}:", "plain"),
                (letters, "good"),
            ]
        yield from super().styled()

    def json(self) -> dict[str, object]:
        return super().json() | _acl_json(self._acl)


def _acl_json(acl: Acl) -> dict[str, object]:
    return {"acl": [{"scheme": e.scheme, "id": e.id, "permissions": e.letters} for e in acl]}


class NodeLines(Result):
    """A line for each node: its path, then its ACL entries or its value or both, after tabs."""

    def __init__(
        self,
        nodes: Iterable["Node"],
        entries: "Callable[[Node], Acl] | None",
        *,
        with_values: bool = False,
    ) -> None:
        self._nodes, self._entries, self._with_values = nodes, entries, with_values

    def _rows(self) -> Iterator[list[str]]:
        from zkui.znodes.codecs import searchable_text

        for node in self._nodes:
            row = [node.path]
            if self._entries:
                row.append(",".join(entry.shown for entry in self._entries(node)))
            if self._with_values:
                row.append(searchable_text(node.data))
            yield list(map(printable, row))

    def plain(self) -> Iterator[str]:
        return map("\t".join, self._rows())

    def styled(self) -> Iterator[Line]:
        for path, *rest in self._rows():
            yield [(path, "key"), *((f"  {text}", "plain") for text in rest)]

    def json(self) -> Iterator[dict[str, object]]:
        for node in self._nodes:
            acl = _acl_json(self._entries(node)) if self._entries else {}
            yield {"path": node.path, **acl, **(data_json(node.data) if self._with_values else {})}
