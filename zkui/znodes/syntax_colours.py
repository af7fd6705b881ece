"""Colours one line of a value. Only lines in view are asked for, so size does not matter."""

import re

from zkui.znodes.pretty_printing import Syntax
from zkui.znodes.text_spans import Span

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_LITERAL = r"-?\d[\d.eE+-]*|true|false|null"

# A group's name is its style.
_PATTERNS = {
    Syntax.JSON: re.compile(
        rf'(?P<key>{_QUOTED}(?=:))|(?P<string>{_QUOTED}|".*)|(?P<number>{_LITERAL})'
        r"|(?P<muted>//.*)"
    ),
    Syntax.XML: re.compile(
        r"(?P<muted><!--.*?(?:-->|$)|<\?.*?(?:\?>|$))|(?P<key></?[\w:.-]++|/?>)"
        r"""|(?P<accent>(?<=\s)[\w:.-]++(?==["']))|(?P<string>(?<==)(?:"[^"]*+"|'[^']*+'))"""
    ),
    Syntax.YAML: re.compile(
        r"""(?P<muted>(?<!\S)#.*|^---)|^[\s-]*+(?P<key>[\w.\[\]/@"'-]++)(?=:(?:\s|$))"""
        rf"|(?<=[:-] )(?:(?P<number>(?:{_LITERAL})$)|(?P<string>(?:[^ ]| (?!#))++))"
    ),
    Syntax.PROPERTIES: re.compile(
        rf"(?P<muted>^\s*+[#!].*)|(?P<key>^[^=]++(?==))"
        rf"|(?<== )(?:(?P<number>(?:{_LITERAL})$)|(?P<string>.+))"
    ),
}
_LONGEST = 4_000


def highlight(line: str, syntax: Syntax, start: int, stop: int) -> list[Span]:
    """The spans of `line[start:stop]`."""
    spans: list[Span] = []
    position = start
    if syntax in _PATTERNS and stop <= _LONGEST:
        for match in _PATTERNS[syntax].finditer(line, 0, _LONGEST):
            style = match.lastgroup or "plain"
            begin, end = max(match.start(style), position), min(match.end(style), stop)
            if begin >= stop:
                break
            if begin < end:
                spans += [(line[position:begin], "plain"), (line[begin:end], style)]
                position = end
    return [*spans, (line[position:stop], "plain")]
