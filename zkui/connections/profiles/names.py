"""What a profile may be called, so that a word on the command line has one meaning."""

import re

from zkui.connections.profile import Profile
from zkui.errors import InputError
from zkui.znodes.printable import redact

# A profile with one of these names is a setting that has lost its indentation.
PROFILE_KEYS = tuple(
    key for key in Profile._fields if key not in ("name", "accept_read_only_server")
)
RESERVED_COMMANDS = frozenset(
    """
    ls ls2 get stat getAcl getAllChildrenNumber create set delete deleteall rmr setAcl tree find
    grep du cd pwd connect close quit exit history redo help addauth whoami getEphemerals digest
    addWatch removewatches printwatches setquota listquota delquota config reconfig sync version
    edit txn check commit abort cp mv diff export import undo watch wait locks release services
    properties status 4lw sessions watches quotas members
    """.split()  # noqa: SIM905
)
"""The shell commands whose names no profile may have. Never add to them.

A name added here would make a stored profile of that name invalid. A command that is not listed
gives way instead: as the first word of `zkui shell`, its name means the profile if there is one.
"""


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
