"""Looks for text in the names and values of a subtree, and replaces it in a text."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from zkui.errors import InputError
from zkui.znodes.codecs import decode, searchable_text
from zkui.znodes.codecs.charsets import check as check_charset
from zkui.znodes.node import Node, Presence
from zkui.znodes.percent_encoding import readable_name
from zkui.znodes.printable import printable

MOST_HITS = 10_000
SECONDS_A_TEXT = 2.0
LONGEST_UNROLLED = 1_000_000

_CONTEXT = 100
_SPACE = re.compile(r"\s+", re.ASCII)
_TOKEN = re.compile(r"(?s)\\.|\[(?:\\.|[^]\\])*+\]|\{0*([0-9]+)(?:,[0-9]*)?\}|.")


class BadPattern(InputError):
    pass


class Excerpt(NamedTuple):
    before: str
    match: str
    after: str

    def on_one_line(self) -> "Excerpt":
        """The excerpt as printable text, with one space for each run of white space."""
        return Excerpt(*(printable(_SPACE.sub(" ", part)) for part in self))


class Hit(NamedTuple):
    path: str
    in_name: Excerpt | None
    in_value: Excerpt | None


class Pattern:
    def __init__(
        self, text: str, *, is_regex: bool, any_case: bool, charsets: Iterable[str] = ()
    ) -> None:
        """Values are searched as UTF-8, and then in each of the `charsets` that they fit."""
        self._charsets = [check_charset(name) for name in charsets]
        flags = re.MULTILINE | re.IGNORECASE * any_case
        self._is_regex = is_regex
        self._compiled: Any = (
            _compile(text, flags) if is_regex else re.compile(re.escape(text), flags)
        )
        self._limits = {"concurrent": True, "timeout": SECONDS_A_TEXT} if is_regex else {}

    def in_name(self, node: Node) -> Excerpt | None:
        """The first match in the name as it is shown, or else as it is stored."""
        name = node.path.rpartition("/")[2]
        shown = readable_name(name)
        return self._first(shown, node) or (None if shown is name else self._first(name, node))

    def in_value(self, node: Node) -> Excerpt | None:
        if node.data is None:
            return None
        found = self._first(searchable_text(node.data), node)
        for charset in self._charsets:
            if not found and (text := decode(node.data, charset).text):
                found = self._first(text, node)
        return found

    def is_in(self, text: str, node: Node) -> bool:
        return self._first(text, node) is not None

    def check_replacement(self, new: str) -> None:
        """Refuse a replacement whose escapes or groups do not fit the expression."""
        if not self._is_regex:
            return
        import regex

        groups = self._compiled.groups
        if groups and re.search(r"\$\{?[0-9]", new):
            raise BadPattern(r"Write a group as \1, not $1. A dollar sign before a digit is \x24.")
        # A replacement is checked only against a match, so make one with the same groups.
        names = {number: f"?P<{name}>" for name, number in self._compiled.groupindex.items()}
        alike = "".join(f"({names.get(number + 1, '')})" for number in range(groups))
        try:
            regex.sub(alike, new, "").encode()
        except (regex.error, IndexError, ValueError) as error:
            raise BadPattern(
                f"Not a replacement for this expression: {printable(str(error))}. "
                r"\1 is its first group, and \\ is a backslash."
            ) from None

    def replaced(self, text: str, new: str, node: Node) -> Iterator[str]:
        """The text with `new` for each match, in pieces, so that the caller can limit its size."""
        done = -1
        try:
            for found in self._compiled.finditer(text, **self._limits):
                start, end = found.span()
                # As in sed, `.*` matches a line once, and no line begins after the last newline.
                if start == end and (start == done or (end == len(text) and text.endswith("\n"))):
                    continue
                yield text[max(done, 0) : start]
                yield found.expand(new) if self._is_regex else new
                done = end
        except (TimeoutError, MemoryError):
            raise _too_slow(node) from None
        yield text[max(done, 0) :]

    def _first(self, text: str, node: Node) -> Excerpt | None:
        try:
            found = self._compiled.search(text, **self._limits)
        except (TimeoutError, MemoryError):
            raise _too_slow(node) from None
        if found is None:
            return None
        start, end = found.span()
        end = min(end, start + _CONTEXT)
        return Excerpt(
            text[max(start - _CONTEXT, 0) : start], text[start:end], text[end : end + _CONTEXT]
        )


def _too_slow(node: Node) -> BadPattern:
    return BadPattern(
        f"The regular expression takes too long on {printable(node.path)}. "
        "Simplify it: it needs no .* at its start."
    )


def _compile(text: str, flags: int) -> Any:
    """A pattern with a timeout. `re` has none, and can take hours over `.*x` on a megabyte."""
    import regex

    if _unrolled_length(text) > LONGEST_UNROLLED:
        raise BadPattern(
            f"The regular expression's {{repeats}} add up to more than the limit of "
            f"{LONGEST_UNROLLED:,} characters."
        )
    try:
        return regex.compile(text, flags)
    except (regex.error, ValueError, OverflowError, RecursionError) as error:
        raise BadPattern(f"Not a regular expression: {printable(str(error))}.") from None


def _unrolled_length(text: str) -> int:
    """Estimate the length with each {repeat} written out, as `regex` does with no limit."""
    groups, last = [0], 0
    for token in _TOKEN.finditer(text):
        if token[0] == "(":
            groups.append(0)
        elif token[1]:
            repeated = min(last * max(int(token[1][:12]), 1), LONGEST_UNROLLED + 1)
            groups[-1] += repeated - last
            last = repeated
        else:
            last = groups.pop() if token[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
    return sum(groups)


class Findings:
    """A search's hits so far, which another thread may read. Past `MOST_HITS` it only counts."""

    def __init__(self) -> None:
        self.hits: list[Hit] = []
        self.matches = self.searched = self.unreadable = 0

    def gather(self, nodes: Iterable[Node], pattern: Pattern) -> None:
        unreadable = Presence.UNREADABLE
        for node in nodes:
            in_name, in_value = pattern.in_name(node), pattern.in_value(node)
            self.searched += 1
            self.unreadable += node.presence is unreadable
            if in_name or in_value:
                self.matches += 1
                if self.matches <= MOST_HITS:
                    self.hits.append(Hit(node.path, in_name, in_value))
