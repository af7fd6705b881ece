"""Compares what the browser draws with what a server holds."""

import re
from typing import NamedTuple

from kazoo.exceptions import NoNodeError

_ROW = re.compile(r"((?:│ )*)([▸▾ ]) (\S+) .*?(?:(\d+) of )?(\d*) *$")


class Row(NamedTuple):
    path: str
    is_open: bool
    is_filtered: bool
    count: int


def panel(lines, title):
    """The title and the inner lines of the first frame whose title starts so."""
    for top, line in enumerate(lines):
        if found := re.search(f"╭─ ({re.escape(title)}.*?) ─*╮", line):
            left, right = found.span()
            bottom = next(y for y in range(top, len(lines)) if lines[y][left] == "╰")
            return found[1], [line[left + 2 : right - 2] for line in lines[top + 1 : bottom]]
    return "", []


def rows(lines):
    trail, found = [], []
    for line in panel(lines, "/")[1]:
        if row := _ROW.match(line):
            guides, arrow, name, shown, count = row.groups()
            trail[len(guides) // 2 :] = [name.strip("/")]
            found.append(Row("/".join(trail) or "/", arrow == "▾", bool(shown), int(count or 0)))
    return found


def differences(lines, kazoo, chroot=""):
    """The whole tree must fit on the screen, and values must be one short line of plain text."""
    shown, wrong = rows(lines), []
    if not shown or "● connected" not in lines[0]:
        return ["the browser shows no live tree"]
    try:
        for row in shown:
            actual = set(kazoo.get_children(chroot + row.path))
            prefix = row.path.rstrip("/") + "/"
            below = (r.path.removeprefix(prefix) for r in shown[1:] if r.path.startswith(prefix))
            listed = {name for name in below if "/" not in name}
            if row.count != len(actual):
                wrong.append(f"{row.path} shows {row.count} children, and has {len(actual)}")
            if listed - actual or (row.is_open and not row.is_filtered and actual - listed):
                wrong.append(f"{row.path} lists {sorted(listed)}, and has {sorted(actual)}")
        selected = panel(lines, "/")[0]
        value = kazoo.get(chroot + selected)[0].decode()
    except NoNodeError:
        return [*wrong, "a node on the screen is not on the server"]
    if (drawn := panel(lines, "Data")[1][0].strip()) != value:
        wrong.append(f"{selected} shows {drawn!r}, and holds {value!r}")
    return wrong
