"""What to type instead of a line that failed: a pipe, a glob, curly quotes or swapped words."""

import contextlib
import re
import shlex
from collections.abc import Sequence

from zkui.connections.errors import ConnectError, NodeExists, NoNode, NotEmpty
from zkui.connections.locations import is_profile
from zkui.connections.profile import Profile
from zkui.errors import InputError, ZkuiError
from zkui.shell import table
from zkui.shell.command import Command
from zkui.shell.context import Shell
from zkui.shell.grammar import (
    LONG_DASHES,
    PATH_OR_HERE,
    ExtraWordsError,
    Flag,
    Kind,
    Parameter,
    UsageError,
)
from zkui.shell.partial_line import SURPLUS, Role, roles_in
from zkui.znodes.paths import ROOT
from zkui.znodes.printable import printable, redact

_OPERATOR = re.compile(r"\|\||&&|[12&]?>|[|<;&]")
_CURLY_QUOTES = tuple("\u2018\u2019\u201c\u201d\u201e")
_ONE_A_LINE = "Give each command a line of its own. With `zkui shell -e`, a failure stops the rest."
_QUOTE_DATA = "Put quotes around data that has spaces."
_FOR_REDIRECTION = {
    ("export", ">"): "Write `export PATH -o FILE`.",
    ("import", "<"): "Write `import FILE`.",
    ("set", "<"): "Write `set PATH --file FILE`.",
    ("create", "<"): "Write `create PATH --file FILE`.",
}
_FOR_EXTRA_WORD = {
    "tree": "For a depth, write `tree PATH --depth N`.",
    "find": "To match names, write `find PATH --name GLOB`.",
    "grep": "Put quotes around a pattern with spaces.",
    "export": "For a file, write `export PATH -o FILE`.",
    "connect": "Write host:port, with commas and no spaces between several.",
    "addauth": "Write `addauth digest user:password`.",
    "setAcl": "Put commas and no spaces between an ACL's entries.",
    "setquota": "Write `setquota -n COUNT PATH`, or -b for bytes.",
}
_FOR_ERROR: dict[tuple[str, type[ZkuiError]], str] = {
    ("create", NoNode): "`create -p` creates the missing parents too.",
    ("create", NodeExists): "`get` shows its data, and `set` replaces it.",
    ("set", NoNode): "`create` makes a new node.",
    ("delete", NotEmpty): "`deleteall --dry-run` shows what would go with it.",
}

_Words = list[tuple[str, Role]]


def with_hint(shell: Shell, command: Command, rest: Sequence[str], error: ZkuiError) -> str:
    """The error's message, and what to do about it. `rest` is the line after the command."""
    words = list(zip(rest, roles_in(command, rest), strict=True))
    hint = None
    if isinstance(error, InputError | NoNode):
        hint = _for_operator(shell, command, words)
        if hint and isinstance(error, UsageError):
            return hint
        hint = hint or _for_punctuation(words) or _for_order(command, words)
    if isinstance(error, ConnectError | ExtraWordsError | NoNode):
        hint = hint or _for_profile(shell, command, words)
    if isinstance(error, NoNode):
        hint = hint or _for_missing_node(error.path)
    if isinstance(error, ExtraWordsError):
        hint = hint or _for_extra_words(command, rest)
    if isinstance(error, InputError):
        hint = hint or _for_other_meaning(command, words)
    hint = hint or _FOR_ERROR.get((command.name, type(error)))
    return f"{error}\n{hint}" if hint else str(error)


def _is_path(role: Role) -> bool:
    return isinstance(role, Parameter) and role is not SURPLUS and role.kind is Kind.PATH


def _is_unused(role: Role) -> bool:
    """Whether the word stands after all that the usage shows."""
    return isinstance(role, Parameter) and (role is SURPLUS or bool(role.hidden))


def _for_operator(shell: Shell, command: Command, words: _Words) -> str | None:
    """The answer to a system shell's operator. In data, only one that stands apart counts."""
    for position, (word, role) in enumerate(words):
        following = words[position + 1][0] if position + 1 < len(words) else None
        if word.endswith(";") and following in table.COMMANDS:
            return f"This shell has no `;`. {_ONE_A_LINE}"
        if isinstance(role, Flag):
            continue
        if _is_path(role):
            found = re.search(r"\|\||&&|[|<>;]|\A&", word)
        elif _is_unused(role):
            found = _OPERATOR.match(word)
        else:
            found = _OPERATOR.fullmatch(word) if following else None
        if found:
            before = [*words[:position], (word[: found.start()], role)]
            return f"This shell has no `{found[0]}`. {_instead(shell, command, before, found[0])}"
    return None


