"""One ssh process a bastion, which carries every connection and is started again when it ends.

It listens on no port: only on a socket in a folder that is private to the user.
"""

import atexit
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time

from zkui.connections.errors import ConnectError, Stage
from zkui.connections.profile import Endpoint, Ssh
from zkui.connections.temporary_process import TemporaryProcess
from zkui.connections.tunnels import ssh_control
from zkui.connections.tunnels.bastions import check_bastion, format_bastion
from zkui.errors import ZkuiError
from zkui.znodes.printable import printable

LOGIN_SECONDS = 30
_LONGEST_PAUSE = 10
_PAUSE_AFTER_DENIAL = 60  # Bastions ban those who keep failing to log in.
_CONTROL = "control"

# These win over ~/.ssh/config.
_OPTIONS = (
    "ControlMaster=yes",
    f"ControlPath={_CONTROL}",
    "ControlPersist=no",
    "ClearAllForwardings=yes",
    "PermitLocalCommand=no",
    "UpdateHostKeys=no",  # It may ask on the terminal after the login.
    "LogLevel=INFO",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=3",
)
_STAY_IN_FOREGROUND = "-oForkAfterAuthentication=no"
_REFUSAL = re.compile(r"open failed: (?:connect failed: )?(.+)")
_DENIAL = re.compile("Permission denied|verification failed|authentication failures")
_UNKNOWN_NAME = re.compile("not known|name resolution|No address associated|does not resolve", re.I)


class Tunnel:
    def __init__(self, ssh: Ssh) -> None:
        self._ssh = check_bastion(ssh)
        self.name = printable(format_bastion(ssh))
        self._lock = threading.Lock()
        self._workspace: TemporaryProcess | None = None
        self._failure, self._pause, self._retry_at = "", 0.25, 0.0

    def open(self) -> None:
        """Log in now. ssh may ask for a password, if the terminal is free."""
        with self._lock:
            self._running(may_ask=_terminal_is_free())

    def connect(self, endpoint: Endpoint, timeout: float) -> socket.socket:
        """Connect through the bastion, which looks the name up. A dropped tunnel is restarted."""
        with self._lock:
            if time.monotonic() < self._retry_at:
                raise ConnectError(Stage.TUNNEL, f"{endpoint}: {self._failure}")
            try:
                workspace = self._running(may_ask=False)
            except ConnectError as error:
                raise ConnectError(Stage.TUNNEL, f"{endpoint}: {error}") from None
        try:
            logged = workspace.output_size()
            if connection := ssh_control.forward(workspace.folder / _CONTROL, endpoint, timeout):
                return connection
            stage, problem = self._explain(set(_REFUSAL.findall(workspace.output(logged))))
        except TimeoutError:
            stage = Stage.TCP
            problem = f"no answer in {timeout:g} s through {self.name}. Is the host up?"
        except OSError as error:
            stage = Stage.TUNNEL
            problem = f"the tunnel through {self.name} broke ({error.strerror or 'ssh ended'})."
        raise ConnectError(stage, f"{endpoint}: {problem}")

    def close(self) -> None:
        if workspace := self._workspace:
            self._workspace = None
            workspace.close()

    def _explain(self, reasons: set[str]) -> tuple[Stage, str]:
        """Explain a refusal. ssh logs it without the host, so simultaneous ones look alike."""
        said = printable(" or ".join(sorted(reasons)) or "no reason given")
        if "administratively prohibited" in said:
            return Stage.TUNNEL, f"{self.name} does not allow forwarding there ({said})."
        if any(map(_UNKNOWN_NAME.search, reasons)) and len(reasons) == 1:
            return Stage.LOOKUP, f"the name is unknown on {self.name} ({said})."
        return Stage.TCP, f"{self.name} cannot reach it ({said})."

    def _running(self, *, may_ask: bool) -> TemporaryProcess:
        if (workspace := self._workspace) and _is_up(workspace):
            return workspace
        self.close()
        try:
            workspace = self._workspace = TemporaryProcess(
                "ssh", stop=signal.SIGTERM, socket=_CONTROL
            )
            self._log_in(workspace, may_ask=may_ask)
        except BaseException as error:
            self.close()
            if not isinstance(error, ZkuiError | OSError):
                raise
            self._failure = f"SSH to {self.name} failed: {error}"
            self._pause = min(self._pause * 2, _LONGEST_PAUSE)
            pause = _PAUSE_AFTER_DENIAL if _DENIAL.search(str(error)) else self._pause
            self._retry_at = time.monotonic() + pause
            raise ConnectError(Stage.TUNNEL, self._failure) from None
        self._pause, self._retry_at = 0.25, 0.0
        return workspace

    def _log_in(self, workspace: TemporaryProcess, *, may_ask: bool) -> None:
        process = workspace.run(_command(self._ssh, may_ask=may_ask), on_terminal=may_ask)
        deadline = time.monotonic() + LOGIN_SECONDS
        while not _is_up(workspace):
            if process.poll() is not None:
                raise ZkuiError(_final_messages(workspace.output(), may_ask=may_ask))
            if not may_ask and time.monotonic() > deadline:
                raise ZkuiError(f"no login in {LOGIN_SECONDS} s.")
            time.sleep(0.01)


