"""The flag that an unknown one stands for."""

import re
from collections.abc import Collection

from zkui.did_you_mean import is_slip

# Other tools' flags, in lower case and without their dashes.
_SYNONYMS = {
    "-R": "recursive",
    "-l": "la al lh lah alh lt ltr lrt long",
    "-e": "ephemeral",
    "-s": "sequential sequence stat",
    "-p": "parents recursive",
    "-w": "watch",
    "-i": "ignore-case ri ir",
    "-server": "host hosts zookeeper profile endpoints url",
    "--depth": "l d maxdepth max-depth level",
    "--name": "iname",
    "--age": "mtime mmin",
    "--dry-run": "n dry check plan preview",
    "--json": "j format write-out",
    "--output": "out file",
    "--version": "v",
}
_RECURSIVE = re.compile(r"f?r[fnl]?|recursive|prefix")
_FOR_SUBTREES = {
    "delete": "`deleteall` deletes a node with all below it.",
    "get": "`tree` lists a subtree, and `export` prints its data.",
}
_ALWAYS_RECURSIVE = "deleteall rmr cp mv copy diff export import tree find grep du"


def flag_hint(command: str, spellings: Collection[str], word: str) -> str | None:
    """What to type in place of a flag that the command does not take."""
    typed, name = word.partition("=")[0].lstrip("-").lower(), command.split()[-1]
    flags = {spelling.lstrip("-").lower(): spelling for spelling in spellings}
    meant = [flags[typed]] if typed in flags else []
    meant += (f for f, words in _SYNONYMS.items() if f in spellings and typed in words.split())
    meant += (flag for bare, flag in flags.items() if is_slip(typed, bare))
    if meant:
        return f"Did you mean {meant[0]}?"
    if not _RECURSIVE.fullmatch(typed):
        return None
    if name in _ALWAYS_RECURSIVE.split():
        return f"Leave it out: {name} always takes the whole subtree."
    return _FOR_SUBTREES.get(name)
