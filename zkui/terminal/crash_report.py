"""Writes a crash report, which holds no password, name or data of the user's."""

import os
import platform
import time
import traceback
from importlib.metadata import version

from platformdirs import user_log_path

from zkui.errors import ZkuiError
from zkui.files import atomic_write


def report_crash(error: BaseException) -> str:
    """Write a report, and return the message that tells the user of it."""
    summary = f"Stopped by an unexpected {type(error).__name__}. This is a bug in zkui."
    file = user_log_path("zkui") / f"crash-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.txt"
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with atomic_write(file) as stream:
            stream.write(_describe(error).encode(errors="backslashreplace"))
    except (OSError, ZkuiError):
        return f"{summary} A report could not be saved in {file.parent}."
    return f"{summary} A report is in {file}"


def _describe(error: BaseException | None) -> str:
    """The report's text: types and stacks only, as values and messages may hold a password."""
    parts = [f"zkui {version('zkui')}, Python {platform.python_version()}, {platform.platform()}\n"]
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        parts.append(f"\n{'Caused by ' if seen else ''}{type(error).__qualname__}\n")
        parts += traceback.format_tb(error.__traceback__)
        seen.add(id(error))
        error = error.__cause__ or error.__context__
    return "".join(parts)
