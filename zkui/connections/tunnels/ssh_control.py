"""Asks a running ssh for one forwarded connection, over its control socket (PROTOCOL.mux).

It is what `ssh -S SOCKET -W HOST:PORT` asks. That command would cost a process a connection, give
no sign of when the far end has answered, and log in by itself if the socket were gone.
"""

import contextlib
import functools
import socket
import struct
from pathlib import Path

from zkui import background
from zkui.connections.profile import Endpoint

_VERSION = 4
_HELLO, _FORWARD_STDIO, _OPENED = 0x00000001, 0x10000008, 0x80000006


def forward(control_path: Path, endpoint: Endpoint, timeout: float) -> socket.socket | None:
    """Open a forwarded socket, or None if refused. Any OSError but a timeout: ssh is gone."""
    ours, theirs = socket.socketpair()
    control = socket.socket(socket.AF_UNIX)
    with contextlib.ExitStack() as unless_opened, theirs:
        unless_opened.enter_context(ours)
        try:
            control.settimeout(timeout)
            control.connect(str(control_path))
            _send(control, struct.pack("!II", _HELLO, _VERSION))
            _receive(control)
            host = endpoint.host.encode()
            request = struct.pack("!IIII", _FORWARD_STDIO, 0, 0, len(host))
            _send(control, request + host + endpoint.port.to_bytes(4))
            for _ in "stdin", "stdout":
                socket.send_fds(control, [b"\0"], [theirs.fileno()])
            if _receive(control) != _OPENED:
                return None
        finally:
            background.start("tunnel", functools.partial(_hold, control))
        unless_opened.pop_all()
    ours.settimeout(timeout)
    return ours


def _hold(control: socket.socket) -> None:
    """Keep the control socket open. Closing it would end the connection, or even ssh."""
    with control, contextlib.suppress(OSError):
        control.settimeout(None)
        while control.recv(4096):
            pass


def _send(control: socket.socket, message: bytes) -> None:
    control.sendall(len(message).to_bytes(4) + message)


def _receive(control: socket.socket) -> int:
    """The type of the next message."""
    return int.from_bytes(_read(control, int.from_bytes(_read(control, 4)))[:4])


def _read(control: socket.socket, size: int) -> bytes:
    received = b""
    while len(received) < size:
        if not (more := control.recv(size - len(received))):
            raise ConnectionResetError
        received += more
    return received
