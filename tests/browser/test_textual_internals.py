"""Each private part of Textual that zkui uses still does what zkui needs of it."""

import ast
import re
from pathlib import Path

import pytest
import textual.drivers.linux_driver
from textual._styles_cache import StylesCache
from textual.app import App
from textual.widgets import Input

import zkui
from tests.support.waiting import eventually_async
from zkui.widgets import textual_internals as internals
from zkui.widgets.lines import FixedLines
from zkui.widgets.too_small import TooSmall, show_too_small


class Panel(App):
    CSS = "FixedLines { height: 10; }"

    def compose(self):
        self.view = FixedLines()
        yield self.view

    def action_mark(self):
        self.marked = True


def test_no_other_module_imports_a_private_part():
    importers = {
        file.name
        for file in Path(zkui.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("textual._")
    }
    assert importers == {"textual_internals.py"}


def test_a_crash_is_kept_and_not_printed(capsys):
    class Crashing(internals.QuietCrashApp):
        def on_mount(self):
            raise ValueError("hunter2")

    app = Crashing()
    app.run(headless=True)
    assert isinstance(app.crash, ValueError)
    assert "hunter2" not in "".join(capsys.readouterr())


@pytest.mark.parametrize(("chosen", "period"), [(None, 1 / 240), ("10", 0.1)])
async def test_the_frame_rate_is_raised_unless_the_user_chose_one(monkeypatch, chosen, period):
    monkeypatch.setattr("textual.screen.UPDATE_PERIOD", 0.1)
    monkeypatch.delenv("TEXTUAL_FPS", raising=False)
    if chosen:
        monkeypatch.setenv("TEXTUAL_FPS", chosen)
    internals.raise_frame_rate()
    async with Panel().run_test() as pilot:
        assert pilot.app.screen._update_timer._interval == period


async def test_the_style_cache_is_emptied():
    async with Panel().run_test():
        await eventually_async(lambda: StylesCache.get_inner_outer.cache_info().currsize)
        internals.clear_style_cache()
        assert StylesCache.get_inner_outer.cache_info().currsize == 0


def test_bindings_are_found_by_key():
    assert [binding.action for binding in internals.bindings_for(Input(), "enter")] == ["submit"]
    assert not internals.bindings_for(Input(), "f9")


async def test_a_key_is_bound_on_one_instance():
    app = Panel()
    internals.bind_priority_key(app, "x", "mark")
    async with app.run_test() as pilot:
        await pilot.press("x")
        assert app.marked
    assert not internals.bindings_for(Panel(), "x")


async def test_a_view_scrolls_at_once_when_its_content_grows():
    async with Panel().run_test() as pilot:
        view = pilot.app.view
        await eventually_async(lambda: view.size.height)
        internals.set_content_height(view, 100)
        assert view.vertical_scrollbar.window_virtual_size == 100
        view.show_vertical_scrollbar = False
        internals.refresh_scrollbars(view)
        assert view.show_vertical_scrollbar


async def test_the_notice_covers_even_a_zoomed_panel():
    async with Panel().run_test() as pilot:
        screen = pilot.app.screen
        assert internals.TOP_LAYER in screen.layers
        screen.maximize(pilot.app.view, container=False)
        show_too_small(screen, "No room")
        await eventually_async(lambda: covered(screen))


def covered(screen):
    return any(notice.region == screen.size.region for notice in screen.query(TooSmall))


def test_leaving_by_hand_resets_every_mode_that_textual_sets():
    driver = Path(textual.drivers.linux_driver.__file__).read_text()
    modes = set(re.findall(r"(?m)^[^#\n]*\\x1b\[\?(\d+)h", driver))
    assert {"1049", "1000"} <= modes
    assert {mode for mode in modes if f"\x1b[?{mode}" not in internals.LEAVE_FULL_SCREEN} == set()
