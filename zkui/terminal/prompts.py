"""Questions for the person at the terminal."""

import os
import sys

from zkui.errors import InputError
from zkui.znodes.printable import printable


def ask(prompt: str) -> str:
    """Read a password without echo. It never comes from stdin, which may hold a script."""
    from getpass import getpass

    from zkui.terminal.dev_tty import controlling_terminal, restored_on_termination

    with controlling_terminal() as terminal:
        if terminal is None:
            raise InputError(
                f"{prompt}: there is no terminal to ask on. In the profile, name a variable or a "
                "command that gives it, as in password_env or password_command."
            )
    try:
        with restored_on_termination("\n"):
            return getpass(f"{prompt}: ")
    except EOFError:
        raise InputError("No password was given.") from None


def confirm(question: str) -> bool:
    """Ask on the terminal itself, since stdin may be the file that is being imported."""
    from zkui.terminal.dev_tty import controlling_terminal

    with controlling_terminal() as terminal:
        if terminal is None:
            raise InputError(
                "There is no terminal to ask on, so nothing was changed. Add --yes to go ahead."
            )
        answer = b""
        try:
            os.write(terminal, f"{printable(question)} [y/N] ".encode())
            answer = os.read(terminal, 4096)
        finally:
            if not answer.endswith(b"\n"):
                os.write(terminal, b"\n")
    return answer.strip().lower() in (b"y", b"yes")


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def require_terminal(command: str) -> None:
    """Refuse to draw a full screen into a pipe."""
    if not at_terminal():
        raise InputError(f"`zkui {command}` needs a terminal. Over SSH, use `ssh -t`.")
