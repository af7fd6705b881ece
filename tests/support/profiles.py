from zkui.connections.profiles.file import read_profiles
from zkui.errors import InputError


def load_profiles():
    """Every profile. Raises if any is broken, which `read_profiles` does not."""
    entries = read_profiles()
    for entry in entries.values():
        if isinstance(entry, InputError):
            raise entry
    return entries
