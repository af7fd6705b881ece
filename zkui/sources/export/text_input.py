"""The bytes of a file or of stdin: inflated, counted, and held to the limits."""

import codecs
import gzip
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from zkui.connections.java.properties_syntax import LINE_END
from zkui.errors import InputError
from zkui.files import check_file_name, decode_text, error_at
from zkui.job import Job
from zkui.sources.export import limits
from zkui.znodes.printable import printable

_GZIP_MAGIC = b"\x1f\x8b"
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_HEAD_BYTES = 64 * 1024


class _Rejoined:
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, start: bytes, rest: "BinaryIO | gzip.GzipFile | _Rejoined") -> None:
        self._start, self._rest = start, rest

    def read(self, size: int) -> bytes:
        start, self._start = self._start[:size], self._start[size:]
        return start + self._rest.read(size - len(start))


class TextInput:
    def __init__(self, name: str, stream: BinaryIO, job: Job) -> None:
        self.name, self._job = name, job
        start = stream.read(len(_GZIP_MAGIC))
        self._stream: _Rejoined | gzip.GzipFile = _Rejoined(start, stream)
        if start == _GZIP_MAGIC:
            self._stream = gzip.GzipFile(mode="rb", fileobj=self._stream)  # type: ignore[call-overload]
        self._size = self._lines = 0
        self.unparsed = 0
        """Bytes read since the last value, where whoever parses sets it back to 0."""
        self.tail = b""
        """The last bytes read."""
        self.ended = False
        start = self._inflate(_HEAD_BYTES)
        self._stream = _Rejoined(start, self._stream)
        self._encoding = "utf-16" if start.startswith(_UTF_16_MARKS) else "utf-8-sig"
        self.head = start.decode(self._encoding, errors="replace")
        """The start of the text, by which to tell its format. It is still to be read."""

    def first_line(self, comment_signs: str) -> str:
        """The first line of `head` that is neither empty nor a comment."""
        lines = map(str.strip, LINE_END.split(self.head))
        return next((line for line in lines if line and line[0] not in comment_signs), "")

    def text(self, decode: Callable[[bytes, str, str], str] = decode_text) -> str:
        """All of the file, for a format that is read whole."""
        content = bytearray()
        while chunk := self.read(_HEAD_BYTES):
            content += chunk
            self.unparsed = 0
            if len(content) > limits.MAX_TEXT_BYTES:
                problem = f"larger than the limit of {limits.MAX_TEXT_BYTES:,} bytes."
                raise self.error(self._lines, problem)
        text = decode(bytes(content), self.name, self._encoding)
        if (null := text.find("\0")) >= 0:
            raise self.error(text.count("\n", 0, null), "not UTF-8 text. Save the file as UTF-8.")
        return text

    def _inflate(self, size: int) -> bytes:
        try:
            return self._stream.read(size)
        except EOFError:
            raise self.error(self._lines, "the gzip file was cut short.") from None
        except (gzip.BadGzipFile, zlib.error):
            raise self.error(self._lines, "the gzip file is damaged.") from None

    def read(self, size: int) -> bytes:
        self._job.advance(0)
        chunk = self._inflate(size)
        self.ended = not chunk
        self.tail = self.tail[-100:] + chunk if chunk else self.tail
        self._size += len(chunk)
        self._lines += chunk.count(b"\n")
        self.unparsed += len(chunk)
        if self._size > limits.MAX_BYTES:
            raise self.error(self._lines, f"larger than the limit of {limits.MAX_BYTES:,} bytes.")
        if self.unparsed > limits.MAX_SCALAR_BYTES:
            problem = f"a value is longer than the limit of {limits.MAX_SCALAR_BYTES:,} bytes."
            raise self.error(self._lines, problem)
        return chunk

    @property
    def last_line(self) -> int:
        return self._lines - self.tail.endswith(b"\n")

    def line_of(self, position: int) -> int:
        """The line of a byte that was just read."""
        return self._lines - self.tail.count(b"\n", max(position - self._size + len(self.tail), 0))

    def error(self, line: int, problem: str) -> InputError:
        return error_at(self.name, line, problem)


@contextmanager
def open_input(file: Path | None, job: Job) -> Iterator[TextInput]:
    name = printable(str(file)) if file else "stdin"
    try:
        with check_file_name(file).open("rb") if file else nullcontext(sys.stdin.buffer) as stream:
            yield TextInput(name, stream, job)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from None
