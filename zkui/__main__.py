"""The `zkui` command. Anything imported here is paid for by every run."""

import gc
import os
import sys

from zkui.terminal.boundary import run_guarded
from zkui.terminal.streams import settle_streams


def main() -> None:
    settle_streams()
    # What is imported lives for ever, and a walk makes millions of objects with no cycles.
    gc.set_threshold(100_000)
    status = run_guarded(_dispatch)
    # Spares the collections at the interpreter's exit, which free nothing that needs it.
    gc.freeze()
    sys.exit(status)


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
