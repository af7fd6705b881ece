"""Tells which syntax a text value is in, and lays it out for reading.

Layout only moves white space between tokens, so numbers, escapes and repeated keys stay as stored.
"""

import json
import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from xml.parsers import expat

_DEEPEST_INDENT = 40
_WIDEST_KEY = 40
_SAMPLE = 4096

_JSON_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
# A laid-out line: a key, then an empty pair, a bracket or a scalar, then a comma.
_JSON_LINE = re.compile(
    rf"(?:({_JSON_STRING})\s*+:\s*+)?"
    rf'(?:([{{\[])\s*+([}}\]])?|([}}\]])|({_JSON_STRING}|[^][{{}},:"\s]++))\s*+(,?)\s*+'
)
_XML_TOKEN = re.compile(
    r"""<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|<(?:[^>"']|"[^"]*+"|'[^']*+')*+>|<?[^<]+""", re.S
)
_PROPERTY = re.compile(r"\s*([\w.\[\]/@-]+)\s*=\s*(.*)")
_PADDED_BASE64 = re.compile(r"[\w+/-]++==?\s*+")
_YAML_ENTRY = re.compile(r"""(?:---|-|[\w.\[\]/@"'-]+:)(?:\s|$)""")


class Syntax(StrEnum):
    JSON = "JSON"
    XML = "XML"
    YAML = "YAML"
    PROPERTIES = "properties"
    TEXT = "text"


def detect(text: str) -> Syntax:
    body = text.lstrip("\ufeff \t\r\n")
    if body[:1] in ("{", "[") and not json_problem(body):
        return Syntax.JSON
    if body[:1] == "<" and not xml_problem(body):
        return Syntax.XML
    if _PADDED_BASE64.fullmatch(body):
        return Syntax.TEXT
    # The last line of a cut sample may be half a line.
    sample = body[:_SAMPLE].splitlines()[: -1 if len(body) > _SAMPLE else None]
    lines = [line for line in sample if line.strip() and line.lstrip()[0] not in "#!"]
    top_level = [line for line in lines if not line[0].isspace()]
    if top_level and all(map(_PROPERTY.match, top_level)):
        return Syntax.PROPERTIES
    if top_level and all(map(_YAML_ENTRY.match, top_level)):
        return Syntax.YAML
    return Syntax.TEXT


def json_problem(text: str) -> str | None:
    try:
        # Numbers stay text, since Python refuses integers of thousands of digits.
        # The hook keeps nothing, and lets other threads run during a long text.
        json.loads(text, parse_int=str, object_pairs_hook=lambda _: None)
    except ValueError as error:
        return str(error)
    except RecursionError:
        return "it is nested too deeply"
    return None


def xml_problem(text: str) -> str | None:
    parser = expat.ParserCreate()
    # With a default handler, expat leaves entities unexpanded.
    parser.DefaultHandler = lambda _: None
    try:
        parser.Parse(text, True)
    except (expat.ExpatError, ValueError) as error:
        return str(error)
    return None


def lay_out(text: str, syntax: Syntax) -> Iterable[str]:
    """Indent or align the text. YAML, and XML on several lines, keep their author's layout."""
    body = text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n")
    if syntax is Syntax.JSON:
        return _json_lines(body)
    if syntax is Syntax.XML and body.count("\n") < 2:
        return _xml_lines(body)
    if syntax is Syntax.PROPERTIES:
        return _aligned(body.split("\n"))
    return body.split("\n")


def _indent(depth: int) -> str:
    return "  " * min(depth, _DEEPEST_INDENT)


def _json_lines(text: str) -> Iterator[str]:
    indent, depth = "", 0
    for match in _JSON_LINE.finditer(text):
        key, opens, closes_at_once, closes, scalar, comma = match.groups("")
        if closes:
            indent = _indent(depth := depth - 1)
        yield f"{indent}{key}{key and ': '}{opens}{closes_at_once}{closes}{scalar}{comma}"
        if opens and not closes_at_once:
            indent = _indent(depth := depth + 1)


def _xml_lines(text: str) -> Iterator[str]:
    line, depth, in_leaf = "", 0, False
    for match in _XML_TOKEN.finditer(text):
        token = match[0].replace("\n", " ")
        closes = token.startswith("</")
        is_text = not token.startswith("<") or token.startswith("<![")
        opens = not (closes or is_text or token[1] in "?!" or token.endswith("/>"))
        depth -= closes
        if in_leaf and (closes or is_text):
            line += token
        elif not token.isspace():
            if line:
                yield line
            line = _indent(depth) + token
        in_leaf = opens or (in_leaf and is_text)
        depth += opens
    yield line


def _aligned(lines: list[str]) -> list[str]:
    entries = [_PROPERTY.match(line) for line in lines]
    width = min(max((len(entry[1]) for entry in entries if entry), default=0), _WIDEST_KEY)
    return [
        f"{entry[1]:{width}} = {entry[2]}" if entry else line
        for entry, line in zip(entries, lines, strict=True)
    ]
