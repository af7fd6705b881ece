"""Finds the secrets inside a text: JSON, YAML, properties, XML, a URL or a private key.

Nothing is parsed, so that a broken document, or one inside another's string, is covered too. Where
a value's end is in doubt, it is taken to be later. Each search goes on after the last secret, so
the time is linear.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from zkui.znodes.secret_names import may_name_secret, names_secret


class SecretField(NamedTuple):
    start: int
    end: int
    name: str


_KEY = re.compile(
    r"""(?<![\w.-])(?P<name>(?:(?i:api|access|private)[ ])?[\w.-]++)(?:\[\d++\])?
        (?: (?P<quote>\\*+["'])\]?\s*+(?:=>|[:=])\s*+ | \]?[ \t]*+(?:=>|[:=])[ \t]*+ )""",
    re.VERBOSE,
)
_SPACED_KEY = re.compile(r"^[ \t\ufeff]*+([\w.-]++)[ \t]++(?![=:\s])((?:\\\r?\n|.)++)", re.M)
_LINE_START = re.compile(r"""\ufeff?([ \t]*+(?:[-#!][ \t]++)*+)["']?[^:="'{\[<,;?&]*+""")
_REST_OF_LINE = re.compile(r"(?:\\\r?\n|[^\r\n]|\r(?!\n))*+")
_NEXT_LINE = re.compile(r"\r?\n(?:[ \t]*+(?:#.*+)?\r?\n)*+([ \t]*+)([^\r\n]++)")
_OPENING_QUOTE = re.compile(r"""(\\*+)("{3}|'{3}|["'])""")
_AFTER_QUOTE = re.compile(r"""[^\s,;&)}\]/>\\"]*+""")
_BRACKET = re.compile(r"""[{}\[\]]|(?<![\\\w])\\*+["']""")
_ENCLOSING_END = r"""[\r\n]|</|"[ \t]*+(?:[,}\]]|/?>|\r?$)|\Z"""
_BARE_ENDS = {
    "query": re.compile(rf"&|{_ENCLOSING_END}", re.M),
    "list": re.compile(rf";|{_ENCLOSING_END}", re.M),
    "json": re.compile(r"[,}\]\r\n]|\Z"),
    "other": re.compile(_ENCLOSING_END, re.M),
}
_GIVEN_NAME = re.compile(r"""\\*+["']?([\w.-]++)""")
_NEW_ITEM = re.compile(r"[{}<]|\n[ \t]*+- ")
_TAG = re.compile(r"<([\w.:-]++)([^<>]*+)>")
_NAME_ATTRIBUTE = re.compile(r"""\s(?:name|key)\s*+=\s*+\\*+["']([^"'\\]*+)""", re.I)
_NAME_ELEMENT = re.compile(r"([^<]*+)</[\w.:-]++>\s*+(?=<)")
_URL = re.compile(r"""://((?:(?!://)[^\s"<>])++)""")
_HOST_AND_PORT = re.compile(r"[^:/]*+:\d++[/,;?]")
_OTHER_LOGIN = re.compile(
    r"jdbc:oracle:\w++:[\w$#]++/([^\s@]{1,256}+)@|(?<![\w.-])[\w.-]++:([^\s:]{1,256})@tcp\("
)
_OPTION = re.compile(r"""(?<![\w-])--([\w-]++)[ ]++("[^"\n]*+"|'[^'\n]*+'|[^\s"-]\S*+)""")
_PRIVATE_KEY = re.compile(r"PRIVATE KEY(?: BLOCK)?-----(.*?)(?:-----END[^-]*+-----|\Z)", re.S)
_LONGEST_LINE_START = 400


def secret_fields(text: str) -> list[SecretField]:
    """The secrets in a text, in order and apart. An empty value is none."""
    found: list[SecretField] = []
    if "@" in text:
        found += _logins(text)
    if may_name_secret(text):
        found += _keyed(text)
        found += _elements(text)
        found += (SecretField(*key.span(1), "PEM") for key in _PRIVATE_KEY.finditer(text))
        spaced = (*_SPACED_KEY.finditer(text), *_OPTION.finditer(text))
        found += (SecretField(*key.span(2), key[1]) for key in spaced if names_secret(key[1]))
    merged: list[SecretField] = []
    for field in sorted(found):
        if merged and field.start <= merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(field.end, merged[-1].end))
        elif field.start < field.end:
            merged.append(field)
    return merged


def _keyed(text: str) -> Iterator[SecretField]:
    """The values of secret keys, and of `value` beside a `name` or `key` that is a secret's."""
    position, named = 0, ""
    previous: re.Match[str] | None = None
    while key := _KEY.search(text, position):
        name, position = key["name"], key.end()
        is_same_item = previous and not _NEW_ITEM.search(text, previous.end(), key.start())
        named = named if is_same_item else ""
        if name.lower() in ("name", "key"):
            given = _GIVEN_NAME.match(text, position)
            named = given[1] if given and names_secret(given[1]) else ""
            if named and previous and is_same_item and previous["name"].lower() == "value":
                yield SecretField(*_value(text, previous, key.start()), named)
        elif names_secret(name) or (named and name.lower() == "value"):
            start, position = _value(text, key, len(text))
            yield SecretField(start, position, named or name)
        previous = key


def _value(text: str, key: re.Match[str], limit: int) -> tuple[int, int]:
    """Where the value of a key starts and ends. It ends by `limit`."""
    start = end = key.end()
    column = _column(text, key.start())
    if quote := _OPENING_QUOTE.match(text, start):
        closing, end = _closing_quote(text, quote, limit)
        rest = _REST_OF_LINE if column is not None and not key["quote"] else _AFTER_QUOTE
        # In a properties file a quote is part of the value, which may go on after it.
        if not text[end : _end(rest, text, end, limit)].strip(" \t,;/>"):
            return quote.end(), closing
    elif text.startswith(("{", "["), start):
        end = _closing_bracket(text, start, limit)
    if key["quote"] and (column is None or end > start or _is_json_scalar(text, start)):
        kind = "json"
    elif column is not None:
        return start, _end_of_block(text, key, column, _end(_REST_OF_LINE, text, end, limit), limit)
    else:
        before = text[key.start() - 1 : key.start()]
        kind = "query" if before in "?&" else "list" if before == ";" else "other"
    stop = _BARE_ENDS[kind].search(text, end, limit)
    return start, stop.start() if stop else limit


def _end(pattern: re.Pattern[str], text: str, start: int, limit: int) -> int:
    found = pattern.match(text, start, limit)
    return found.end() if found else start


def _is_json_scalar(text: str, start: int) -> bool:
    return bool(
        re.match(r"(?:null|true|false|[-+.\de]+)(?:,?\r?\n|\s*[}\]])", text[start : start + 40])
    )


def _column(text: str, position: int) -> int | None:
    """The column of a key that begins its line, or None for another."""
    window = max(position - _LONGEST_LINE_START, 0)
    line = text.rfind("\n", window, position) + 1
    start = _LINE_START.fullmatch(text, line, position) if line or not window else None
    return len(start[1]) if start else None


def _end_of_block(text: str, key: re.Match[str], column: int, end: int, limit: int) -> int:
    """The end of the lines that continue a YAML value: deeper ones, and the items of its list."""
    is_open = "\n" in key[0] or not text[key.end() : end].partition("#")[0].strip()
    while line := _NEXT_LINE.match(text, end, limit):
        is_item = is_open and len(line[1]) == column and line[2].startswith("- ")
        if len(line[1]) <= column and not is_item:
            break
        end = line.end()
    return end


def _closing_quote(text: str, opening: re.Match[str], limit: int) -> tuple[int, int]:
    """Where the closing quote starts and ends. In a string in a string, quotes are escaped."""
    escapes, mark = len(opening[1]), opening[2]
    quotes = re.compile(rf"(?<!\\)(\\*+)({mark}{'+' if mark == chr(39) else ''})")
    for quote in quotes.finditer(text, opening.end(), limit):
        # YAML writes a single quote twice.
        is_doubled = mark == "'" and len(quote[2]) % 2 == 0
        if len(quote[1]) % (2 * escapes + 2) == escapes and not is_doubled:
            return quote.end() - len(mark) - escapes, quote.end()
    return limit, limit


def _closing_bracket(text: str, position: int, limit: int) -> int:
    depth = 0
    while found := _BRACKET.search(text, position, limit):
        position = found.end()
        if quote := _OPENING_QUOTE.match(text, found.start()):
            position = _closing_quote(text, quote, limit)[1]
        elif not (depth := depth + (1 if found[0] in "{[" else -1)):
            return position
    return limit


def _elements(text: str) -> Iterator[SecretField]:
    """What an XML element holds, if its tag, its `name` or the `<name>` before it is a secret's."""
    position, named = 0, ""
    while tag := _TAG.search(text, position):
        position, attribute = tag.end(), _NAME_ATTRIBUTE.search(tag[2])
        names = tag[1], attribute[1] if attribute else "", named
        name, named = next(filter(names_secret, names), ""), ""
        if name:
            if not attribute and (value := re.search(r"(?i)\svalue\s*=", tag[2])):
                yield SecretField(tag.start(2) + value.end(), tag.end(2), name)
            if not tag[2].endswith("/"):
                closing = text.find(f"</{tag[1]}", position)
                position = len(text) if closing < 0 else closing
                yield SecretField(tag.end(), position, name)
        elif tag[1].lower().endswith(("name", "key")):
            given = _NAME_ELEMENT.match(text, position)
            named = given[1] if given else ""


def _logins(text: str) -> Iterator[SecretField]:
    """The password of each URL, or the token that stands in the place of a web URL's login."""
    for url in _URL.finditer(text):
        rest, start = url[1], url.start(1)
        host = rest.partition("/")[0]
        # A password may hold an unescaped slash, and a path an @.
        login = (host if "@" in host or _HOST_AND_PORT.match(rest) else rest).rpartition("@")[0]
        user, colon, _ = login.partition(":")
        if colon and "/" not in user:
            yield SecretField(start + len(user) + 1, start + len(login), "URL")
        elif "@" in host and text.endswith(("http", "https"), 0, url.start()):
            yield SecretField(start, start + len(login), "URL")
    for other in _OTHER_LOGIN.finditer(text):
        yield SecretField(*other.span(1 if other[1] else 2), "URL")
