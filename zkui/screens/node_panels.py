"""Keeps the data, stat and ACL panels on the selected node."""

from typing import NamedTuple

from textual.screen import Screen

from zkui.errors import ZkuiError
from zkui.job import Cancelled
from zkui.live.node_notes import NodeNotes
from zkui.live.tree import LiveTree
from zkui.live.watched_values import NodeValue
from zkui.screens.background import run_in_background
from zkui.screens.owner_address import OwnerAddress
from zkui.widgets.acl_panel import AclPanel
from zkui.widgets.stat_panel import StatPanel
from zkui.widgets.value_view import Layout, ValueView
from zkui.znodes import units
from zkui.znodes.codecs import decode
from zkui.znodes.codecs.showing import present_decoded
from zkui.znodes.values import ValueForm

_QUICK_TO_PRESENT = 10_000
_SECONDS_TO_SETTLE = 0.1
_NOTES = {"null": "No data: null, which is not the same as empty.", "empty": "Empty: 0 bytes."}


class _Wanted(NamedTuple):
    path: str
    data: bytes | None
    form: ValueForm
    charset: str | None
    deleted_at: int | None


class NodePanels:
    def __init__(self, screen: Screen[None], live: LiveTree) -> None:
        self._screen, self._live = screen, live
        self.data, self.stat, self.acl = ValueView("data"), StatPanel("stat"), AclPanel("acl")
        self._owner = OwnerAddress(screen, live.source, self.update)
        self._form = ValueForm.PRETTY
        self._path = ""
        self._shown: _Wanted | None = None
        self._charsets: dict[str, str | None] = {}
        self._presenting = False
        self._deleted_at: int | None = None

    def next_form(self) -> None:
        forms = list(ValueForm)
        self._form = forms[(forms.index(self._form) + 1) % len(forms)]
        self.update()

    @property
    def charset(self) -> str | None:
        """The charset that the user named for the selected node."""
        return self._charsets.get(self._live.selected)

    @property
    def named_charsets(self) -> set[str]:
        """The charsets that the user has named for any node."""
        return set(filter(None, self._charsets.values()))

    def name_charset(self, path: str, charset: str | None) -> None:
        self._charsets[path] = charset
        self.update()

    @property
    def reading(self) -> NodeValue | None:
        return self._live.values.known.get(self._live.selected)

    def update(self) -> None:
        path, reading = self._live.selected, self.reading
        info = self._live.row_stats.known.get(path)
        stats = [found.stat for found in (info, reading) if found and found.stat]
        newest = max(stats, key=lambda s: (s.mzxid, s.pzxid, s.cversion, s.aversion), default=None)
        notes = info.notes if info else NodeNotes()
        self.stat.show(newest, notes, self._owner.of(newest))
        self._deleted_at = notes.deleted_at
        hidden = bool(info and info.is_unreadable and not info.acl)
        self.acl.show(info and info.acl, denied=hidden)
        if reading and reading.stat:
            self._show_data(path, reading.data)
        elif reading and reading.denied:
            self._show_note("Data · unreadable", reading.denied, "bad")
        elif notes.is_absent:
            self._show_note("Data", "This node does not exist at this moment.")
        else:
            self._show_note("Data", "This node does not exist." if reading else "")

    def _show_note(self, title: str, note: str, style: str = "muted") -> None:
        self._shown = None
        self.data.set_titles(title)
        self.data.show_note(note, style)

    def _show_data(self, path: str, data: bytes | None) -> None:
        wanted = _Wanted(path, data, self._form, self.charset, self._deleted_at)
        if wanted == self._shown:
            return
        if len(data or b"") <= _QUICK_TO_PRESENT:
            # A small value may decompress to a large one, which is left to the background.
            value = decode(data, wanted.charset, limit=_QUICK_TO_PRESENT)
            if not value.problem:
                presented = present_decoded(value, self._form)
                self._put(wanted, Layout.of(presented, self.data.text_width))
                return
        if self._shown is None or self._shown.path != path:
            self._show_note("Data", "Formatting…")
        if not self._presenting:
            self._presenting = True
            self._present_in_background(wanted)

    def _present_in_background(self, wanted: _Wanted) -> None:
        path, data, form, charset, _ = wanted
        width = self.data.text_width

        def still_selected() -> None:
            """Stop once the cursor moves, since a busy thread halves the screen's speed."""
            if path != self._live.selected:
                raise Cancelled("The cursor has moved on.")

        def lay_out() -> Layout:
            still_selected()
            return Layout.of(present_decoded(decode(data, charset), form, still_selected), width)

        def ended(outcome: Layout | ZkuiError) -> None:
            if isinstance(outcome, Layout) and path == self._live.selected:
                self._put(wanted, outcome)
            self._presenting = False
            self.update()

        # The delay saves formatting a large value that the cursor only passes.
        delay = _SECONDS_TO_SETTLE * min(len(data or b"") / 1_000_000, 1)
        run_in_background(self._screen, lay_out, ended, ended, delay=delay)

    def _put(self, shown: _Wanted, layout: Layout) -> None:
        presented = layout.value
        path, data, *_ = self._shown = shown
        if path != self._path:
            self._path = path
            self.data.scroll_to(y=0, animate=False)
        title, deleted = f"Data · {presented.label}", ""
        if shown.deleted_at is not None:
            deleted = f"as it was when deleted, {units.brief_moment(shown.deleted_at)}"
        self.data.set_titles(f"{title} · {units.size(len(data))}" if data else title, deleted)
        if not data:
            self.data.show_note(_NOTES[presented.label])
        elif presented.lines or presented.binary or presented.problem:
            self.data.show_layout(layout)
        else:
            self.data.show_note("Empty, once decoded.")
