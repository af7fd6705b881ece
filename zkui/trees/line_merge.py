"""Joins two people's changes to one text, line by line."""

from zkui.trees.line_diff import edits
from zkui.znodes.editing import newline_of

OPENING, DIVIDER, CLOSING = "<<<<<<< theirs", "=======", ">>>>>>> yours"


def merge(base: str, theirs: str, yours: str) -> str:
    """Merge two edits of `base`. Where they conflict, both versions stay, between marks."""
    newline = newline_of(theirs if "\n" in theirs else yours)
    old, *sides = (text.split(newline) for text in (base, theirs, yours))
    changes = sorted(
        (gone.start, gone.stop, side, len(come) - len(gone))
        for side in (0, 1)
        for gone, come in edits(old, sides[side])
    )
    merged: list[str] = []
    done = index = 0
    shifts = [0, 0]
    while index < len(changes):
        start, stop = changes[index][:2]
        firsts = [start + shift for shift in shifts]
        while index < len(changes) and (changes[index][0] < stop or changes[index][0] == start):
            _, end, side, growth = changes[index]
            stop = max(stop, end)
            shifts[side] += growth
            index += 1
        their, your = (sides[side][firsts[side] : stop + shifts[side]] for side in (0, 1))
        merged += old[done:start]
        if their in (your, old[start:stop]):
            merged += your
        elif your == old[start:stop]:
            merged += their
        else:
            merged += [OPENING, *their, DIVIDER, *your, CLOSING]
        done = stop
    return newline.join(merged + old[done:])


def has_marks(content: bytes | None) -> bool:
    return any(mark.encode() in (content or b"") for mark in (OPENING, CLOSING))
