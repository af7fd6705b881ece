"""Drives the browser as a user does, and reads what is really drawn on the screen."""

import contextlib
import re

from textual import events
from textual.geometry import Region
from textual.keys import key_to_character

from tests.support.waiting import PATIENCE, eventually_async
from zkui.app import ZkuiApp


@contextlib.asynccontextmanager
async def browsing(client, path="/", size=(80, 24), data_directory=None):
    """A running browser, with the cursor on `path`."""
    app = ZkuiApp(client, path, data_directory=data_directory)
    async with app.run_test(size=size, notifications=True) as pilot:
        driver = Driver(app, pilot)
        await driver.is_on(path)
        yield driver


class Driver:
    """A `panel` is a widget's id: tree, data, stat, acl or events. Without one, the screen."""

    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot
        self.press = pilot.press

    def strips(self, panel=None):
        screen = self.app.screen
        region = screen.size.region
        if panel:
            found = screen.query(f"#{panel}")
            region = found.first().region if found else Region()
        strips = screen._compositor.render_strips()[region.y : region.bottom]
        return [strip.crop(region.x, region.right) for strip in strips]

    def text(self, panel=None):
        return "\n".join(strip.text for strip in self.strips(panel))

    def row(self, name):
        """What follows a name in the tree, word by word: its marks and count. None if not shown."""
        for line in self.text("tree").splitlines()[1:-1]:
            words = self._words(line)
            if words[:1] == [name]:
                return words[1:]
        return None

    def names(self):
        """The first word of each row of the tree."""
        return [w[0] for line in self.text("tree").splitlines()[1:-1] if (w := self._words(line))]

    def style_of(self, text, panel=None):
        segments = (segment for strip in self.strips(panel) for segment in strip)
        return next(segment.style for segment in segments if text in segment.text)

    async def until(self, condition):
        """Wait for it. A failure shows the screen."""
        try:
            return await eventually_async(lambda: self.app.crash or condition(), PATIENCE)
        except AssertionError:
            raise AssertionError(f"Never came true, on this screen:\n{self.text()}") from None
        finally:
            if self.app.crash:
                raise self.app.crash

    async def shows(self, *texts, panel=None):
        def is_shown():
            # Where a toast wraps can depend on the length of a temporary path.
            toasts = (
                [] if panel else [str(toast.render()) for toast in self.app.screen.query("Toast")]
            )
            shown = "\n".join([self.text(panel), *toasts])
            return all(text in shown for text in texts)

        await self.until(is_shown)

    async def hides(self, text, panel=None):
        await self.until(lambda: text not in self.text(panel))

    async def is_on(self, path):
        """Wait until the cursor is on this node, and the node has been read."""

        def arrived():
            live = getattr(self.app.screen, "live", None)
            return live and live.selected == path and path in live.values.known

        await self.until(arrived)

    def burst(self, *keys):
        """Send keys with no pause between them, as a slow link delivers them."""
        for key in keys:
            self.app.post_message(events.Key(key, key_to_character(key)))

    async def type(self, text):
        await self.press(*text)

    async def go_to(self, path):
        await self.press("g")
        await self.type(path)
        await self.press("enter")
        await self.is_on(path)

    async def click(self, text, panel=None, times=1):
        """On the first place that shows this text."""
        await self.until(lambda: text in self.text(panel))
        lines = self.text(panel).splitlines()
        y = next(y for y, line in enumerate(lines) if text in line)
        await self.pilot.click(panel and f"#{panel}", offset=(lines[y].index(text), y), times=times)

    @staticmethod
    def _words(line):
        # Without borders, guides, arrows and the scroll bar.
        return re.sub("[│▸▾▁-█]", " ", line).split()
