"""A plan as lines for any front end to colour. Nothing is worked out until shown."""

import itertools
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from zkui.connections.requests import Mode
from zkui.trees.line_diff import edits
from zkui.trees.long_line_diff import changed_parts
from zkui.writes.counters import raises_version
from zkui.writes.plan import Action, Change, Plan
from zkui.znodes import acl as acls
from zkui.znodes import units
from zkui.znodes.acl import Acl
from zkui.znodes.codecs import Decoded, decode_to_compare
from zkui.znodes.masking import Secrecy, masked, masked_pair
from zkui.znodes.printable import escaped, printable

_CONTEXT_LINES = 2
_LONG_LINE = 160


class LineStyle(StrEnum):
    CREATED = "created"
    CHANGED = "changed"
    DELETED = "deleted"
    """These three are for the heading of a change."""
    NEW = "new"
    OLD = "old"
    QUIET = "quiet"


class Line(NamedTuple):
    style: LineStyle
    text: str
    """Safe to put on a terminal, and on one line."""


RAISE_VERSION = "raise_version"
"""Shown as a kind of its own, though it is a SET_DATA to the server."""

_COUNTED: dict[str, tuple[str, str, str]] = {
    Action.CREATE: ("node", "to create", "created"),
    Action.SET_DATA: ("value", "to change", "changed"),
    Action.SET_ACL: ("ACL", "to change", "changed"),
    Action.DELETE: ("node", "to delete", "deleted"),
    Action.ADVANCE: ("sequence counter", "to advance", "advanced"),
    RAISE_VERSION: ("data version", "to raise", "raised"),
}


def kind(change: Change) -> str:
    return RAISE_VERSION if change.number and raises_version(change) else change.action


def counts(plan: Plan) -> Counter[str]:
    """How many changes there are of each kind."""
    return Counter(map(kind, plan.changes))


def summary(plan: Plan) -> str:
    """The counts in words, as in `2 nodes to create, 1 value to change, 40 unchanged`."""
    if plan.sides:
        return _drift_summary(plan, *plan.sides)
    changes = tally(counts(plan))
    return f"{changes}, {plan.unchanged:,} unchanged" if plan.unchanged else changes


def _drift_summary(plan: Plan, old: str, new: str) -> str:
    found = counts(plan)
    parts = [
        f"{units.count(found[action], noun)} {state}"
        for action, noun, state in (
            (Action.DELETE, "node", f"only {printable(old)}"),
            (Action.CREATE, "node", f"only {printable(new)}"),
            (Action.SET_DATA, "value", "differs" if found[Action.SET_DATA] == 1 else "differ"),
            (Action.SET_ACL, "ACL", "differs" if found[Action.SET_ACL] == 1 else "differ"),
        )
        if found[action]
    ]
    return ", ".join([*parts, f"{plan.unchanged:,} the same"] if plan.unchanged else parts)


def tally(counts: Mapping[Any, int], *, done: bool = False) -> str:
    parts = [
        f"{units.count(counts[action], noun)} {past if done else future}"
        for action, (noun, future, past) in _COUNTED.items()
        if counts.get(action)
    ]
    return ", ".join(parts) or "no changes"


def heading(change: Change, plan: Plan) -> Line:
    path = _visible(change.path)
    if change.action in (Action.CREATE, Action.DELETE):
        if change.action is Action.CREATE and change.number:
            path += (
                f"  (TTL {change.number:,} ms{', sequential' if change.mode.is_sequential else ''})"
            )
        elif change.mode is not Mode.PERSISTENT:
            path += f"  ({change.mode.name.lower().replace('_', ' ')})"
        if plan.sides:
            path += f"  (only {printable(plan.sides[change.action is Action.CREATE])})"
        if change.action is Action.CREATE:
            return Line(LineStyle.CREATED, f"+ {path}")
        return Line(LineStyle.DELETED, f"- {path}")
    if change.action is Action.ADVANCE:
        return Line(LineStyle.CHANGED, f"~ {path}  (sequence counter {change.number:+,})")
    if raises_version(change):
        raised = change.version + change.number
        return Line(LineStyle.CHANGED, f"~ {path}  (data version {change.version:,} → {raised:,})")
    if change.action is Action.CHECK:
        return Line(LineStyle.QUIET, f"= {path}  (must be at version {change.version})")
    return Line(
        LineStyle.CHANGED, f"~ {path}{'  (ACL)' if change.action is Action.SET_ACL else ''}"
    )


