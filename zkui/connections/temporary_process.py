"""A temporary folder and one process in it, neither of which outlives zkui.

No handler runs after SIGKILL, so the cleaning is left to a small shell process that waits for the
end of a pipe. The system closes that pipe however zkui ends.
"""

import secrets
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

# Each line of input is the id of the running process, or empty once that has been reaped.
_CLEANER = """
trap '' INT TERM HUP
pid=
while read -r line; do pid=$line; done
if [ -n "$pid" ]; then kill -"$2" "$pid"; kill -CONT "$pid"; sleep 0.2; fi
rm -rf -- "$1"
"""

# The process reports its own id, so the cleaner knows of it from the start.
_ANNOUNCE_AND_RUN = 'echo $$; exec "$@" >output.log 2>&1'
# Ctrl+C on a terminal that the process shares is meant for zkui alone.
_IGNORE_INTERRUPTS = "trap '' INT; "
# On macOS and the BSDs. Linux allows 107 bytes.
_LONGEST_SOCKET_PATH = 103


class TemporaryProcess:
    def __init__(
        self, purpose: str = "server", stop: signal.Signals = signal.SIGKILL, socket: str = ""
    ) -> None:
        """`socket` names a Unix socket that the folder will hold, which needs a short path."""
        self._stop = stop
        self.folder = Path(tempfile.gettempdir(), f"zkui-{purpose}-{secrets.token_hex(8)}")
        if socket and len(bytes(self.folder / socket)) > _LONGEST_SOCKET_PATH:
            self.folder = Path("/tmp", self.folder.name)
        self.process: subprocess.Popen[bytes] | None = None
        self._cleaner = subprocess.Popen(
            ["/bin/sh", "-c", _CLEANER, "zkui-cleaner", self.folder, str(stop.value)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert self._cleaner.stdin
        self._pipe = self._cleaner.stdin
        self.folder.mkdir(mode=0o700)

    def run(self, command: Sequence[str], *, on_terminal: bool = False) -> subprocess.Popen[bytes]:
        """Start the process. With `on_terminal` it can open /dev/tty. It never gets stdin."""
        self.kill()
        script = (_IGNORE_INTERRUPTS if on_terminal else "") + _ANNOUNCE_AND_RUN
        self.process = subprocess.Popen(
            ["/bin/sh", "-c", script, "sh", *command],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=self._pipe,
            stderr=subprocess.DEVNULL,
            start_new_session=not on_terminal,
        )
        return self.process

    def output(self, start: int = 0) -> str:
        """What the latest process printed, from this byte on."""
        with (self.folder / "output.log").open(errors="replace") as log:
            log.seek(start)
            return log.read()

    def output_size(self) -> int:
        return (self.folder / "output.log").stat().st_size

    def kill(self) -> None:
        if self.process:
            self.process.send_signal(self._stop)
            self.process.send_signal(signal.SIGCONT)
            self.process.wait()
            self.process = None
            self._pipe.write(b"\n")

    def close(self) -> None:
        self.kill()
        self._pipe.close()
        self._cleaner.wait()
