"""Suggestions for a mistyped word."""

import os.path
from collections.abc import Iterable


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that was most likely meant."""
    from difflib import get_close_matches

    by_lower = {candidate.lower(): candidate for candidate in known}
    matches = get_close_matches(word[:100].lower(), by_lower, n=1)
    return by_lower[matches[0]] if matches else None


def is_slip(word: str, known: str) -> bool:
    """Whether the word is the known one but for its case, two swapped letters or one wrong letter.

    In a word of under five letters, a letter more or less makes another word, as `sed` or `rm`.
    """
    word, known = word.lower(), known.lower()
    start = len(os.path.commonprefix([word, known]))  # noqa: RUF071
    word, rest = word[start:], known[start:]
    if word == rest[1::-1] + rest[2:]:
        return True
    return len(known) >= 5 and bool({word, word[1:]} & {rest, rest[1:]})