def lines(change: Change, plan: Plan) -> Iterator[Line]:
    """The heading, then what happens to the data and the ACL."""
    yield heading(change, plan)
    secrecy = plan.masking.of(change.path)
    if raises_version(change):
        return
    if not change.reversible and change.action is not Action.CREATE:
        yield Line(LineStyle.QUIET, "    (what it replaces was not read)")
        if change.action is Action.SET_DATA:
            yield from whole_value(LineStyle.NEW, change.data, secrecy)
        yield from acl_diff(None, change.acl)
    elif change.action is Action.SET_DATA:
        yield from value_diff(change.old_data, change.data, secrecy)
    elif change.action is Action.SET_ACL:
        yield from acl_diff(change.old_acl, change.acl)
    elif change.action in (Action.CREATE, Action.DELETE):
        created = change.action is Action.CREATE
        style, data = (LineStyle.NEW, change.data) if created else (LineStyle.OLD, change.old_data)
        yield from whole_value(style, data, secrecy)
        # Most nodes are open to all, and saying so of each would bury those that are not.
        if (acl := change.acl if created else change.old_acl) != acls.OPEN:
            yield from whole_acl(style, acl)


def whole_value(style: LineStyle, data: bytes | None, secrecy: Secrecy) -> Iterator[Line]:
    """A value that comes or goes, decoded."""
    value = decode_to_compare(data)
    return _whole(style, value, masked(value, secrecy))


def whole_acl(style: LineStyle, acl: Acl | None) -> Iterator[Line]:
    return (_line(style, f"(ACL {printable(entry.shown)})") for entry in acl or ())


def value_diff(
    old: bytes | None, new: bytes | None, secrecy: Secrecy = Secrecy.FIELDS
) -> Iterator[Line]:
    was, now = decode_to_compare(old), decode_to_compare(new)
    old_masked, new_masked = masked_pair(was, now, secrecy)
    before, after = old_masked or was.rough_text, new_masked or now.rough_text
    if not before or not after:
        yield from _whole(LineStyle.OLD, was, old_masked)
        yield from _whole(LineStyle.NEW, now, new_masked)
        return
    if was.content == now.content and old != new:
        yield _line(LineStyle.QUIET, "(the same content, encoded differently)")
        for style, value in (LineStyle.OLD, was), (LineStyle.NEW, now):
            yield _line(style, f"({value.label or 'plain'})" if old_masked else _fingerprint(value))
        return
    if was.label != now.label:
        yield _line(LineStyle.OLD, f"({was.label or 'plain'})")
        yield _line(LineStyle.NEW, f"({now.label or 'plain'})")
    elif now.label:
        yield _line(LineStyle.QUIET, f"({now.label})")
    ended, ends = before.endswith("\n"), after.endswith("\n")
    yield from _text_diff(_split(before), _split(after))
    if ended != ends:
        yield _line(LineStyle.NEW if ends else LineStyle.OLD, "(newline at the end)")


def _line(style: LineStyle, text: str) -> Line:
    return Line(
        style,
        f"    {'+' if style is LineStyle.NEW else '-' if style is LineStyle.OLD else ' '} {text}",
    )


