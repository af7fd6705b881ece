"""The `zkui` command. Anything imported here is paid for by every run."""

import atexit
import gc
import os
import sys

from zkui.terminal.boundary import run_guarded
from zkui.terminal.streams import set_up_streams


def main() -> None:
    statuses: list[int] = []
    # Registered first, so that it runs after every other exit function.
    atexit.register(_exit_now, statuses)
    set_up_streams()
    # What is imported lives for ever, and a walk makes millions of objects with no cycles.
    gc.set_threshold(100_000)
    statuses.append(run_guarded(_dispatch))
    sys.exit(statuses[0])


def _exit_now(statuses: list[int]) -> None:
    """Exit at once. A full exit frees OpenSSL's locks, crashing a thread that is connecting."""
    if statuses:
        sys.stderr.flush()
        os._exit(statuses[0])


def _dispatch() -> int:
    # Imported only now, so that Ctrl+C during the imports gives no traceback.
    from zkui.cli.table import ZKUI

    return ZKUI.execute(sys.argv[1:])


if __name__ == "__main__":
    main()
