"""A command's entry, from which come its parsing, its help and its completion."""

import re
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from zkui.errors import InputError
from zkui.znodes.printable import printable

if TYPE_CHECKING:
    from zkui.reports.results import Result
    from zkui.shell.context import Shell

JAVA_PARSER = "org.apache.commons.cli"
"""zkCli prints its parser's exceptions whole."""

_NUMBER = re.compile(r"-[0-9.]")


class UsageError(InputError):
    def __init__(self, message: str, zkcli: str | None = None) -> None:
        """`zkcli` is what zkCli says instead, which scripts are given."""
        super().__init__(message)
        self.zkcli = zkcli


class WrongWords(UsageError):
    """What zkCli answers with the command's usage."""

    def __init__(self, command: str, message: str) -> None:
        super().__init__(message)
        self.command = command


class Kind(Enum):
    """What a word stands for, and so how it is completed."""

    TEXT = auto()
    PATH = auto()
    FILE = auto()
    COMMAND = auto()
    TARGET = auto()
    ACL = auto()
    SECRET = auto()
    """A line that holds one stays out of every history."""


class Flag(NamedTuple):
    name: str
    """With its dash or dashes."""
    help: str
    value: str = ""
    """What its value is called, if it takes one."""
    kind: Kind = Kind.TEXT
    choices: tuple[str, ...] = ()

    @property
    def usage(self) -> str:
        return f"[{f'{self.name} {self.value}'.strip()}]"


class Parameter(NamedTuple):
    name: str
    kind: Kind = Kind.TEXT
    optional: bool = False
    choices: tuple[str, ...] = ()
    hidden: bool = False
    """An old spelling, which is understood but not shown."""
    repeats: bool = False

    @property
    def usage(self) -> str:
        return (f"[{self.name}]" if self.optional else self.name) + "..." * self.repeats


JSON = Flag("--json", "print JSON")
YES = Flag("--yes", "do not ask")
NO_UNDO = Flag("--no-undo", "keep no undo record")
WRITE_FLAGS = (YES, NO_UNDO)
PATH = Parameter("path", Kind.PATH)
PATH_OR_HERE = Parameter("path", Kind.PATH, optional=True)


class Arguments(NamedTuple):
    words: list[str]
    flags: dict[str, list[str]]

    def has(self, flag: str) -> bool:
        return flag in self.flags

    def value(self, flag: str) -> str | None:
        return self.flags[flag][-1] if flag in self.flags else None

    def word(self, position: int) -> str | None:
        return self.words[position] if position < len(self.words) else None

    def number(self, flag: str, least: int | None = None, zkcli: str | None = None) -> int | None:
        text = self.value(flag)
        return None if text is None else whole_number(text, flag, least, zkcli)


def is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-" and not _NUMBER.match(word)


def whole_number(text: str, name: str, least: int | None = None, zkcli: str | None = None) -> int:
    if not re.fullmatch(r"[+-]?[0-9]{1,19}", text) or (least is not None and int(text) < least):
        floor = "" if least is None else f" of at least {least}"
        raise UsageError(f"{name} takes a whole number{floor}, not '{printable(text)}'.", zkcli)
    return int(text)


class Command(NamedTuple):
    name: str
    summary: str
    parameters: Sequence[Parameter]
    flags: dict[str, Flag]
    run: "Callable[[Shell, Arguments], Result | None]"
    group: str
    stops_script: bool = False
    """Whether a script stops if it fails, since what follows would act in the wrong place."""

    @property
    def usage(self) -> str:
        flags = (flag.usage for flag in self.flags.values())
        parameters = (parameter.usage for parameter in self.parameters if not parameter.hidden)
        return " ".join([self.name, *flags, *parameters])

    def parse(self, words: Sequence[str]) -> Arguments:
        """Flags may stand anywhere, or be run together. After `--`, and in -1, a dash is data."""
        arguments = Arguments([], {})
        remaining = iter(words)
        for word in remaining:
            if word == "--":
                arguments.words.extend(remaining)
            elif not is_flag(word):
                arguments.words.append(word)
            else:
                for flag, attached in self.flags_in(word):
                    value = (
                        attached
                        if attached is not None or not flag.value
                        else next(remaining, None)
                    )
                    if flag.value and value is None:
                        raise UsageError(
                            f"{flag.name} needs its {flag.value}: {self.usage}",
                            f"{JAVA_PARSER}.MissingArgumentException: "
                            f"Missing argument for option: {flag.name[1:]}"
                            if flag.name[1] != "-"
                            else None,
                        )
                    arguments.flags.setdefault(flag.name, []).append(value or "")
        self._check_count(len(arguments.words))
        return arguments

    def flags_in(self, word: str) -> list[tuple[Flag, str | None]]:
        name, equals, value = (YES.name if word == "-y" else word).partition("=")
        if name in self.flags and (self.flags[name].value or not equals):
            return [(self.flags[name], value if equals else None)]
        found: list[tuple[Flag, str | None]] = []
        for position, letter in enumerate(word[1:], 2):
            flag = self.flags.get(f"-{letter}")
            if flag is None:
                # The word may be a password.
                secret = any(parameter.kind is Kind.SECRET for parameter in self.parameters)
                problem = f"Unrecognized option: {'-…' if secret else printable(word)}"
                raise UsageError(
                    f"{problem}. Put -- before data that starts with a dash. Usage: {self.usage}",
                    f"{JAVA_PARSER}.UnrecognizedOptionException: {problem}",
                )
            if flag.value:
                return [*found, (flag, word[position:] or None)]
            found.append((flag, None))
        return found

    def _check_count(self, count: int) -> None:
        parameters = self.parameters
        if count < sum(not parameter.optional for parameter in parameters):
            raise WrongWords(self.name, self.usage)
        if count > len(parameters) and not (parameters and parameters[-1].repeats):
            raise UsageError(f"Too many words. Put quotes around data with spaces: {self.usage}")
