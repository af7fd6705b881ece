"""What a profile may be called, so that a word on the command line has one meaning."""

import re

from zkui.connections.profile import Profile
from zkui.connections.profiles.reserved_names import RESERVED_COMMANDS
from zkui.errors import InputError
from zkui.znodes.printable import redact

# A profile with one of these names is a setting that has lost its indentation.
PROFILE_KEYS = tuple(
    key for key in Profile._fields if key not in ("name", "accept_read_only_server")
)


def could_name_profile(word: str) -> bool:
    """Whether the word is no connect string: those have a dot, a colon or a comma."""
    is_word = bool(re.fullmatch(r"\w[\w-]*", word))
    return is_word and not word.isdigit() and word.lower() != "localhost"


def check_name(name: str) -> str:
    if not could_name_profile(name):
        problem = "use letters, digits, - and _, and nothing that looks like a connect string"
    elif name in RESERVED_COMMANDS:
        problem = "it is a shell command"
    elif name in PROFILE_KEYS:
        problem = "it is the name of a setting"
    else:
        return name
    raise InputError(f"A profile cannot be named '{redact(name)}': {problem}.")
