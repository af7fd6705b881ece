"""Makes names and values from outside safe to put on a terminal."""

import re

# Controls, line separators, surrogates, and the invisible marks that reorder or hide text.
_UNSAFE = (
    "\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069"
    "\ud800-\udfff\ufeff"
)
_UNSAFE_IN_LINE = re.compile(f"[{_UNSAFE}\t\n]")
_UNSAFE_IN_TEXT = re.compile(f"[{_UNSAFE}]")


def escaped(character: str) -> str:
    """A character's escape. A surrogate that stands for a non-UTF-8 byte gives that byte's."""
    if "\udc80" <= character <= "\udcff":
        return f"\\x{ord(character) & 0xFF:x}"
    return character.encode("unicode_escape").decode("ascii")


def _escape(match: re.Match[str]) -> str:
    return escaped(match[0])


def printable(text: str) -> str:
    """The text on one line, with whatever a terminal would act on written as an escape."""
    return text if text.isprintable() else _UNSAFE_IN_LINE.sub(_escape, text)


def redact(word: str) -> str:
    """Cut a word off where a password may start, as in `ops:…`, to quote it in an error."""
    return printable(re.sub(r"(?s)([:=\s]).+", r"\1…", word))


def printable_lines(text: str) -> str:
    """Like `printable`, but newlines and tabs stay."""
    return _UNSAFE_IN_TEXT.sub(_escape, text)
