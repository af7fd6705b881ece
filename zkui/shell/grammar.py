"""The one argument parser, and the declarations from which it, the help and Tab all work."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from zkui.errors import InputError
from zkui.znodes.printable import printable, redact

JAVA_PARSER = "org.apache.commons.cli"
"""zkCli prints its parser's exceptions whole."""

IMPLIED = "implied"
"""The value of a flag that was given to `zkui shell` itself, and not to the command."""

LONG_DASHES = ("\u2013", "\u2014", "\u2212")
"""What word processors make of a flag's dashes."""

_NUMBER = re.compile(r"-[0-9.]")
_WRITTEN_COUNT = re.compile(r"\s*([+-]?[0-9]+(?:_[0-9]+)*)(?:\.0*)?\s*")


class UsageError(InputError):
    """A command was given words or flags that it does not take."""

    def __init__(self, message: str, zkcli: str | None = None) -> None:
        """`zkcli` is what zkCli says instead, which scripts are given."""
        super().__init__(message)
        self.zkcli = zkcli


class UsageLineError(UsageError):
    """A usage error to which zkCli replies with the command's usage line."""

    def __init__(self, command: str, message: str) -> None:
        super().__init__(message)
        self.command = command


class ExtraWordsError(UsageError):
    """A command was given more words than it takes."""


class Kind(Enum):
    """What a word stands for, and so how it is completed."""

    TEXT = auto()
    PATH = auto()
    FILE = auto()
    COMMAND = auto()
    TARGET = auto()
    LOCATION = auto()
    """`TARGET` or `TARGET:/path`."""
    SOURCE = auto()
    """A location, `FILE` or `FILE:/path`."""
    ACL = auto()
    SECRET = auto()
    """A credential. A line that holds one is kept out of every history."""


class Flag(NamedTuple):
    """An option of a command."""

    name: str
    """With its dash or dashes."""
    help: str
    value: str = ""
    """What its value is called, if it takes one."""
    kind: Kind = Kind.TEXT
    choices: tuple[str, ...] = ()
    short: str = ""
    """A one-letter spelling, such as -y."""

    @property
    def usage(self) -> str:
        return f"[{f'{self.name} {self.value}'.strip()}]"

    @property
    def heading(self) -> str:
        """How the help lists the flag, as in `-o, --output FILE`."""
        names = f"{self.short}, {self.name}" if self.short else self.name
        return f"{names} {self.value}".strip()


class Parameter(NamedTuple):
    """A positional argument of a command."""

    name: str
    kind: Kind = Kind.TEXT
    optional: bool = False
    choices: tuple[str, ...] = ()
    hidden: str = ""
    """For an old spelling, which is understood but not shown: the pattern that it must match."""
    repeats: bool = False
    help: str = ""

    @property
    def usage(self) -> str:
        name = f"[{self.name}]" if self.optional else self.name
        return f"{name}..." if self.repeats else name


MAX_BUFFER = Flag("--max-buffer", "the server's jute.maxbuffer, if not the default", "BYTES")
LOG_DIR = Flag("--log-dir", "where a data directory's logs are, if elsewhere", "DIR", Kind.FILE)
JSON = Flag("--json", "print JSON")
PRETTY = Flag("--pretty", "print as at the prompt, instead of zkCli's text")
YES = Flag("--yes", "do not ask", short="-y")
NO_UNDO = Flag("--no-undo", "keep no undo record")
SHOW_SECRETS = Flag("--show-secrets", "do not mask passwords, tokens and the like")
WRITE_FLAGS = (YES, NO_UNDO, SHOW_SECRETS)
PLAN_FLAGS = (Flag("--dry-run", "show the whole plan, and change nothing"), JSON, SHOW_SECRETS)
PATH = Parameter("path", Kind.PATH)
PATH_OR_HERE = Parameter("path", Kind.PATH, optional=True)


class Arguments(NamedTuple):
    """A parsed line: its positional words, and every value of each flag by its long name."""

    words: list[str]
    flags: dict[str, list[str]]

    def has(self, flag: str) -> bool:
        return flag in self.flags

    def value(self, flag: str) -> str | None:
        return self.flags[flag][-1] if flag in self.flags else None

    def file(self, flag: str) -> Path | None:
        text = self.value(flag)
        return None if text is None else Path(text)

    def word(self, position: int) -> str | None:
        return self.words[position] if position < len(self.words) else None

    def number(self, flag: str, least: int | None = None, zkcli: str | None = None) -> int | None:
        text = self.value(flag)
        return None if text is None else whole_number(text, flag, least, zkcli)

    def amount(self, flag: str, unit: str) -> float | None:
        """A flag's number of seconds or the like, which may have a fraction."""
        text = self.value(flag)
        if text is not None and not re.fullmatch(r"[0-9]{1,9}(\.[0-9]*)?|\.[0-9]+", text):
            raise UsageError(f"{flag} takes a number of {unit}, not '{printable(text)}'.")
        return None if text is None else float(text)


def is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-" and not _NUMBER.match(word)


