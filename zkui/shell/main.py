"""`zkui shell`: its own arguments, zkCli's among them, and the choice of how to run."""

import gc
import io
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from zkui.command_names import SHELL_COMMANDS
from zkui.connections.locations import resolve_target
from zkui.connections.profile import Profile
from zkui.errors import InputError
from zkui.files import read_limited, user_path
from zkui.shell import runner
from zkui.shell.console import StandardStreams
from zkui.shell.context import Shell
from zkui.shell.grammar import JSON, NO_UNDO, YES, Arguments, Flag, UsageError
from zkui.znodes.printable import redact

DEFAULT_TARGET = "localhost:2181"
LARGEST_SCRIPT = 1_000_000_000

_USAGE = """\
Usage: zkui shell [OPTIONS] [TARGET] [COMMAND ARG...]

A zkCli-compatible shell. With no command it reads commands from the prompt or from stdin.
TARGET is a profile or host:port[,host:port...][/chroot]; by default $ZKUI_PROFILE, then
localhost:2181. `zkui shell help` lists the commands.
"""
# zkCli.sh gives them to java in this order.
_JVM_VARIABLES = ("CLIENT_JVMFLAGS", "JVMFLAGS")
_SHORT = {"-h": "--help", "-y": YES.name}
FLAGS = {
    flag.name: flag
    for flag in (
        Flag("-c", "run this line; may be repeated", "LINE"),
        Flag("-f", "run the lines of this file", "FILE"),
        Flag("-e", "stop at the first command that fails"),
        YES,
        NO_UNDO,
        JSON,
        Flag("-server", "the same as TARGET", "TARGET"),
        Flag("-timeout", "the session's timeout", "MS"),
        Flag("-r", "accept a server that has lost its quorum, for reading"),
        Flag("-waitforconnection", "keep trying to connect until the session's timeout"),
        Flag("-client-configuration", "a Java client's properties", "FILE"),
        Flag("--help", "show this"),
    )
}


def run_shell(argv: list[str]) -> int:
    target, options = parse_arguments(argv)
    if options.has("--help"):
        rows = (f"  {f'{f.name} {f.value}':28}{f.help}" for f in FLAGS.values())
        print(_USAGE, *rows, sep="\n")
        return 0
    if sum(map(bool, (options.words, options.has("-c"), options.has("-f")))) > 1:
        raise UsageError("Give one of a command, -c and -f.")
    # What was imported lives for ever.
    gc.freeze()
    profile = profile_of(target)
    shell = _configured(Shell(profile, StandardStreams()), options)
    try:
        succeeded = _run(shell, options)
        if shell.transaction:
            raise InputError("The transaction had no `commit`, so nothing in it was written.")
        return 0 if succeeded else 1
    finally:
        shell.close()


def profile_of(target: str | None) -> Profile:
    return resolve_target(target or os.environ.get("ZKUI_PROFILE") or DEFAULT_TARGET)


def parse_arguments(argv: list[str]) -> tuple[str | None, Arguments]:
    """Everything from the command's name on is the command's."""
    options = Arguments([], {})
    targets: list[str] = []
    remaining = iter(argv)
    for word in remaining:
        if flag := FLAGS.get(_SHORT.get(word, word)):
            value = next(remaining, None) if flag.value else ""
            if value is None:
                raise UsageError(f"{word} needs its {flag.value}.")
            if word == "-server":
                targets.append(value)
            else:
                options.flags.setdefault(flag.name, []).append(value)
        elif word.startswith("-"):
            raise UsageError(f"Unknown option {redact(word)}. `zkui shell --help` lists them.")
        elif targets or word in SHELL_COMMANDS:
            options.words.extend([word, *remaining])
        else:
            targets.append(word)
    if len(targets) > 1 or targets == [""]:
        # An unset variable in a script must not send its commands to the default.
        raise UsageError("Give one TARGET, which must not be empty.")
    return next(iter(targets), None), options


def _configured(shell: Shell, options: Arguments) -> Shell:
    add_java_settings = _java_settings(options)
    timeout = options.number("-timeout", least=1)

    def adjust(profile: Profile) -> Profile:
        return add_java_settings(profile)._replace(
            session_timeout=min(timeout, 2**31 - 1) / 1000 if timeout else profile.session_timeout,
            accept_read_only_server=options.has("-r"),
        )

    shell.adjust = adjust
    shell.profile = adjust(shell.profile)
    shell.implied_flags = options.flags.keys() & {YES.name, NO_UNDO.name, JSON.name}
    if options.has("-waitforconnection"):
        shell.patience = shell.profile.session_timeout
    return shell


def _java_settings(options: Arguments) -> Callable[[Profile], Profile]:
    """What -client-configuration and zkCli's JVM flags add to a profile."""
    name = options.value("-client-configuration")
    if name is None and not any("-D" in os.environ.get(each, "") for each in _JVM_VARIABLES):
        return lambda profile: profile
    if name == "" or len(options.flags.get("-client-configuration", [])) > 1:
        raise UsageError("Give -client-configuration one FILE.")

    from zkui.connections.java import settings

    file = user_path(name) if name else None
    found = settings.gather(file, {each: os.environ.get(each, "") for each in _JVM_VARIABLES})
    if (realms := found.get("java.security.krb5.conf")) and realms.value:
        os.environ["KRB5_CONFIG"] = str(realms.path())
    return lambda profile: settings.apply(found, profile)


def _run(shell: Shell, options: Arguments) -> bool:
    shell.stdin_is_free = (
        bool(options.words) or options.has("-c") or options.value("-f") not in (None, "-")
    )
    if options.words:
        return not runner.run_words(shell, options.words).failed
    if (
        not options.has("-c")
        and not options.has("-f")
        and sys.stdin.isatty()
        and sys.stdout.isatty()
    ):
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