def _instead(shell: Shell, command: Command, before: _Words, operator: str) -> str:
    if answer := _FOR_REDIRECTION.get((command.name, operator)):
        return answer
    if operator in ("&&", "||", ";"):
        return _ONE_A_LINE
    if command.takes_value or any(each.kind is Kind.SECRET for each in command.parameters):
        return "If it is part of the data, put quotes around that."
    target = shell.name if isinstance(shell.target, Profile) else "SOURCE"
    typed = [shell.absolute(word) if _is_path(role) else word for word, role in before if word]
    typed = [redact(word) if ":" in word and word[0] != "/" else word for word in typed]
    if shell.cwd != ROOT and PATH_OR_HERE in command.parameters:
        typed += [] if any(word and _is_path(role) for word, role in before) else [shell.cwd]
    line = printable(shlex.join(["zkui", "shell", target, command.name, *typed]))
    ending = {"|": "| PROGRAM", "&": "&"}.get(operator, f"{operator} FILE")
    return f"From your own shell, run `{line} {ending}`."


def _for_punctuation(words: _Words) -> str | None:
    """Word processors and chats change quotes and dashes."""
    if any(word.startswith(_CURLY_QUOTES) for word, _ in words):
        return "Curly quotes do not group words. Type straight ones: \" or '."
    if any(word.startswith(LONG_DASHES) for word, _ in words):
        return "A flag starts with - or --, and this line has a long dash. Type it again."
    return None


def _for_order(command: Command, words: _Words) -> str | None:
    """The hint for a path that stands where another word belongs."""
    given = [(word, role) for word, role in words if role in command.parameters]
    rooted = {_is_path(role): word.startswith("/") for word, role in given[:2]}
    if rooted != {True: False, False: True} or _is_unused(given[1][1]):
        return None
    order = " ".join(role.name.upper() for _, role in given[:2])
    return f"The order is `{command.name} {order}`."


def _for_profile(shell: Shell, command: Command, words: _Words) -> str | None:
    """The hint for a profile's name in the place of a path."""
    places = (word for word, role in words if _is_path(role) or _is_unused(role))
    with contextlib.suppress(ZkuiError):
        if not command.takes_value and (name := next(filter(is_profile, places), None)):
            if shell.console.interactive:
                return f"{name} is a profile. `connect {name}` opens it."
            return f"The profile goes before the command: `zkui shell {name} {command.name} …`."
    return None


def _for_other_meaning(command: Command, words: _Words) -> str | None:
    """The hint for a word that was read as an ACL or a target, and cannot be one."""
    kinds = {role.kind: word for word, role in words if isinstance(role, Parameter)}
    if command.name == "undo" and kinds.get(Kind.TARGET, "").isdigit():
        return "`undo --list` shows the changes, and `undo --id N` reverts one."
    if command.name != "create" or ":" in (acl := kinds.get(Kind.ACL, ":")):
        return None
    if acl.lower() in ("true", "false"):
        return "-e makes it ephemeral, -s sequential, and -p creates its parents."
    return _QUOTE_DATA


def _for_missing_node(path: str) -> str | None:
    if re.search(r"[*?]|\[.+\]|\{.+,.+\}", path):
        return "Paths take no wildcards. `find PATH --name GLOB` lists the nodes that match."
    if ":/" in path:
        return "This path is read on the current ensemble. `connect TARGET` opens another."
    if "\\" in path:
        return "Names are separated by /, and a path with spaces goes in quotes."
    if re.search(r"/[~$]", path):
        return "This shell does not expand ~ or variables. The root is /."
    return None


def _for_extra_words(command: Command, rest: Sequence[str]) -> str | None:
    if command.takes_value:
        return _QUOTE_DATA
    paths = [parameter for parameter in command.parameters if parameter.kind is Kind.PATH]
    if len(paths) == 1 and sum(word.startswith("/") for word in rest) > 1:
        return f"{command.name} takes one path. Give each a line of its own."
    return _FOR_EXTRA_WORD.get(command.name) or (
        "Put quotes around a path that has spaces." if paths else None
    )
