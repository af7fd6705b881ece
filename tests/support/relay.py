"""A bad network on loopback, between a client and a real server."""

import contextlib
import itertools
import queue
import socket
import struct
import threading
import time
from collections import deque
from typing import NamedTuple

from zkui.connections.profile import Endpoint

_CHUNK = 1 << 18


class Request(NamedTuple):
    op: int
    packet: bytes
    link: "Link"


class Relay:
    """Passes TCP on to `target`, an Endpoint, inside a `with` block.

    `latency` is the seconds added to a round trip, half each way; it does not limit throughput.
    `raw` is for traffic between members, which is not framed as a client's is.

    With a `tap`, the traffic must be ZooKeeper's, in clear text. The tap gets each `Request` but
    pings and logins, before the server does, and may return a function to be called before the
    client gets the reply. Either holds its direction up while it runs, and may cut the link.
    """

    def __init__(self, target, latency=0.0, tap=None, *, raw=False):
        self.target, self.latency, self.tap, self.raw = target, latency, tap, raw
        self.connections = 0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.endpoint = Endpoint("127.0.0.1", self.port)
        self.address = str(self.endpoint)
        self._links = set()
        self._flowing = threading.Event()
        self._flowing.set()
        self._lock = threading.Lock()
        self._refusing = self._closed = False
        self._marker = None
        self._acceptor = threading.Thread(target=self._accept, daemon=True)

    def __enter__(self):
        self._acceptor.start()
        return self

    def __exit__(self, *_):
        self._closed = True
        self.cut(stay_down=True)
        self._flowing.set()
        # Closing a listener does not wake `accept`; a connection does.
        socket.create_connection(self.endpoint).close()
        self._acceptor.join()
        self._listener.close()

    def stall(self):
        """Hold all traffic until `resume`, with every connection left open."""
        self._flowing.clear()

    def cut(self, stay_down=False):
        """Drop every connection; with `stay_down`, new ones too, until `resume`."""
        with self._lock:
            self._refusing = stay_down
            for link in list(self._links):
                link.cut()

    def resume(self):
        self._refusing = False
        self._flowing.set()

    def cut_before_reply(self, marker):
        """Pass on the next request that holds these bytes, and cut in place of its reply.

        The server has answered it by then, and the client gets every reply that comes before it.
        """
        self._marker = marker

    def _accept(self):
        while True:
            near, _ = self._listener.accept()
            with self._lock:
                try:
                    if self._refusing:
                        raise ConnectionRefusedError
                    far = socket.create_connection(self.target)
                except OSError:
                    near.close()
                else:
                    self.connections += 1
                    self._links.add(link := Link(self, near, far))
                    _spawn(link.run)
            if self._closed:
                return


class Link:
    def __init__(self, relay, near, far):
        self.relay, self.near, self.far = relay, near, far
        self._severed = False
        self._xid_to_cut = None
        self.session = None
        """Its id and password, once the server has given them."""
        self._before_replies = deque()

    def run(self):
        threads = []
        for source, sink in (self.near, self.far), (self.far, self.near):
            with contextlib.suppress(OSError):
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            chunks = queue.SimpleQueue()
            threads += _spawn(self._read, source, chunks), _spawn(self._write, sink, chunks)
        for thread in threads:
            thread.join()
        with self.relay._lock:
            self.relay._links.discard(self)
            self.near.close()
            self.far.close()

    def cut(self):
        self._severed = True
        for end in self.near, self.far:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _read(self, source, chunks):
        with contextlib.suppress(OSError):
            for chunk in self._passed_on(source):
                chunks.put((time.monotonic() + self.relay.latency / 2, chunk))
        chunks.put(None)

    def _passed_on(self, source):
        # ZooKeeper's handshake begins with its length. TLS, HTTP and four-letter words do not.
        if self.relay.raw or source.recv(1, socket.MSG_PEEK) != b"\0":
            yield from iter(lambda: source.recv(_CHUNK), b"")
            return
        is_handshake = True
        for arrived in _arrivals(source):
            if not (is_handshake or self.relay.tap or self.relay._marker or self._xid_to_cut):
                yield b"".join(arrived)
                continue
            for packet in arrived:
                if is_handshake:
                    is_handshake = False
                    if source is self.far:
                        self.session = struct.unpack_from("!12xq4x16s", packet)
                elif source is self.near:
                    self._see_request(packet)
                elif packet[4:8] == self._xid_to_cut:
                    return
                else:
                    self._see_reply(packet)
                if self._severed:
                    return
                yield packet

    def _see_request(self, packet):
        relay = self.relay
        if relay._marker and relay._marker in packet:
            relay._marker, self._xid_to_cut = None, packet[4:8]
        if relay.tap and _is_call(packet):
            (op,) = struct.unpack_from("!8xi", packet)
            self._before_replies.append(relay.tap(Request(op, packet, self)))

    def _see_reply(self, packet):
        if self.relay.tap and _is_call(packet) and (before_reply := self._before_replies.popleft()):
            before_reply()

    def _write(self, sink, chunks):
        with contextlib.suppress(OSError):
            for due, chunk in iter(chunks.get, None):
                if (wait := due - time.monotonic()) > 0:
                    time.sleep(wait)
                self.relay._flowing.wait()
                sink.sendall(chunk)
        self.relay._flowing.wait()
        self.cut()


def _is_call(packet):
    """Only pings, logins and watches have a negative xid. The rest are answered in order."""
    return struct.unpack_from("!4xi", packet)[0] > 0


def packets(connection):
    """Each with its length in front, until the connection ends."""
    return itertools.chain.from_iterable(_arrivals(connection))


def _arrivals(connection):
    """For each read, the packets that it completed."""
    buffer = bytearray()
    while chunk := connection.recv(_CHUNK):
        buffer += chunk
        arrived, start = [], 0
        while (end := start + 4 + int.from_bytes(buffer[start : start + 4])) <= len(buffer):
            arrived.append(bytes(buffer[start:end]))
            start = end
        del buffer[:start]
        if arrived:
            yield arrived


def _spawn(function, *args):
    thread = threading.Thread(target=function, args=args, daemon=True)
    thread.start()
    return thread
