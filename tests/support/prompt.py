"""The shell's prompt on a pty, seen through a terminal emulator."""

from tests.support.terminal import Terminal

UP, RIGHT, CTRL_C, CTRL_D, CTRL_R = "\x1b[A", "\x1b[C", "\x03", "\x04", "\x12"


class Prompt(Terminal):
    def __init__(self, *arguments, **options):
        super().__init__("shell", *arguments, **options)

    def ready(self):
        self.until(lambda: self.line.endswith(">") and "Ctrl+D quits" in self.lines[-1])
        return self

    def run(self, line):
        self.type(line)
        self.enter()

    def enter(self, key="\r"):
        """Press the key, then wait for the next prompt, which turns bracketed paste on again."""
        self.until(lambda: not self.line.endswith(">"))
        mark = len(self.output)
        self.type(key)
        self.until(lambda: b"\x1b[?2004h" in self.output[mark:])
        self.ready()

    def paste(self, text):
        self.type(f"\x1b[200~{text}\x1b[201~")
        self.sees("Enter runs these")
