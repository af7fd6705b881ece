"""The `zkui` command. Anything imported here is paid for by every run."""

import atexit
import gc
import os
import sys

from zkui.terminal.boundary import run_guarded
from zkui.terminal.streams import settle_streams


def main() -> None:
    statuses: list[int] = []
    # Registered first, so that it runs after every other exit function.
    atexit.register(_leave, statuses)
    settle_streams()
    # What is imported lives for ever, and a walk makes millions of objects with no cycles.
    gc.set_threshold(100_000)
    statuses.append(run_guarded(_dispatch))
    sys.exit(statuses[0])


def _leave(statuses: list[int]) -> None:
    """A full exit has OpenSSL free its locks, which crashes a thread that is still connecting."""
    if statuses:
        sys.stderr.flush()
        os._exit(statuses[0])


def _dispatch() -> int:
    if sys.argv[1:2] == ["shell"]:
        # Typer takes longer to import than a whole `get` may, and zkCli's flags are not its kind.
        from zkui.shell.main import run_shell

        return run_shell(sys.argv[2:])

    # Textual reads this on import. At its default of 60, waiting for a frame is half of the time
    # from a key to its paint. Nothing is drawn while nothing changes.
    os.environ.setdefault("TEXTUAL_FPS", "240")

    from zkui.cli import quick

    if (status := quick.run(sys.argv[1:])) is not None:
        return status

    from zkui.cli.commands import run

    return run(sys.argv[1:])


if __name__ == "__main__":
    main()
