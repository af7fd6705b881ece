"""Text with the names of its styles, which a terminal and a widget each turn into colours."""

from collections.abc import Sequence

Span = tuple[str, str]
"""Printable text, and its style: plain, strong, muted, faint, key, string, number, accent, good,
notice, bad or match."""
Line = Sequence[Span]
