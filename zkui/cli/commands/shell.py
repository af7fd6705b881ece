"""`zkui shell`: its own flags, and whether it runs a prompt, one command or a script."""

import gc
import io
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from zkui.cli.command import HELP, CliSignature
from zkui.connections.locations import is_profile
from zkui.connections.profile import JVM_VARIABLES, QUICK_CONNECT, ZKCLI_VARIABLES, Profile
from zkui.connections.profiles.names import RESERVED_COMMANDS, could_name_profile
from zkui.errors import InputError
from zkui.files import read_limited, user_path
from zkui.shell import runner, table
from zkui.shell.console import StandardStreams
from zkui.shell.context import Shell
from zkui.shell.grammar import (
    JSON,
    LOG_DIR,
    NO_UNDO,
    PRETTY,
    SHOW_SECRETS,
    YES,
    Arguments,
    Flag,
    Kind,
    Parameter,
    UsageError,
)
from zkui.sources.location import DiskLocation, parse_source
from zkui.sources.opening import with_log_dir
from zkui.terminal.boundary import run_guarded
from zkui.terminal.prompts import at_terminal

DEFAULT_TARGET = "localhost:2181"
LARGEST_SCRIPT = 1_000_000_000

_SUMMARY = """\
A zkCli-compatible shell: a prompt, one command, or a script.
With no command it reads commands from the prompt or from stdin. `zkui shell help` lists them."""
_TARGET_HELP = f"a profile, host:port, FILE or DIR[@WHEN]; else $ZKUI_PROFILE or {DEFAULT_TARGET}"
_FOR_EVERY_COMMAND = (YES, NO_UNDO, JSON, PRETTY, SHOW_SECRETS)
_CLIENT_FILE = Flag("-client-configuration", "a Java client's properties", "FILE", Kind.FILE)
_KAFKA_FILE = Flag("-zk-tls-config-file", "the same, by Kafka's name for it", "FILE", Kind.FILE)


class _ShellCommandLine(CliSignature):
    def flags_in(self, word: str) -> list[tuple[Flag, str | None]]:
        """Flags are not run together here, or a mistyped -client-configuration would be a -c."""
        if word not in self.spellings:
            raise self.unknown_flag(word)
        return super().flags_in(word)

    def execute(self, words: Sequence[str]) -> int:
        # As with zkCli, bad usage exits 1 like any other failure.
        return run_guarded(lambda: _run_shell(words))


SHELL = _ShellCommandLine(
    "zkui shell",
    _SUMMARY,
    Flag("-c", "run this line; may be repeated", "LINE"),
    Flag("-f", "run the lines of this file", "FILE", Kind.FILE),
    Flag("-e", "stop at the first command that fails"),
    *_FOR_EVERY_COMMAND,
    LOG_DIR,
    Flag("-server", "the same as TARGET", "TARGET", Kind.TARGET),
    Flag("-timeout", "the session's timeout, and how long to wait for the server", "MS"),
    Flag("-r", "accept a server that has lost its quorum, for reading"),
    Flag("-waitforconnection", "keep trying to connect until the session's timeout"),
    _CLIENT_FILE,
    _KAFKA_FILE,
    Parameter("TARGET", Kind.SOURCE, optional=True, help=_TARGET_HELP),
    Parameter("COMMAND ARG...", optional=True),
)


def _run_shell(argv: Sequence[str]) -> int:
    target, options = parse_arguments(argv)
    if options.has(HELP.name):
        print(SHELL.help())
        return 0
    if sum(map(bool, (options.words, options.has("-c"), options.has("-f")))) > 1:
        raise UsageError("Give one of a command, -c and -f.")
    # What was imported lives for ever.
    gc.freeze()
    [opened] = with_log_dir([target_of(target)], options.value(LOG_DIR.name))
    shell = _with_options(Shell(opened, StandardStreams()), options)
    try:
        succeeded = _run(shell, options)
        if shell.transaction:
            raise InputError("The transaction had no `commit`, so nothing in it was written.")
        return 0 if succeeded else 1
    finally:
        shell.close()


def target_of(word: str | None) -> Profile | DiskLocation:
    text = word or os.environ.get("ZKUI_PROFILE") or DEFAULT_TARGET
    found = parse_source(text, profile_wins=True)
    if isinstance(found, DiskLocation):
        return found
    if found.path:
        raise InputError("The shell takes no :/path after a server. Use `cd`, or a chroot.")
    return found.profile


