"""Keys that arrive before the screen is ready for them. Each test fixes the order of events."""

import pytest
from textual.command import CommandList
from textual.widgets import Input
from textual.widgets.option_list import Option

from tests.support.browser import browsing


@pytest.mark.parametrize("themes", [False, True])
@pytest.mark.parametrize("key", ["pagedown", "pageup"])
async def test_paging_the_palette_before_its_list_is_laid_out(client, key, themes):
    async with browsing(client) as ui:
        ui.app.search_themes() if themes else await ui.press("ctrl+p")
        await ui.shows("Search for")
        await ui.until(lambda: ui.app.screen.has_class("-ready"))
        commands = ui.app.screen.query_one(CommandList)
        commands.display = False
        await ui.until(lambda: not commands.region)
        commands.clear_options().add_options([Option("one"), Option("two")])
        commands.highlighted = 0
        await ui.press(key, "escape")
        await ui.hides("Search for")


async def test_the_palette_still_pages(client):
    async with browsing(client) as ui:
        await ui.press("ctrl+p")
        await ui.until(lambda: ui.app.screen.has_class("-ready"))
        commands = ui.app.screen.query_one(CommandList)
        await ui.until(lambda: commands.scrollable_content_region)
        await ui.press("pagedown")
        await ui.until(lambda: commands.highlighted > 1)


async def test_closing_the_palette_twice_leaves_the_editor_open(client):
    async with browsing(client) as ui:
        await ui.press("e", "x", "ctrl+p")
        await ui.shows("Search for")
        palette = ui.app.screen
        palette.dismiss()
        palette.dismiss()
        await ui.hides("Search for")
        await ui.shows("unsaved")


async def test_a_letter_that_reaches_the_palette_as_it_closes(client):
    async with browsing(client) as ui:
        await ui.press("ctrl+p")
        await ui.until(lambda: ui.app.screen.has_class("-ready"))
        palette = ui.app.screen
        typed = Input.Changed(palette.query_one(Input), "x")

        async def close():
            palette.dismiss()
            await palette.query(CommandList).remove()
            await palette._on_message(typed)

        palette.call_later(close)
        await ui.until(lambda: not palette.is_attached)
        await ui.shows("? help")


async def test_a_button_of_a_closed_question_leaves_the_editor_open(client):
    async with browsing(client) as ui:
        await ui.press("e", "x", "escape")
        await ui.shows("Discard them?")
        question = ui.app.screen
        no = question.query_one("#no")
        question.dismiss(None)
        # A button runs its action later, so escape just after enter gets in between.
        await ui.app.run_action(no.action, no.parent)
        assert ui.app.screen.unsaved