def whole_number(text: str, name: str, least: int | None = None, zkcli: str | None = None) -> int:
    if not re.fullmatch(r"[+-]?[0-9]{1,19}", text) or (least is not None and int(text) < least):
        floor = "" if least is None else f" of at least {least}"
        raise UsageError(f"{name} takes a whole number{floor}, not '{printable(text)}'.", zkcli)
    return int(text)


class Signature:
    """The flags and parameters that a command takes, and the parser for them."""

    def __init__(self, name: str, summary: str, *parts: Flag | Parameter) -> None:
        self.name, self.summary = name, summary
        self.parameters = [part for part in parts if isinstance(part, Parameter)]
        self.flags = {part.name: part for part in parts if isinstance(part, Flag)}
        self.spellings = self.flags | {f.short: f for f in self.flags.values() if f.short}

    @property
    def usage(self) -> str:
        flags = (flag.usage for flag in self.flags.values())
        parameters = (parameter.usage for parameter in self.parameters if not parameter.hidden)
        return " ".join([self.name, *flags, *parameters])

    def parse(self, words: Sequence[str]) -> Arguments:
        """Read a command's words, and check their number."""
        arguments = self.split(words)
        self.check_words(arguments.words)
        return arguments

    def split(self, words: Sequence[str], *, flags_first: bool = False) -> Arguments:
        """Separate the flags from the other words. After `--`, and in -1, a dash is data.

        Flags may stand anywhere, unless `flags_first` ends them at the first other word.
        """
        arguments = Arguments([], {})
        remaining = iter(words)
        for word in remaining:
            if word == "--":
                arguments.words.extend(remaining)
            elif not is_flag(word):
                arguments.words.extend([word, *remaining] if flags_first else [word])
            else:
                for flag, value in self.flags_in(word):
                    if flag.value and value is None:
                        value = next(remaining, None)
                    arguments.flags.setdefault(flag.name, []).append(self._checked(flag, value))
        return arguments

    def flags_in(self, word: str) -> list[tuple[Flag, str | None]]:
        """The flags that one word spells, as in -se or --depth=1, each with its attached value."""
        name, equals, value = word.partition("=")
        if (flag := self.spellings.get(name)) and (flag.value or not equals):
            return [(flag, value if equals else None)]
        # Or `export -output f` would be taken for -o utput.
        if f"-{name}" in self.flags:
            raise self.unknown_flag(word)
        found: list[tuple[Flag, str | None]] = []
        for position, letter in enumerate(word[1:], 2):
            flag = self.spellings.get(f"-{letter}")
            # -y joins no others, or `create /a -yes` would be taken for -y -e -s.
            if flag is None or flag is YES:
                raise self.unknown_flag(word)
            if flag.value:
                return [*found, (flag, word[position:] or None)]
            found.append((flag, None))
        return found

    def unknown_flag(self, word: str) -> UsageError:
        from zkui.shell.hints.flags import flag_hint

        may_be_password = any(parameter.kind is Kind.SECRET for parameter in self.parameters)
        shown = redact(word) if ":" in word else printable(word)
        problem = f"Unrecognized option: {'-…' if may_be_password else shown}"
        zkcli = f"{JAVA_PARSER}.UnrecognizedOptionException: {problem}"
        if hint := flag_hint(self.name, self.spellings, word):
            return UsageError(f"{problem}. {hint}", f"{zkcli}\n{hint}")
        if any(
            each.kind in (Kind.TEXT, Kind.SECRET) and not each.hidden for each in self.parameters
        ):
            problem += ". Put -- before data that starts with a dash"
        return UsageError(f"{problem}. Usage: {self.usage}", zkcli)

    def check_words(self, words: Sequence[str]) -> None:
        parameters = self.parameters
        if len(words) < sum(not parameter.optional for parameter in parameters):
            missing = parameters[len(words)].name
            raise UsageLineError(
                self.name, f"The {missing} argument is missing. Usage: {self.usage}"
            )
        too_many = len(words) > len(parameters) and not (parameters and parameters[-1].repeats)
        for word, parameter in zip(words, parameters, strict=False):
            if too_many or (parameter.hidden and not re.fullmatch(parameter.hidden, word)):
                too_many = True
            # Or a pasted `create -e /a`, its dash made long, would create a node of that name.
            elif parameter.kind is Kind.PATH and word.startswith(LONG_DASHES):
                raise UsageError("A path cannot start with a long dash, unless ./ is before it.")
        if too_many:
            raise ExtraWordsError(f"Too many words. Usage: {self.usage}")

    def _checked(self, flag: Flag, value: str | None) -> str:
        if flag.value and value is None:
            zkcli = f"{JAVA_PARSER}.MissingArgumentException: Missing argument for option: "
            raise UsageError(
                f"{flag.name} needs its {flag.value}: {self.usage}",
                None if flag.name.startswith("--") else zkcli + flag.name[1:],
            )
        # A count may be 10_000, 5.0, or an id with the padding that `undo --list` gives it.
        if flag.value == "N" and (count := _WRITTEN_COUNT.fullmatch(value or "")):
            return count[1].replace("_", "")
        return value or ""
