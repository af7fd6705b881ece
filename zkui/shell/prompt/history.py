"""The prompt's history, for Up, Ctrl+R and suggestions. Passwords and values are never saved."""

import contextlib
import os
import re
from collections.abc import Iterable

from platformdirs import user_state_path
from prompt_toolkit.history import History

from zkui.errors import ZkuiError
from zkui.files import atomic_write, lock_folder
from zkui.shell import partial_line, runner, table, words
from zkui.shell.context import Shell
from zkui.shell.grammar import Kind
from zkui.znodes.printable import printable

LARGEST_FILE = 256 * 1024
LONGEST_LINE = 4096


class PrivateHistory(History):
    """The history and its file. If the file cannot be read or written, the shell still works."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._file = user_state_path("zkui") / "history"

    def load_history_strings(self) -> Iterable[str]:
        with contextlib.suppress(OSError):
            return self._tail(LARGEST_FILE)[::-1] if self._file.is_file() else []
        return []

    def append_string(self, string: str) -> None:
        # In a paste, an earlier line may show that a value is secret: cd /db/password, set . x
        context = self._shell.cwd
        for line in string.split("\n"):
            found = words.split(line)
            if found and not line[0].isspace() and not runner.holds_secret(found, context):
                super().append_string(line)
            context = f"{context} {line}" if found[:1] == ["cd"] else context

    def store_string(self, string: str) -> None:
        with contextlib.suppress(OSError, ZkuiError):
            line = self._without_value(string)
            if len(line) <= LONGEST_LINE and printable(line) == line:
                self._save(line)

    def _without_value(self, line: str) -> str:
        """Cut off a node's value, which may be a password.

        Raises for a mistyped line, in which any word may be one.
        """
        found = words.locate(line)
        texts = [word.text for word in found]
        command = table.require(texts[0])
        arguments = command.parse(texts[1:])
        has_value = command.takes_value and len(arguments.words) > 1
        # The steps of a txn are whole lines, values and all.
        if not has_value and command.name != "txn":
            return line
        rest = list(zip(found, partial_line.roles_of(texts), strict=True))[1:]
        return next(
            (
                line[: word.start]
                for word, role in rest
                if role in command.parameters and role.kind is not Kind.PATH
            ),
            line,
        )

    def _save(self, line: str) -> None:
        """Append the line to the file, so that concurrent shells keep each other's lines."""
        # People turn a history off with a link to /dev/null.
        if self._file.exists() and not self._file.is_file():
            return
        with lock_folder(self._file.parent):
            descriptor = os.open(self._file, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
            with os.fdopen(descriptor, "ab+", buffering=0) as stream:
                os.fchmod(descriptor, 0o600)
                size = stream.seek(0, os.SEEK_END)
                is_ended = not size or os.pread(descriptor, 1, size - 1) == b"\n"
                addition = (f"{line}\n" if is_ended else f"\n{line}\n").encode()
                # On a full disk, half of `deleteall /app/old` would be recalled as a command.
                if stream.write(addition) < len(addition):
                    stream.truncate(size)
            if size + len(addition) > LARGEST_FILE:
                kept = self._tail(LARGEST_FILE // 2)
                with atomic_write(self._file) as trimmed:
                    trimmed.write("".join(f"{line}\n" for line in kept).encode())

    def _tail(self, size: int) -> list[str]:
        """The last lines of the file, without any that are not printable UTF-8."""
        with self._file.open("rb") as stream:
            start = stream.seek(max(self._file.stat().st_size - size, 0))
            text = stream.read(size).decode("utf-8-sig", errors="surrogateescape")
        lines = re.split("[\r\n]", text)[bool(start) :]
        return [line for line in lines if line.strip() and printable(line) == line]
