"""Looks for text in the names and values of a subtree."""

import re
from collections.abc import Callable, Iterable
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
_TOKEN = re.compile(r"(?s)\\.|\[(?:\\.|[^]\\])*+\]|\{0*([0-9]+)(?:,[0-9]*)?\}|.")


class BadPattern(InputError):
    pass


class Excerpt(NamedTuple):
    before: str
    match: str
    after: str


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
        self._search: Callable[[str], Any] = (
            _bounded_search(text, flags) if is_regex else re.compile(re.escape(text), flags).search
        )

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

    def _first(self, text: str, node: Node) -> Excerpt | None:
        try:
            found = self._search(text)
        except (TimeoutError, MemoryError):
            raise BadPattern(
                f"The regular expression takes too long on {printable(node.path)}. "
                "Simplify it: it needs no .* at its start."
            ) from None
        if found is None:
            return None
        start, end = found.span()
        end = min(end, start + _CONTEXT)
        return Excerpt(
            text[max(start - _CONTEXT, 0) : start], text[start:end], text[end : end + _CONTEXT]
        )


def _bounded_search(text: str, flags: int) -> Callable[[str], Any]:
    """A search with a timeout. `re` has none, and can take hours over `.*x` on a megabyte."""
    import regex

    if _unrolled_length(text) > LONGEST_UNROLLED:
        raise BadPattern(
            f"The regular expression's {{repeats}} add up to more than the limit of "
            f"{LONGEST_UNROLLED:,} characters."
        )
    try:
        search = regex.compile(text, flags).search
    except (regex.error, ValueError, OverflowError, RecursionError) as error:
        raise BadPattern(f"Not a regular expression: {printable(str(error))}.") from None
    return lambda subject: search(subject, concurrent=True, timeout=SECONDS_A_TEXT)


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
