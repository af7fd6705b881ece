"""The paths that the user has bookmarked, kept for each profile between runs."""

import json
from collections.abc import Callable
from pathlib import Path

import platformdirs

from zkui.errors import InputError
from zkui.files import atomic_write, lock_folder, read_limited
from zkui.znodes import paths

FORMAT = 1
_LARGEST = 10_000_000


def _file() -> Path:
    return platformdirs.user_state_path("zkui") / "bookmarks.json"


def _read() -> dict[str, list[str]]:
    if not _file().exists() or not (content := read_limited(_file(), _LARGEST)).strip():
        return {}
    try:
        stored = json.loads(content)
        if stored["format"] > FORMAT:
            raise InputError(f"{_file()} was written by a newer zkui.")
        return {name: list(map(paths.check, marked)) for name, marked in stored["profiles"].items()}
    except json.JSONDecodeError as error:
        problem = f"is not valid JSON at line {error.lineno}"
    except paths.PathError:
        problem = "holds a bookmark that is not a path"
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        problem = "is damaged"
    raise InputError(f"{_file()} {problem}. Mend or remove it.")


def bookmarks_of(profile: str) -> list[str]:
    return _read().get(profile, [])


def toggle_bookmark(profile: str, path: str) -> bool:
    """Add or remove a bookmark, and return whether the path is bookmarked now."""
    return path in _change(profile, lambda marked: marked ^ {path})


def remove_bookmark(profile: str, path: str) -> None:
    _change(profile, lambda marked: marked - {path})


def _change(profile: str, change: Callable[[set[str]], set[str]]) -> list[str]:
    with lock_folder(_file().parent):
        profiles = _read()
        marked = profiles[profile] = sorted(change({*profiles.get(profile, ())}))
        with atomic_write(_file()) as stream:
            stream.write(json.dumps({"format": FORMAT, "profiles": profiles}, indent=1).encode())
    return marked
