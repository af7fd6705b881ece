"""Two clients that load a server, among idle ones."""

import contextlib
import socket
import threading
import uuid

from kazoo.handlers.threading import SequentialThreadingHandler

from tests.support.witness import witness
from zkui.znodes.stat import hex_id

READER_HOST = "127.0.0.2"
READS, WRITES, CREATES = 10, 4, 2
"""In each round. Of the writes, one sets `/APP/state` and the others are under `/APP/queue`."""


class FromReaderHost(SequentialThreadingHandler):
    def create_connection(self, address, timeout, **_):
        return socket.create_connection(address, timeout, (READER_HOST, 0))


class Load(contextlib.ExitStack):
    """A reader of `config`, a writer under `app`, and three sessions that only send heartbeats."""

    def __init__(self, reader_server, writer_server=None):
        super().__init__()
        self._servers = reader_server, writer_server or reader_server
        self.config, self.app = (f"/{name}-{uuid.uuid4().hex[:6]}" for name in ("config", "app"))

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            self.reader = stack.enter_context(witness(self._servers[0], handler=FromReaderHost()))
            self.writer, *idle = (stack.enter_context(witness(self._servers[1])) for _ in range(4))
            self.reader.create(self.config, b"x" * 100)
            for name in "queue", "state":
                self.writer.create(f"{self.app}/{name}", makepath=True)
            self.ranked = [hex_id(kazoo.client_id[0]) for kazoo in (self.reader, self.writer)]
            self.idle = [hex_id(kazoo.client_id[0]) for kazoo in idle]
            self.push(stack.pop_all())
        return self

    def run(self, rounds):
        for _ in range(rounds):
            for reply in [self.reader.get_async(self.config) for _ in range(READS)]:
                reply.get()
            self.writer.set(f"{self.app}/state", b"12345")
            item = f"{self.app}/queue/item-"
            made = [self.writer.create(item, b"1", sequence=True) for _ in range(CREATES)]
            self.writer.delete(made[0])

    @contextlib.contextmanager
    def running(self):
        stop = threading.Event()

        def work():
            while not stop.wait(0.05):
                self.run(1)

        thread = threading.Thread(target=work)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
