"""Finds the folders that a server's zoo.cfg names."""

from pathlib import Path

from zkui.connections.java.properties import MAX_BYTES, Setting, key_of, parse_properties
from zkui.errors import InputError
from zkui.files import read_limited
from zkui.znodes.printable import printable


def configured_folder(file: Path, *names: str) -> Path:
    """The folder in the first of these settings that the file has."""
    settings = parse_properties(_read(file), file)
    for name in names:
        setting = settings.get(key_of(name))
        # To a server, `datalogdir` is some other setting, and the logs stay in dataDir.
        if setting and setting.name == name and setting.value:
            return _locate(setting, file)
    if setting and setting.value:
        raise setting.error(f"must be spelled {name}, for a server too.")
    raise InputError(
        printable(f"{file} has no {names[-1]}= line. Give the data directory itself instead.")
    )


def _read(file: Path) -> str:
    content = read_limited(file, MAX_BYTES)
    if b"\0" in content:
        raise InputError(printable(f"{file} is not UTF-8 text. Save the file as UTF-8."))
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("latin-1")  # As Java reads it.


def _locate(setting: Setting, file: Path) -> Path:
    """The folder of a setting.

    A relative path starts at the server's working folder, which the file does not record. The
    likely ones are tried, and only one may fit: another server's data would be a wrong answer.
    """
    candidates = [setting.path()]
    if not setting.value.startswith(("/", "~")):
        folder = file.absolute().parent
        starts = (folder, folder.parent, folder.parent / "bin")
        candidates += [start / setting.value for start in starts]
    folders = {path.resolve() for path in candidates if path.is_dir()}
    found = sorted({path for path in folders if any(path.glob("version-*"))} or folders)
    if len(found) == 1:
        return found[0]
    if found:
        problem = f"is a relative path that fits {' and '.join(map(str, found))}"
    else:
        problem = f"names {setting.value}, and there is no such folder here"
        if "#" in setting.value:
            problem += " (a # after a value is part of it, for a server too)"
        elif setting.value.startswith(("'", '"')):
            problem += " (quotes are part of a value, for a server too)"
    raise setting.error(f"{problem}. Give the data directory itself, and --log-dir for its logs.")
