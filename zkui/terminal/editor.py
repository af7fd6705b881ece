"""Edits a value in the user's own editor."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from zkui.errors import InputError, ZkuiError
from zkui.files import read_limited
from zkui.terminal.boundary import Interrupted
from zkui.terminal.dev_tty import controlling_terminal, restored_on_termination
from zkui.termination import notify_at_end, on_termination, stop_process
from zkui.znodes.pretty_printing import Syntax, detect
from zkui.znodes.printable import printable
from zkui.znodes.values import as_text

_STDERR = 2
_KEPT = "Your text is kept in {}"


class Draft:
    """A value in a private file, for editing. If a signal ends zkui, only edits are kept."""

    def __init__(self, data: bytes | None, suffix: str = "") -> None:
        self._original = data
        self._registration = contextlib.ExitStack()
        try:
            self.path = self._registration.enter_context(
                on_termination(lambda: _write_draft(data, suffix), self._keep_only_edits)
            )
        except OSError as error:
            raise ZkuiError(f"Cannot write a file to edit: {error.strerror}.") from None

    def edit(self, limit: int) -> bytes | None:
        """Run the editor and return the new value. An untouched value is unchanged, even null."""
        _run_editor(self.path)
        before, after = self._original or b"", read_limited(self.path, limit)
        if not before.endswith(b"\n"):
            # Most editors end the last line, whether or not it was ended.
            ending = b"\r\n" if b"\r\n" in before and after.endswith(b"\r\n") else b"\n"
            after = after.removesuffix(ending)
        return self._original if after == before else after

    def differs(self, file: Path) -> bool:
        """Whether the file differs from the original value."""
        before = self._original or b""
        try:
            return file.stat().st_size != len(before) or file.read_bytes() != before
        except OSError as error:
            return not isinstance(error, FileNotFoundError)

    def _keep_only_edits(self, path: Path) -> None:
        # An editor that is ended with unsaved text writes it beside the file, as vim and nano do.
        if edited := [file for file in sorted(path.parent.iterdir()) if self.differs(file)]:
            notify_at_end(_KEPT.format(" and ".join(map(str, edited))))
        else:
            _remove_draft(path)

    def keep(self) -> str:
        """Leave the file in place, so that no edit is lost, and return a sentence that says so."""
        self._registration.close()
        return _KEPT.format(self.path)

    def discard(self) -> None:
        _remove_draft(self.path)
        self._registration.close()


@contextlib.contextmanager
def drafting(
    data: bytes | None, notice: Callable[[str], None], suffix: str = "", *, keep: bool = False
) -> Iterator[Draft]:
    """A draft that is removed after the block. If that fails, or with `keep`, edits are kept."""
    draft = Draft(data, suffix)
    try:
        yield draft
    except BaseException as error:
        if not draft.differs(draft.path):
            draft.discard()
            raise
        kept = draft.keep()
        if isinstance(error, ZkuiError) and not isinstance(error, Interrupted):
            raise ZkuiError(f"{error} {kept}") from error
        notice(kept)
        raise
    if keep and draft.differs(draft.path):
        notice(draft.keep())
    else:
        draft.discard()


def keep_unsaved(data: bytes) -> str:
    """Write unsaved text to a private file as zkui ends, and return a sentence that says where."""
    try:
        return _KEPT.format(_write_draft(data))
    except OSError as error:
        return f"Cannot keep your unsaved text: {error.strerror}."


def _write_draft(data: bytes | None, suffix: str = "") -> Path:
    # The name is never the node's: editors act on names such as +command and %.
    name = f"value.{suffix or _suffix(data)}"
    path = Path(tempfile.mkdtemp(prefix="zkui-edit-"), name)
    with contextlib.ExitStack() as failed:
        failed.callback(_remove_draft, path)
        path.touch(0o600)
        path.write_bytes(data or b"")
        failed.pop_all()
    return path


def _remove_draft(path: Path) -> None:
    """Remove the draft's folder, with any backups that the editor left there."""
    shutil.rmtree(path.parent, ignore_errors=True)


def _suffix(data: bytes | None) -> str:
    text = as_text(data or b"")
    if text is None:
        return "bin"
    syntax = detect(text)
    return "txt" if syntax is Syntax.TEXT else syntax.lower()


def _run_editor(file: Path) -> None:
    chosen = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    editor = chosen or "vi"
    with controlling_terminal() as terminal, keys_left_to_the_editor():
        if terminal is None and not chosen:
            raise InputError("There is no terminal for an editor. `set --file` needs none.")

        def start() -> subprocess.Popen[bytes]:
            # zkui's own stdin may be a script, and its stdout is for data.
            return subprocess.Popen(
                [*shlex.split(editor), file],
                stdin=subprocess.DEVNULL if terminal is None else terminal,
                stdout=_STDERR if terminal is None else terminal,
            )

        try:
            with restored_on_termination(), on_termination(start, stop_process) as process:
                status = process.wait()
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise InputError(
                f"Cannot run the editor '{printable(editor)}': {reason}. Set $VISUAL or $EDITOR."
            ) from None
    if status:
        raise ZkuiError(f"The editor ended with status {status}, so nothing was written.")


@contextlib.contextmanager
def keys_left_to_the_editor() -> Iterator[None]:
    """Make zkui ignore Ctrl+C, which reaches the editor too. SIG_IGN would be inherited."""
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in signal.SIGINT, signal.SIGQUIT:
                if signal.getsignal(number) is not signal.SIG_IGN:
                    stack.callback(signal.signal, number, signal.signal(number, lambda *_: None))
        yield