def _split(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")


def _fingerprint(value: Decoded) -> str:
    data = value.stored or b""
    label = value.label or ("binary" if value.text is None else "plain")
    return f"({label}, {units.count(len(data), 'byte')}, CRC-32 {zlib.crc32(data):08x})"


def _whole(style: LineStyle, value: Decoded, masked_text: str | None) -> Iterator[Line]:
    if not value.stored:
        yield _line(style, "(null)" if value.stored is None else "(empty)")
    elif not (text := masked_text or value.rough_text):
        yield _line(style, _fingerprint(value))
        if value.problem:
            yield _line(LineStyle.QUIET, f"({value.problem})")
    else:
        if value.label:
            yield _line(style, f"({value.label})")
        yield from (_line(style, _visible(line)) for line in _split(text))


def acl_diff(old: Acl | None, new: Acl | None) -> Iterator[Line]:
    before, after = dict.fromkeys(old or ()), dict.fromkeys(new or ())
    reordered = before == after
    for entry in before:
        yield _line(
            LineStyle.QUIET if entry in after and not reordered else LineStyle.OLD,
            _visible(entry.shown),
        )
    for entry in after:
        if entry not in before or reordered:
            yield _line(LineStyle.NEW, _visible(entry.shown))


def _text_diff(old: Sequence[str], new: Sequence[str]) -> Iterator[Line]:
    if len(old) == len(new) == 1 and old != new and max(len(old[0]), len(new[0])) <= _LONG_LINE:
        # Most values are one short line, and a diff may show a million of them.
        yield from map(_line, (LineStyle.OLD, LineStyle.NEW), _contrast(old[0], new[0]))
        return
    shown = 0
    end = range(len(old), len(old)), range(0)
    for (gone, come), (following, _) in itertools.pairwise(itertools.chain(edits(old, new), [end])):
        start = max(gone.start - _CONTEXT_LINES, shown)
        if start > shown:
            yield _line(LineStyle.QUIET, f"(line {start + 1:,})")
        yield from _context(old[start : gone.start])
        yield from _replaced(old[gone.start : gone.stop], new[come.start : come.stop])
        shown = min(gone.stop + _CONTEXT_LINES, following.start)
        yield from _context(old[gone.stop : shown])


def _context(texts: Sequence[str]) -> Iterator[Line]:
    for text in texts:
        cut = text if len(text) <= _LONG_LINE else text[:_LONG_LINE] + "…"
        yield _line(LineStyle.QUIET, _visible(cut))


def _replaced(old: Sequence[str], new: Sequence[str]) -> Iterator[Line]:
    """Lines and those that take their place. Of a long line, only the parts that differ."""
    before, after = ([[_visible(text)] for text in texts] for texts in (old, new))
    pairs: Iterable[tuple[int, int]] = enumerate(range(len(new)))
    if len(old) != len(new):
        long = ([n for n, text in enumerate(side) if len(text) > _LONG_LINE] for side in (old, new))
        pairs = zip(next(long), next(long), strict=False)
    for i, j in pairs:
        is_long = max(len(old[i]), len(new[j])) > _LONG_LINE
        parts = changed_parts(old[i], new[j]) if is_long else [(old[i], new[j])]
        spelt = list(itertools.starmap(_contrast, parts))
        before[i], after[j] = [text for text, _ in spelt], [text for _, text in spelt]
    yield from (_line(LineStyle.OLD, text) for texts in before for text in texts)
    yield from (_line(LineStyle.NEW, text) for texts in after for text in texts)


def _contrast(old: str, new: str) -> tuple[str, str]:
    """Two versions of a line, spelt so that the difference can be seen."""
    spelt = _visible(old), _visible(new)
    # Normalising a long run of combining marks takes quadratic time.
    looks = (unicodedata.normalize("NFC", s) if len(s) <= _LONG_LINE else s for s in spelt)
    if old != new and len(set(looks)) == 1:
        return ascii(old), ascii(new)
    return spelt


def _visible(text: str) -> str:
    """The text with trailing spaces as dots, and escapes for what a terminal would not show."""
    kept = text.rstrip(" ")
    dots = "·" * (len(text) - len(kept))
    if not kept.isprintable():
        kept = "".join(c if c.isprintable() else escaped(c) for c in kept)
    return kept + dots
