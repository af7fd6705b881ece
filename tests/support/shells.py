"""`zkui shell` as scripts and other programs use it."""

import contextlib
import queue
import subprocess
import threading

from tests.support.commands import ZKUI, run_zkui
from tests.support.waiting import PATIENCE
from zkui.shell import runner
from zkui.shell.console import StandardStreams
from zkui.shell.context import Shell


def run_lines(target, *lines, options=()):
    return run_zkui("shell", *options, target, input="".join(f"{line}\n" for line in lines))


def events_in(output):
    """Each as `Type path`, among the other lines that are not blank."""
    return [
        line.partition("type:")[2].partition(" zxid")[0].replace("path:", "") or line
        for line in output.splitlines()
        if line not in ("", "WATCHER::")
    ]


@contextlib.contextmanager
def conversation(*arguments):
    """Gives `say(line)`, and `hear()` for the next line of stdout as `events_in` spells it."""
    heard = queue.Queue()
    with subprocess.Popen(
        [*ZKUI, "shell", *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:

        def listen():
            for line in process.stdout:
                for item in events_in(line):
                    heard.put(item)

        listener = threading.Thread(target=listen)
        listener.start()
        try:
            yield (
                lambda line: print(line, file=process.stdin, flush=True),
                lambda: heard.get(timeout=PATIENCE),
            )
            process.stdin.close()
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
            listener.join()


class Agrees(StandardStreams):
    """Says yes, once someone else has written."""

    def __init__(self, meanwhile):
        super().__init__()
        self.meanwhile = meanwhile

    def confirm(self, question):
        self.meanwhile()
        return True


def run_here(client, line, meanwhile=lambda: None):
    return runner.run_line(Shell(client.profile, Agrees(meanwhile), client), line)
