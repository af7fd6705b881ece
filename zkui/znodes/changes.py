"""Says in one line what changed in a value."""

import itertools
import json
from collections.abc import Iterator

from zkui.znodes import units
from zkui.znodes.codecs import Decoded, decode_to_compare
from zkui.znodes.printable import printable

_EXCERPT = 60
_MOST_FIELDS = 4
_LARGEST_JSON = 200_000


def preview(data: bytes | None, length: int = 2 * _EXCERPT) -> str:
    return _preview(decode_to_compare(data), length)


def describe(old: bytes | None, new: bytes | None) -> str:
    if old == new:
        return "same value"
    was, now = decode_to_compare(old), decode_to_compare(new)
    recoded = "" if was.label == now.label else f"{was.label or 'plain'} → {now.label or 'plain'}"
    if was.content == now.content:
        return f"same content, {recoded or 'encoded differently'}"
    if (before := was.rough_text) and (after := now.rough_text):
        change = _changed_fields(before, after) or _first_changed_line(before, after)
        return f"{change} ({recoded})" if recoded else change
    return f"{_preview(was, _EXCERPT)} → {_preview(now, _EXCERPT)}"


def _preview(value: Decoded, length: int) -> str:
    if not value.stored:
        return "null" if value.stored is None else "empty"
    if (text := value.rough_text) is None:
        return f"{value.label or 'binary'}, {units.size(len(value.stored))}"
    return f"{value.label}: {_cut(text, length) or 'empty'}" if value.label else _cut(text, length)


def _cut(text: str, length: int = _EXCERPT) -> str:
    return printable(text if len(text) <= length else text[: length - 1] + "…")


def _changed_fields(before: str, after: str) -> str:
    if max(len(before), len(after)) > _LARGEST_JSON or not before.startswith(("{", "[")):
        return ""
    try:
        changes = _fields("", json.loads(before), json.loads(after))
        found = list(itertools.islice(changes, _MOST_FIELDS + 1))
    except (ValueError, RecursionError):
        return ""
    return ", ".join(found[:_MOST_FIELDS]) + (", …" if len(found) > _MOST_FIELDS else "")


def _fields(name: str, old: object, new: object) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            field = f"{name}.{key}" if name else key
            if key not in new:
                yield f"{_cut(field)} removed"
            elif key not in old:
                yield f"{_cut(field)} added: {_json(new[key])}"
            else:
                yield from _fields(field, old[key], new[key])
    elif json.dumps(old) != json.dumps(new):
        yield f"{_cut(name)} {_json(old)} → {_json(new)}".lstrip()


def _json(value: object) -> str:
    return _cut(json.dumps(value, ensure_ascii=False))


def _first_changed_line(before: str, after: str) -> str:
    pairs = itertools.zip_longest(before.split("\n"), after.split("\n"))
    number, (old, new) = next((n, pair) for n, pair in enumerate(pairs, 1) if pair[0] != pair[1])
    if old is None or new is None:
        return f"line {number} {'removed' if new is None else 'added'}: {_cut(old or new or '')}"
    same = sum(1 for _ in itertools.takewhile(lambda p: p[0] == p[1], zip(old, new, strict=False)))
    if same > _EXCERPT // 2:
        old, new = (f"…{line[same - _EXCERPT // 4 :]}" for line in (old, new))
    where = f"line {number}: " if "\n" in before.strip() or "\n" in after.strip() else ""
    return f"{where}{_cut(old)} → {_cut(new)}"
