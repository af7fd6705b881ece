"""Prepares a value for editing, and turns the result into bytes with no other change."""

from collections.abc import Callable
from typing import NamedTuple

from zkui.znodes import codecs, pretty_printing, units
from zkui.znodes.codecs.registry import MOST_INFLATED
from zkui.znodes.pretty_printing import Syntax
from zkui.znodes.printable import printable_lines
from zkui.znodes.values import as_text

# Past these the inline editor lags behind the keys.
LARGEST_INLINE = 100_000
LONGEST_INLINE_LINE = 10_000

_DEEPEST_YAML = 1_000
_BOM = "\ufeff"


class Editable:
    """A value's decoded content, or its stored bytes if it could not be encoded again."""

    def __init__(self, data: bytes | None, charset: str | None = None) -> None:
        self._decoded = decoded = codecs.decode(data or b"", charset)
        self.content = decoded.content if data and decoded.editable else data
        self.encoding = decoded.label if decoded.editable else ""
        self.problem = decoded.problem
        self._data = data

    def encode(self, content: bytes | None) -> bytes | None:
        if content == self.content:
            return self._data
        return self._decoded.encode(content or b"") if self._decoded.editable else content

    def limit(self, max_request: int) -> int:
        """The size limit for new content. It is higher where encoding may shrink the content."""
        return max(MOST_INFLATED, max_request) if self.encoding else max_request


class InlineText(NamedTuple):
    """Text for the inline editor, with the BOM and line ending to restore on saving."""

    text: str
    bom: str
    newline: str

    @classmethod
    def of(cls, text: str) -> "InlineText":
        newline, body = newline_of(text), text.removeprefix(_BOM)
        return cls(body.replace(newline, "\n"), "" if body == text else _BOM, newline)

    def encode(self, edited: str) -> bytes:
        return (self.bom + edited.replace("\n", self.newline)).encode()


def newline_of(text: str) -> str:
    return "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"


def obstacle(content: bytes) -> str | None:
    """Why the inline editor cannot take this content, as in "is binary", or None if it can."""
    if (whole := as_text(content)) is None:
        return "is binary"
    if len(content) > LARGEST_INLINE:
        return f"is larger than {units.size(LARGEST_INLINE)}"
    text = InlineText.of(whole).text
    if "\r" in text:
        return "has unusual or mixed line ends"
    if printable_lines(text) != text:
        return "has control or invisible characters"
    if max(map(len, text.split("\n"))) > LONGEST_INLINE_LINE:
        return f"has a line of over {LONGEST_INLINE_LINE:,} characters"
    return None


def breakage(before: bytes | None, after: bytes | None) -> str | None:
    """A warning if an edit has made valid JSON, XML or YAML invalid, or else None."""
    old, new = as_text(before or b"") or "", as_text(after or b"")
    kind = pretty_printing.detect(old)
    check = _CHECKS.get(kind)
    if check is None or check(old.removeprefix(_BOM)) is not None:
        return None
    problem = "it is not text" if new is None else check(new.removeprefix(_BOM))
    return problem and f"This was valid {kind}, and no longer is: {problem}."


def _yaml_problem(text: str) -> str | None:
    import yaml

    depth = 0
    try:
        for event in yaml.parse(text, yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST_YAML:
                return "it is nested too deeply"
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        return f"{error.problem}: line {line}"
    except yaml.reader.ReaderError as error:
        return str(error.reason)
    return None


_CHECKS: dict[Syntax, Callable[[str], str | None]] = {
    Syntax.JSON: pretty_printing.json_problem,
    Syntax.XML: pretty_printing.xml_problem,
    Syntax.YAML: _yaml_problem,
}