_tunnels: dict[Ssh, Tunnel] = {}


def tunnel_to(ssh: Ssh) -> Tunnel:
    return _tunnels.get(ssh) or _tunnels.setdefault(ssh, Tunnel(ssh))


@atexit.register
def close_all() -> None:
    while _tunnels:
        _tunnels.popitem()[1].close()


def _is_up(workspace: TemporaryProcess) -> bool:
    """Whether ssh has logged in, which is when it creates the socket."""
    process = workspace.process
    return bool(process and process.poll() is None and (workspace.folder / _CONTROL).exists())


def _command(ssh: Ssh, *, may_ask: bool) -> list[str]:
    program = shutil.which("ssh")
    if program is None:
        raise ZkuiError("there is no `ssh` on the PATH. Install OpenSSH's client.")
    if ssh.key and not ssh.key.is_file():
        raise ZkuiError(f"the key {printable(str(ssh.key))} does not exist.")
    command = [os.path.abspath(program), "-N", *(f"-o{each}" for each in _OPTIONS)]  # noqa: PTH100
    # OpenSSH before 8.7 has no such option, and refuses it.
    probe = [program, "-F", os.devnull, "-G", _STAY_IN_FOREGROUND, "host"]
    if subprocess.run(probe, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0:
        command.append(_STAY_IN_FOREGROUND)
    if may_ask:
        # The clock runs while a jump host waits for its answers.
        command.append(f"-oConnectTimeout={LOGIN_SECONDS}")
    else:
        # A jump host does not inherit BatchMode. It has no terminal, and must not open a window.
        silenced = ["env", "SSH_ASKPASS_REQUIRE=never"]
        command = [*silenced, *command, "-oBatchMode=yes", "-oConnectTimeout=10"]
    for flag, value in ("-l", ssh.user), ("-p", ssh.port), ("-i", ssh.key and ssh.key.absolute()):
        if value:
            command += [flag, str(value)]
    return [*command, "--", ssh.host]


def _final_messages(output: str, *, may_ask: bool) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip("@ ")]
    words = printable(" ".join(lines[-4:])[-600:]) or "ssh ended and gave no reason."
    if not may_ask and _DENIAL.search(words):
        words += (
            " ssh cannot ask from here: accept the host's key once with ssh itself, "
            "and put a key that has a passphrase in the agent (ssh-add)."
        )
    return words


def _terminal_is_free() -> bool:
    """Whether ssh may prompt: only on the main thread, while no screen is running."""
    if threading.current_thread() is not threading.main_thread():
        return False
    if (asyncio := sys.modules.get("asyncio")) and asyncio._get_running_loop():
        return False
    try:
        terminal = os.open("/dev/tty", os.O_RDWR | os.O_NOCTTY)
    except OSError:
        return False
    try:
        return os.tcgetpgrp(terminal) == os.getpgrp()
    finally:
        os.close(terminal)