def parse_arguments(argv: Sequence[str]) -> tuple[str | None, Arguments]:
    """The target, and the shell's flags with the words from the command's name on."""
    words, flags = SHELL.split(argv, flags_first=True)
    target = []
    if words and "-server" not in flags and not _is_command(*words[:2]):
        target, (words, later_flags) = words[:1], SHELL.split(words[1:], flags_first=True)
        for name, values in later_flags.items():
            flags.setdefault(name, []).extend(values)
    if _KAFKA_FILE.name in words[:-1]:
        # Kafka's zookeeper-shell takes it after the command too.
        at = words.index(_KAFKA_FILE.name)
        flags.setdefault(_KAFKA_FILE.name, []).append(words[at + 1])
        words = words[:at] + words[at + 2 :]
    target += flags.pop("-server", [])
    if len(target) > 1 or target == [""]:
        # An unset variable in a script must not send its commands to the default.
        raise UsageError("Give one TARGET, which must not be empty.")
    return next(iter(target), None), Arguments(words, flags)


def _is_command(first_word: str, second_word: str = "") -> bool:
    """A profile wins over a command that is not reserved, since the profile may be the older."""
    if first_word not in table.COMMANDS:
        # No command is a path, so in `cat /a` the mistake is the command and not the target.
        is_word = second_word.startswith("/") and could_name_profile(first_word)
        return is_word and not is_profile(first_word) and not Path(first_word).exists()
    return first_word in RESERVED_COMMANDS or not is_profile(first_word)


def _with_options(shell: Shell, options: Arguments) -> Shell:
    add_java_settings = _java_settings(options)
    timeout = options.number("-timeout", least=1)

    def adjust(profile: Profile) -> Profile:
        profile = add_java_settings(profile)._replace(accept_read_only_server=options.has("-r"))
        if timeout is None:
            return profile
        seconds = min(timeout, 2**31 - 1) / 1000
        # A server raises a very short session timeout, and the connection needs time as well.
        return profile._replace(
            session_timeout=seconds,
            connect_timeout=max(seconds, QUICK_CONNECT),
            timeout=max(seconds, profile.timeout),
        )

    shell.adjust = adjust
    shell.implied_flags = {flag.name for flag in _FOR_EVERY_COMMAND if options.has(flag.name)}
    if isinstance(shell.target, Profile):
        shell.target = adjust(shell.target)
        if options.has("-waitforconnection"):
            shell.connect_wait = shell.target.session_timeout
    return shell


def _java_settings(options: Arguments) -> Callable[[Profile], Profile]:
    """What -client-configuration and zkCli's JVM flags add to a profile."""
    names = [*options.flags.get(_CLIENT_FILE.name, []), *options.flags.get(_KAFKA_FILE.name, [])]
    if not names and not any("-D" in os.environ.get(each, "") for each in JVM_VARIABLES):
        return lambda profile: profile
    if "" in names or len(names) > 1:
        raise UsageError(f"Give {_CLIENT_FILE.name} or {_KAFKA_FILE.name} one FILE.")

    from zkui.connections.java import settings

    # Read once, since the file may be a pipe.
    own = settings.gather(user_path(names[0]), {}) if names else {}

    def add(profile: Profile) -> Profile:
        # What is set for Kafka or for all of Java must not change a saved profile.
        variables = ZKCLI_VARIABLES if could_name_profile(profile.name) else JVM_VARIABLES
        found = settings.gather(None, settings.flags_in(variables)) | own
        if (realms := found.get("java.security.krb5.conf")) and realms.value:
            os.environ["KRB5_CONFIG"] = str(realms.path())
        return settings.apply(found, profile)

    return add


def _run(shell: Shell, options: Arguments) -> bool:
    shell.stdin_is_free = (
        bool(options.words) or options.has("-c") or options.value("-f") not in (None, "-")
    )
    if isinstance(shell.target, DiskLocation):
        _ = shell.source  # Read now, so that a bad file is reported once and not by every line.
    if options.words:
        return not runner.run_words(shell, options.words).failed
    if not (options.has("-c") or options.has("-f")) and at_terminal():
        from zkui.shell.prompt.loop import run_prompt

        return run_prompt(shell)

    from zkui.shell.script import run_script

    return run_script(shell, _lines(options), stop_at_failure=options.has("-e"))


def _lines(options: Arguments) -> Iterator[list[str]]:
    from zkui.shell.script import lines_of

    if options.has("-c"):
        yield options.flags["-c"]
    for name in options.flags.get("-f", [] if options.has("-c") else ["-"]):
        if name == "-":
            yield from lines_of(sys.stdin.buffer, "stdin")  # type: ignore[arg-type]
        else:
            # Read whole, so that a file that is not text is refused before any of it runs.
            yield from list(lines_of(io.BytesIO(read_limited(Path(name), LARGEST_SCRIPT)), name))
