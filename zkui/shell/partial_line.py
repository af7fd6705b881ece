"""What each word of a line that is still being typed stands for, and the hint that follows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from zkui.shell import table, words
from zkui.shell.grammar import Flag, Kind, Parameter, Signature, UsageError, is_flag
from zkui.shell.words import Word
from zkui.znodes.text_spans import Line, Span

NAME = Parameter("command", Kind.COMMAND)
FLAG = Parameter("flag")
SURPLUS = Parameter("surplus")
"""A word that the command has no use for."""

Role = Parameter | Flag
"""A Flag stands for that flag's value."""

_QUOTE = re.compile("[\"']")


class WordPosition(NamedTuple):
    command: Signature | None
    word: Word
    """The word at the cursor, which may be empty."""
    typed: str
    """Its text before the cursor."""
    role: Role


class Hint(NamedTuple):
    usage: Line
    help: str


def roles_of(line: Sequence[str]) -> list[Role]:
    """The role of each word of a line. Unlike parsing, this never fails."""
    command = table.find(line[0]) if line else None
    if command is None:
        return [SURPLUS if position else NAME for position in range(len(line))]
    return [NAME, *roles_in(command, line[1:])]


def roles_in(command: Signature, line: Sequence[str]) -> list[Role]:
    """The role of each word that follows a command's name."""
    roles: list[Role] = []
    waiting = list(command.parameters)
    flag_before: Flag | None = None
    only_data = False
    for word in line:
        if flag_before:
            roles.append(flag_before)
            flag_before = None
        elif is_flag(word) and not only_data:
            roles.append(FLAG)
            only_data = word == "--"
            flag, attached = last_flag(command, word)
            flag_before = flag if flag and flag.value and attached is None else None
        elif waiting:
            roles.append(waiting[0] if waiting[0].repeats else waiting.pop(0))
        else:
            roles.append(SURPLUS)
    return roles


def last_flag(command: Signature, word: str) -> tuple[Flag | None, str | None]:
    """The last flag in a word such as -se, with its attached value."""
    try:
        return command.flags_in(word)[-1]
    except UsageError:
        return None, None


def place_of(line: str, cursor: int) -> WordPosition:
    word, before = _word_at(line, cursor)
    quoted = bool(_QUOTE.match(line, word.start, word.end))
    typed = word.text[: max(cursor - word.start - quoted, 0)]
    # A lone dash is data, but here it is more likely the start of a flag.
    role = roles_of([*before, "--" if typed == "-" else typed])[-1]
    return WordPosition(table.find(before[0] if before else word.text), word, typed, role)


def _word_at(line: str, cursor: int) -> tuple[Word, list[str]]:
    """The word at the cursor, and those before it. An open quote starts the word."""
    before: list[str] = []
    gap = 0
    for word in [*words.locate(line), Word("", len(line) + 1, len(line) + 1)]:
        if quote := _QUOTE.search(line, gap, min(word.start, cursor)):
            return Word(line[quote.end() : cursor], quote.start(), cursor), before
        if cursor < word.start:
            break
        if cursor <= word.end:
            return word, before
        before.append(word.text)
        gap = word.end
    return Word("", cursor, cursor), before


def hint(line: str, cursor: int, width: int) -> Hint | None:
    """The usage of the command being typed, with the part at the cursor marked."""
    command, word, _, role = place_of(line, cursor)
    if command is None:
        return None
    flag = last_flag(command, word.text)[0] if role is FLAG and is_flag(word.text) else None
    flag = role if isinstance(role, Flag) else flag
    crowded = len(command.usage) > width
    parts: list[Role] = [*command.flags.values(), *command.parameters]
    usage: list[Span] = [(command.name, "strong")]
    for part in parts:
        current = part is flag or part is role
        if isinstance(part, Flag) and crowded and not current:
            if (" [flags]", "muted") not in usage:
                usage.append((" [flags]", "muted"))
        elif isinstance(part, Flag) or not part.hidden:
            usage += [(" ", "plain"), (part.usage, "match" if current else "plain")]
    return Hint(usage, f"{flag.name}: {flag.help}" if flag else command.summary)
