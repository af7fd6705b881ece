"""What to type instead of a command line that zkui does not take."""

import re
import shlex
from collections.abc import Collection, Sequence

from zkui.connections.locations import is_profile
from zkui.did_you_mean import is_slip
from zkui.shell import table
from zkui.shell.grammar import LONG_DASHES, Signature
from zkui.shell.hints.commands import meant_command
from zkui.znodes.printable import printable

_SYNONYMS = {
    "connect": "browse open ui tui",
    "shell": "cli sh repl console zkcli exec run",
    "copy": "cp",
    "export": "dump",
    "profile": "context contexts",
    "list": "ls",
    "show": "get cat info",
    "add": "new create",
    "remove": "rm del delete",
}
_HOSTS = re.compile(r"(?:,?(?:localhost|[\w.-]+:[0-9]+|[\w-]+(?:\.[\w-]+)+))+(?:/.*)?")


def meant_member(name: str, members: Collection[str]) -> str | None:
    """The command of a group for which the word is another name, or a slip."""
    return next(
        (
            member
            for member in members
            if name.lower() in _SYNONYMS.get(member, "").split() or is_slip(name, member)
        ),
        None,
    )


def top_level_hint(line: Sequence[str], members: Collection[str]) -> str | None:
    """For a line that starts with a target or a shell command, as in `zkui ls prod`."""
    name, *rest = line
    if "://" in name:
        return "Write `zkui connect host:port`, with no scheme://."
    if _is_target(name):
        if rest and rest[0] in members:
            return f"The command goes first: `zkui {rest[0]} {_shown(name)}`."
        if rest and rest[0] in table.COMMANDS:
            return f"Write `{_shell_line(rest[0], [name, *rest[1:]])}`."
        return (
            f"`zkui connect {_shown(name)}` browses it, and "
            f"`zkui shell {_shown(name.partition(':/')[0])}` opens a prompt."
        )
    if name == "version":
        return "Did you mean `zkui --version`?"
    meant = meant_member(name, members) or meant_command(line, table.by_name())
    if meant is None:
        return None
    if (member := meant_member(meant, members)) is not None:
        return f"Did you mean `zkui {member}`?"
    return f"Did you mean `{_shell_line(meant, rest)}`?"


def extra_argument_hint(command: Signature, words: Sequence[str]) -> str:
    """For a space where a colon belongs, as in `zkui connect prod /app`."""
    if any(word.startswith(LONG_DASHES) for word in words):
        return "A flag starts with - or --, not with a long dash. "
    if any(word.isdigit() for word in words[1:]):
        return "A port follows its host, as in zk1:2181. "
    if "--output" in command.flags and re.search(r"\.(?:ya?ml|json)\Z", words[-1]):
        return "For a file, write -o FILE. "
    if words[1:] and words[1] in table.COMMANDS:
        return f"`zkui shell TARGET {words[1]}` runs a command. "
    if any(word.startswith("/") for word in words[1:]):
        return "A path follows its target, as in prod:/app. "
    return ""


def _is_target(word: str) -> bool:
    target = word.partition(":/")[0]
    return bool(_HOSTS.fullmatch(target)) or is_profile(target)


def _shown(word: str) -> str:
    return printable(shlex.quote(word))


def _shell_line(command: str, words: Sequence[str]) -> str:
    """The line for `zkui shell`. Only a target and a path are quoted back: others may be secret."""
    if command.startswith(("addauth", "digest")):
        return f"zkui shell TARGET {command} …"
    location = next(filter(_is_target, words[:2]), "TARGET")
    target, separator, below = location.partition(":/")
    rest = [word for word in words if word != location]
    rest = [f"/{below}", *rest] if separator else rest
    path = [word for word in rest if word.startswith("/")][:1]
    more = ["…"] if len(rest) > len(path) else []
    return " ".join(["zkui shell", _shown(target), command, *map(_shown, path), *more])
