"""A seeded user, who looks at everything and writes nothing."""

import random
import time

from tests.faults.soak.browser import ESCAPE
from tests.faults.soak.churn import GROUPS

SESSION_SECONDS = 4
_TRIES = 5

# The key, what shows once it is open, and what to type there.
_DIALOGS = (
    ("?", "Help", ""),
    ("i", "y copy", ""),
    ("n", "New node", "name"),
    ("f", "Find under", "value"),
    (":", "Command on", "ls\r"),
    ("U", "History of", ""),
    ("E", "Export", ""),
    ("g", "Go to", "/busy/"),
)
_DIALOGS_OF_A_NODE = (
    ("e", "^s save", ""),
    ("a", "^s apply", ""),
    ("d", "Go ahead?", ""),
    ("S", "Sizes in", "l"),
    ("1", "Ensemble", ""),
    ("2", "Sessions", ""),
    ("6", "Locks", ""),
)


class User:
    def __init__(self, terminal, relay, churn, seed):
        self._terminal, self._relay, self._churn = terminal, relay, churn
        self._random = random.Random(seed)
        self._weights = {
            self.move: 30,
            self.toggle: 16,
            self.go_to: 8,
            self.filter: 6,
            self.pin: 8,
            self.rearrange: 4,
            self.open_a_dialog: 10,
            self.resize: 1,
            self.lose_the_connection: 1,
            self.lose_the_session: 0.5,
        }

    def try_everything(self):
        """So that what is loaded or opened on first use does not look like growth later."""
        for action in self._weights:
            action()
        for dialog in _DIALOGS + _DIALOGS_OF_A_NODE:
            self.open_a_dialog(dialog)

    def do_something(self):
        self._random.choices(list(self._weights), list(self._weights.values()))[0]()

    def move(self):
        self._terminal.press(self._random.choice("jjk") * self._random.randint(1, 4))

    def toggle(self):
        self._terminal.press(self._random.choice(("l", "l", "ll", " ", "h")))

    def go_to(self):
        self._go(self._random.choice(self._churn.paths()))

    def filter(self):
        ending = self._random.choice(("\r", ESCAPE, ESCAPE))
        self._terminal.press(f"/{self._random.randrange(10)}{ending}")

    def pin(self):
        self._terminal.press(self._random.choice("wwW"))

    def rearrange(self):
        self._terminal.press(self._random.choice(("s", "vvv", "r", "[", "]")))

    def open_a_dialog(self, dialog=None):
        key, title, typed = dialog = dialog or self._random.choice(_DIALOGS + _DIALOGS_OF_A_NODE)
        # Any node but a group may be gone by the time that the dialog reads it.
        group = self._random.choice(GROUPS)
        self._open(key, title, group if dialog in _DIALOGS_OF_A_NODE else "")
        self._terminal.press(typed)
        time.sleep(0.3)
        self._terminal.press(ESCAPE * 3)
        time.sleep(0.3)

    def resize(self):
        self._terminal.resize(*self._random.choice(((80, 24), (100, 30), (60, 18))))

    def lose_the_connection(self, seconds=0.3):
        self._terminal.press(ESCAPE)
        self._relay.cut(stay_down=True)
        self._terminal.expect("STALE")
        time.sleep(seconds)
        self._terminal.press(ESCAPE)
        self._relay.resume()
        self._terminal.expect("● connected")

    def lose_the_session(self):
        self.lose_the_connection(SESSION_SECONDS + 1)

    def _open(self, key, title, path=""):
        """A key that comes while the last dialog is still closing is lost, so it tries again."""
        for _ in range(_TRIES):
            if path:
                self._go(path)
            self._terminal.press(key)
            if self._terminal.draws(title, seconds=3):
                return
            self._terminal.press(ESCAPE)
            if self._terminal.draws("Discard them?", seconds=2):
                self._terminal.press("y")
        self._terminal.expect(title)

    def _go(self, path):
        self._open("g", "Go to")
        self._terminal.press(f"{path}\r")
        time.sleep(0.5)
        self._terminal.press(ESCAPE)
        time.sleep(0.2)
