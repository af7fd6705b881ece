"""Presses seeded random keys on every screen and dialog of one source.

It is a program, run in an empty folder, since it confines its whole process: random text in a form
must reach no other host, no file outside that folder, and no program.
"""

import asyncio
import contextlib
import os
import random
import string
import sys
import traceback
import weakref
from pathlib import Path

from textual import events
from textual.geometry import Size
from textual.pilot import WaitForScreenTimeout

import zkui
from tests.support.browser import Driver
from tests.support.waiting import PATIENCE, eventually_async
from zkui.app import ZkuiApp
from zkui.connections.client import Client
from zkui.job import Job
from zkui.screens import keys
from zkui.screens.browser import Browser
from zkui.screens.changes.operation import Operation
from zkui.screens.editing.edit_dialog import EditDialog
from zkui.sources.location import DiskLocation, parse_source
from zkui.sources.opening import open_side

NODE = "/config"
# Each key of the browser opens a screen too. These reach the screens behind them.
DEEPER = [
    *("ctrl+p", "ctrl+p t h e m e enter", "tab z", "tab tab z", "L z", "colon l s enter"),
    *("f x enter", "p up", "p n", "e x", "e x escape", "e x ctrl+p", "e x ctrl+q", "e ctrl+r"),
    *("e ctrl+t", "n x tab", "a n", "a enter", "c x enter", "4 n", "5 n", "E enter", "R enter"),
]
OPEN_NOTHING = {
    *("right", "left", "space", "comma", "less_than_sign", "greater_than_sign", "equals_sign"),
    *("left_square_bracket", "right_square_bracket", "left_curly_bracket", "right_curly_bracket"),
    *"sbvyYwWrtqX",
}
MOVES = ["up", "down", "left", "right", "pageup", "pagedown", "home", "end", "tab", "shift+tab"]
OTHERS = [
    *("enter", "enter", "escape", "escape", "space", "backspace", "delete", "y", "z", "ctrl+end"),
    *(f"ctrl+{letter}" for letter in "acdkopqrstuvwxyz"),
]
LETTERS = [
    *string.ascii_letters,
    *string.digits,
    *("slash", "colon", "comma", "full_stop", "at", "question_mark", "equals_sign", "é", "配"),
    *("less_than_sign", "greater_than_sign", "left_square_bracket", "right_square_bracket"),
    *("left_curly_bracket", "right_curly_bracket", "quotation_mark", "backslash", "asterisk"),
]
SIZES = [(80, 24), (150, 44), (40, 10), (60, 16), (20, 5)]
FINISHED = weakref.WeakSet()
PASTES = ["[/x]", "a\nb", "\x1b[2J", "x" * 300, NODE, ""]


def confine(address):
    """Refuse every host but the server, every program, and files outside the working folder."""
    here = str(Path.cwd())
    readable = (here, sys.prefix, sys.base_prefix, str(Path(zkui.__file__).parents[1]))
    host, _, port = address.rpartition(":")

    def is_under(path, folders):
        return isinstance(path, int) or os.path.realpath(os.fsdecode(path)).startswith(folders)

    def check(event, args):
        if event == "socket.connect":
            allowed = args[1][:2] == (host, int(port))
        elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
            allowed = args[0] == host
        elif event == "open":
            allowed = not args[2] & (os.O_WRONLY | os.O_RDWR) or is_under(args[0], here)
        elif event in ("os.mkdir", "os.remove", "os.rmdir"):
            allowed = is_under(args[0], here)
        elif event == "os.scandir":
            allowed = is_under(args[0] or ".", readable)
        else:
            allowed = event != "subprocess.Popen"
        if not allowed:
            raise PermissionError(13, "Not allowed in this test")

    sys.addaudithook(check)


def note_finish(dialog, result=None, finish=EditDialog.finish):
    FINISHED.add(dialog)
    finish(dialog, result)


class EndlessApp(ZkuiApp):
    """Stays open when the keys say quit, and crashes if unsaved work is closed unasked."""

    def pop_screen(self):
        if getattr(self.screen, "unsaved", False):
            assert self.screen in FINISHED, "Unsaved work was closed without asking."
        return super().pop_screen()

    def exit(self, *_, **__):
        pass


