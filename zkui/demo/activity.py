"""The demo's simulated clients, which register, queue for a lock and change things."""

import contextlib
import itertools
import random
import threading
import uuid
from collections import deque
from typing import Self

from zkui import background
from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.profile import Profile
from zkui.connections.requests import ANY_VERSION, Mode
from zkui.demo import sample
from zkui.demo import sample_values as values
from zkui.errors import ZkuiError
from zkui.znodes import paths
from zkui.znodes.acl import OPEN

PINS = ("/config", "/controller", "/locks", "/services")
"""The subtrees in which things happen."""


class Activity:
    """Keeps the sample changing inside a `with` block, by one step every `interval` seconds."""

    def __init__(self, profile: Profile, interval: float = 0.7) -> None:
        self._interval = interval
        # Each plays one machine, with a broker, some service instances and a place in the queue.
        self._machines = [Client(profile) for _ in sample.BROKERS]
        self._random = random.Random(2181)
        self._instances: deque[tuple[Client, str]] = deque()
        self._lock_queue: deque[tuple[Client, str]] = deque()
        self._controllers = itertools.cycle(zip(sample.BROKERS, self._machines, strict=True))
        self._stopped = threading.Event()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as cleanup:
            for machine in self._machines:
                cleanup.enter_context(machine)
            self._create_first_nodes()
            thread = background.start("demo activity", self._run)
            cleanup.callback(thread.join)
            cleanup.callback(self._stopped.set)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _create_first_nodes(self) -> None:
        interface = sample.DUBBO_INTERFACE
        for number, machine in zip(sample.BROKERS, self._machines, strict=True):
            _create_ephemeral(machine, f"/brokers/ids/{number}", values.kafka_broker(number))
            side = "consumer" if machine is self._machines[-1] else "provider"
            name = values.dubbo_name(interface, side, f"{self._address(machine)}:20880")
            _create_ephemeral(machine, f"/dubbo/{interface}/{side}s/{name}", self._address(machine))
            self._queue_for_lock(machine)
        for service, count in sample.SERVICES.items():
            for machine in self._machines[:count]:
                self._register(machine, f"/services/{service}")
        _create_ephemeral(self._machines[0], f"{sample.TABLE}/replicas/r1/is_active", "")
        _create_ephemeral(self._machines[0], f"/solr/live_nodes/{values.SOLR_NODE}", "")
        overseer = values.compact(id=f"1-{values.SOLR_NODE}-n_0000000000")
        _create_ephemeral(self._machines[0], "/solr/overseer_elect/leader", overseer)
        self._elect_controller()

    def _run(self) -> None:
        routine = (self._tune_rate_limit, self._pass_lock, self._redeploy)
        for step in itertools.cycle(routine * 4 + (self._elect_controller,)):
            if self._stopped.wait(self._interval):
                return
            # The user is free to delete or lock any of these nodes.
            with contextlib.suppress(ZkuiError):
                step()

    def _tune_rate_limit(self) -> None:
        limit = values.rate_limit(self._random.randrange(800, 1600, 10))
        self._machines[0].call(requests.set_data(sample.RATE_LIMIT, limit.encode(), ANY_VERSION))

    def _pass_lock(self) -> None:
        machine, path = self._lock_queue[0]
        _delete(machine, path)
        self._queue_for_lock(machine)
        self._lock_queue.popleft()

    def _redeploy(self) -> None:
        self._instances.rotate(-1)
        machine, path = self._instances[0]
        self._register(machine, paths.parent(path))
        self._instances.popleft()
        _delete(machine, path)

    def _elect_controller(self) -> None:
        number, machine = next(self._controllers)
        _delete(machine, "/controller")
        _create_ephemeral(machine, "/controller", values.kafka_controller(number))

    def _queue_for_lock(self, machine: Client) -> None:
        prefix = f"{sample.LOCK}/_c_{self._uuid()}-lock-"
        path = _create_ephemeral(machine, prefix, self._address(machine), Mode.EPHEMERAL_SEQUENTIAL)
        self._lock_queue.append((machine, path))

    def _register(self, machine: Client, service: str) -> None:
        instance = self._uuid()
        data = values.service_instance(paths.name(service), instance, self._address(machine))
        self._instances.append((machine, _create_ephemeral(machine, f"{service}/{instance}", data)))

    def _address(self, machine: Client) -> str:
        return f"10.0.4.{11 + self._machines.index(machine)}"

    def _uuid(self) -> uuid.UUID:
        return uuid.UUID(int=self._random.getrandbits(128), version=4)


def _create_ephemeral(machine: Client, path: str, data: str, mode: Mode = Mode.EPHEMERAL) -> str:
    name = machine.call(requests.create(path, data.encode(), OPEN, mode))
    return paths.join(paths.parent(path), name)


def _delete(machine: Client, path: str) -> None:
    with contextlib.suppress(ZkuiError):
        machine.call(requests.delete(path, ANY_VERSION))
