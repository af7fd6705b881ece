"""Suggestions for a mistyped word."""

from collections.abc import Iterable


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that was most likely meant."""
    from difflib import get_close_matches

    by_lower = {candidate.lower(): candidate for candidate in known}
    matches = get_close_matches(word[:100].lower(), by_lower, n=1)
    return by_lower[matches[0]] if matches else None