class Masher:
    def __init__(self, ui, seed):
        self.ui, self.app, self.random = ui, ui.app, random.Random(seed)
        self.done = []

    def any_key(self):
        return self.random.choice(self.random.choice([MOVES, OTHERS, LETTERS]))

    async def press(self, key):
        """Press a key, and wait for all that it starts."""
        self.done.append(key)
        self.ui.burst(key)
        await self.settle()

    async def settle(self):
        """Wait until nothing is under way. Slowness is no failure here: only a crash is."""
        before = None
        while not self.app.crash and before is not (before := self.app.screen):
            handled = asyncio.Event()
            self.app.call_later(handled.set)
            await self.ui.until(handled.is_set)
            with contextlib.suppress(AssertionError, WaitForScreenTimeout):
                await self.ui.pilot.pause(0)
                await eventually_async(lambda: self.app.crash or self._is_at_rest())

    def _is_at_rest(self):
        screen = self.app.screen
        if isinstance(screen, Operation) or any(
            worker.node is screen and not worker.is_finished for worker in self.app.workers
        ):
            return False
        return not isinstance(screen, Browser) or (
            screen.selected in screen.live.values.known
            and not (screen.past and screen.past.is_moving)
        )

    async def rush(self):
        """Send a key, or now and then a resize, a paste or a click, and hardly wait."""
        app, chance = self.app, self.random.random()
        if chance < 0.03:
            size = Size(*self.random.choices(SIZES, [4, 3, 2, 2, 1])[0])
            self.done.append(size)
            app.post_message(events.Resize(size, size))
        elif chance < 0.05:
            self.done.append(("paste", self.random.choice(PASTES)))
            app.post_message(events.Paste(self.done[-1][1]))
        elif chance < 0.09:
            x, y = self.random.randrange(80), self.random.randrange(24)
            self.done.append(("click", x, y))
            for kind in events.MouseDown, events.MouseUp:
                app.post_message(kind(None, x, y, 0, 0, 1, False, False, False))
        else:
            self.done.append(self.any_key())
            self.ui.burst(self.done[-1])
        if pause := self.random.choice([0, 0, 0, 0.001, 0.01, 0.05]):
            await asyncio.sleep(pause)

    async def mash(self, opening, count, rushing):
        *first, last = opening.split()
        for key in first:
            await self.press(key)
        if rushing and self.random.random() < 0.5:
            self.ui.burst(last)
        else:
            await self.press(last)
        for _ in range(count):
            await (self.rush() if rushing else self.press(self.any_key()))
        await self.settle()
        assert self.app.crash or isinstance(self.app.screen_stack[1], Browser)


def opened(place):
    location = parse_source(place)
    if isinstance(location, DiskLocation):
        return open_side(location, Job()).source
    return Client(location.profile).connect()


@contextlib.asynccontextmanager
async def running(source, size):
    app = EndlessApp(source, NODE)
    async with app.run_test(size=size, notifications=True) as pilot:
        ui = Driver(app, pilot)
        await ui.until(lambda: isinstance(app.screen, Browser) and not app.screen.destination)
        yield ui


async def main(place, seed, count, rushing):
    """Print each screen that was reached and each crash, and return the number of crashes."""
    crashes = 0
    with contextlib.closing(opened(place)) as source:
        async with running(source, SIZES[0]) as ui:
            offered = [key.keys.split(",")[0] for key in keys.offered(ui.app.screen)]
    deeper = [each for each in DEEPER if each.split()[0] in (*offered, "ctrl+p", "tab")]
    if not rushing:
        # These would make the short run slow.
        deeper = []
    openings = [each for each in (*offered, *deeper) if each not in OPEN_NOTHING]
    # Runs that are stopped early then cover different screens.
    random.Random(seed).shuffle(openings)
    for opening in openings:
        masher, survived = None, False
        try:
            with contextlib.closing(opened(place)) as source:
                size = random.Random(f"{seed} {opening}").choice(SIZES[:-1])
                async with asyncio.timeout(4 * PATIENCE), running(source, size) as ui:
                    masher = Masher(ui, f"{seed} {opening}")
                    await masher.mash(opening, count, rushing)
                    survived = not ui.app.crash
                    print(f"{opening}: {type(ui.app.screen).__name__}", flush=True)
        except Exception:  # noqa: BLE001 - the other screens are still worth trying
            # Timers race with the app's end, so only the long run judges that.
            crashes += rushing or not survived
            print(f"CRASH after {opening!r} at {size}: {masher and masher.done}")
            print(traceback.format_exc(), flush=True)
    return crashes


if __name__ == "__main__":
    address, place, seed, count, pace = sys.argv[1:]
    confine(address)
    EditDialog.finish = note_finish
    sys.exit(bool(asyncio.run(main(place, seed, int(count), pace == "rushing"))))
