"""The program that runs a Keeper in the current folder, and writes its port to the file `port`.

Keeper picks a new port at every start. So after a restart the old one, given as the argument, is
forwarded to it.
"""

import contextlib
import socket
import sys
import threading
from pathlib import Path

import chdb


def copy(source, target):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 18):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


def forward(listener, port):
    while True:
        near, far = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
        for ends in (near, far), (far, near):
            ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=copy, args=ends).start()


def announce(port):
    Path("port.new").write_text(str(port))
    Path("port.new").rename("port")


here = Path.cwd()
engine = chdb.connect(f"{here}/data?embedded_keeper=1&config-file={here}/config.xml")
port = int(engine.query("select port from system.zookeeper_connection", "CSV").bytes())
if len(sys.argv) > 1:
    listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
    announce(sys.argv[1])
    forward(listener, port)
announce(port)
threading.Event().wait()
