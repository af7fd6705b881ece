"""Adding and removing profiles.

The file is the user's, so an edit splices lines and leaves every other byte alone. The result is
read back, and saved only if it means exactly what was intended.
"""

import codecs
import os
import re
import stat
import textwrap
from collections.abc import Callable
from pathlib import Path

import yaml

from zkui.connections.profile import PasswordSource, Profile
from zkui.connections.profiles.file import (
    MAX_BYTES,
    Entries,
    parse_profiles,
    profiles_path,
    profiles_section,
    read_content,
    top_section,
)
from zkui.connections.profiles.names import check_name
from zkui.connections.profiles.settings import format_profile
from zkui.did_you_mean import nearest
from zkui.errors import InputError
from zkui.files import atomic_write, decode_text, lock_folder
from zkui.znodes.printable import redact

# What YAML counts as the end of a line, so that its marks index the split text.
_AFTER_LINE = re.compile("(?<=[\n\x85\u2028\u2029])|(?<=\r)(?!\n)")


def add_profile(profile: Profile) -> Path:
    """Save a new profile and return the file. Relative TLS paths start at the working folder."""
    file = profiles_path()
    profile = check_savable(profile)

    def add(text: str, entries: Entries) -> tuple[str, Entries]:
        if profile.name in entries:
            raise InputError(f"There is already a profile '{profile.name}' in {file}.")
        return _append(text, file, profile), {**entries, profile.name: profile}

    _edit(file, add)
    return file


def remove_profile(name: str) -> Path:
    """Remove a profile, broken or not, and return the file."""
    file = profiles_path()

    def remove(text: str, entries: Entries) -> tuple[str, Entries]:
        if name not in entries:
            meant = nearest(name, entries)
            hint = f" Did you mean '{meant}'?" if meant else ""
            raise InputError(f"There is no profile '{redact(name)}' in {file}.{hint}")
        return _cut(text, file, name), {key: entries[key] for key in entries if key != name}

    _edit(file, remove)
    return file


def as_yaml(profile: Profile) -> str:
    """The profile as it stands under `profiles:`, with any password masked."""
    settings = {profile.name: format_profile(profile)}
    return yaml.dump(
        settings, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=MAX_BYTES
    )


def check_savable(profile: Profile) -> Profile:
    """Return the profile as it would be read back from the file, or raise if it is invalid."""
    check_name(profile.name)
    parts = (*(profile.digest or ()), *(profile.sasl or ()), *(profile.tls or ()))
    if any(isinstance(part, PasswordSource) and part.literal for part in parts):
        raise InputError("zkui does not save passwords. Name a variable or a command instead.")
    try:
        text = "profiles:\n" + textwrap.indent(as_yaml(profile), "  ")
    except UnicodeEncodeError:
        raise InputError("The profile holds text that is not valid UTF-8.") from None
    stand_in = Path.cwd() / "profiles.yaml"
    entry = parse_profiles(text, stand_in)[profile.name]
    if isinstance(entry, InputError):
        problem = str(entry).removeprefix(str(stand_in)).partition(": ")[2]
        raise InputError(problem[0].upper() + problem[1:])
    return entry


def _append(text: str, file: Path, profile: Profile) -> str:
    newline = match[0] if (match := re.search("\r\n?|\n", text)) else "\n"
    top = top_section(text, file)
    listing = profiles_section(top)
    indent = (top.node.start_mark.column if top else 0) + 2
    if listing and listing.keys:
        indent = next(iter(listing.keys.values())).start_mark.column
    elif listing:
        lines = _AFTER_LINE.split(text)
        line = listing.node.start_mark.line
        lines[line] = re.sub(r" *\{ *\}", "", lines[line], count=1)
        text = "".join(lines)
    addition = textwrap.indent(as_yaml(profile), " " * indent)
    if top is None:
        addition = "profiles:\n" + addition
    if text and not text.endswith(("\n", "\r")):
        addition = "\n" + addition
    return text + addition.replace("\n", newline)


def _cut(text: str, file: Path, name: str) -> str:
    listing = profiles_section(top_section(text, file))
    assert listing is not None
    lines = _AFTER_LINE.split(text)
    start = listing.keys[name].start_mark.line
    starts = (key.start_mark.line for key in listing.keys.values())
    end = min((line for line in starts if line > start), default=len(lines))
    # Comments after its last setting may be about the next profile, so they stay.
    while re.match(r"\s*(#|$)", lines[end - 1]):
        end -= 1
    return "".join(lines[:start] + lines[end:])


def _edit(file: Path, change: Callable[[str, Entries], tuple[str, Entries]]) -> None:
    with lock_folder(Path(os.path.realpath(file)).parent):
        content = read_content(file)
        text = decode_text(content, file)
        text, intended = change(text, parse_profiles(text, file))
        if not _reads_back_as(text, file, intended):
            raise InputError(
                f"{file} is laid out in a way that zkui cannot edit safely, such as profiles in "
                "{braces} or one that others refer to. It is unchanged; edit it by hand."
            )
        edited = text.encode("utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8")
        if len(edited) > MAX_BYTES:
            raise InputError(f"{file} would grow past the limit of {MAX_BYTES:,} bytes.")
        mode = stat.S_IMODE(file.stat().st_mode) if file.exists() else 0o600
        with atomic_write(file, mode) as stream:
            stream.write(edited)


def _reads_back_as(text: str, file: Path, intended: Entries) -> bool:
    def comparable(entries: Entries) -> list[Profile | str]:
        return [entry if isinstance(entry, Profile) else name for name, entry in entries.items()]

    try:
        return comparable(parse_profiles(text, file)) == comparable(intended)
    except InputError:
        return False
