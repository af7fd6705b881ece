"""Parses a JAAS file: `Name { module.Class required key="value"; };`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from zkui.connections.java.properties import Setting, Settings
from zkui.connections.java.properties_syntax import LINE_END
from zkui.connections.profile import Secret
from zkui.errors import InputError

_TOKEN = re.compile(
    r"""(?P<gap>\s+|(?://|(?<!\S)\#)[^\r\n]*|/\*.*?\*/)
    |(?P<quoted>"(?:[^"\\\r\n]|\\[^\r\n])*+"|'(?:[^'\\\r\n]|\\[^\r\n])*+')
    |(?P<word>[\w.$*-]+)
    |(?P<sign>[{};=])""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_CONTROL_FLAGS = ("required", "requisite", "sufficient", "optional")
_TEXT = "text"


class Module(NamedTuple):
    name: str
    options: Settings
    origin: str


class _Token(NamedTuple):
    kind: str
    """For punctuation, the character itself. Empty at the end of the file."""
    text: str
    origin: str


def parse_jaas(text: str, file: Path) -> dict[str, list[Module]]:
    """The sections, by name. Errors quote nothing, since any token may be part of a password."""
    tokens = _tokens(text, file)
    sections: dict[str, list[Module]] = {}
    while (name := _take(tokens, "a section's name", _TEXT, "")).kind:
        if name.text in sections:
            raise InputError(f"{name.origin}: a section of this name is already in the file.")
        _take(tokens, "{", "{")
        modules = sections[name.text] = []
        while (module := _take(tokens, "a login module or }", _TEXT, "}")).kind == _TEXT:
            modules.append(Module(module.text, _options(tokens), module.origin))
        _take(tokens, "; after }", ";")
    return sections


def _options(tokens: Iterator[_Token]) -> Settings:
    flag = _take(tokens, "`required`", _TEXT)
    if flag.text.lower() not in _CONTROL_FLAGS:
        raise InputError(f"{flag.origin}: expected `required` after the login module.")
    options: Settings = {}
    while (key := _take(tokens, "an option, or ; after the last", _TEXT, ";")).kind == _TEXT:
        _take(tokens, "= after an option's name", "=")
        value = _take(tokens, "a value in double quotes", _TEXT)
        options[key.text.lower()] = Setting(key.text, Secret(value.text), key.origin)
    return options


def _take(tokens: Iterator[_Token], wanted: str, *kinds: str) -> _Token:
    token = next(tokens)
    if token.kind not in kinds:
        raise InputError(f"{token.origin}: expected {wanted} in this JAAS file.")
    return token


def _tokens(text: str, file: Path) -> Iterator[_Token]:
    position, line = 0, 1
    while position < len(text):
        origin = f"{file}, line {line}"
        match = _TOKEN.match(text, position)
        if match is None:
            raise InputError(
                f'{origin}: a quote or a comment is not closed, or a value needs "plain quotes".'
            )
        if match.lastgroup == "quoted":
            yield _Token(_TEXT, _ESCAPE.sub(_unescape, match[0][1:-1]), origin)
        elif match.lastgroup != "gap":
            yield _Token(_TEXT if match.lastgroup == "word" else match[0], match[0], origin)
        position, line = match.end(), line + len(LINE_END.findall(match[0]))
    yield _Token("", "", f"{file}, line {line}")


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROLS.get(code, code)
