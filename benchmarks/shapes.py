"""Trees to work on. Each yields (path, data) or (path, data, acl), parents first."""

import json
import random

from tests.support.cluster_trees import kafka_nodes, kafka_topic
from zkui.znodes.acl import OPEN, READ, AclEntry

_LONG = "dubbo%3A%2F%2F10.0.0.1%3A20880%2Fcom.example.OrderService%3F" + "side%3Dprovider%26" * 11


def _value(chance):
    """110 bytes."""
    return b'{"host":"' + chance.randbytes(49).hex().encode() + b'"} '


def bushy(top, *widths, name="node-{}"):
    chance = random.Random(1)
    stack = [(top, 0)]
    while stack:
        path, level = stack.pop()
        yield path, _value(chance)
        if level < len(widths):
            stack += ((f"{path}/{name.format(n)}", level + 1) for n in range(widths[level]))


def deep(top, levels):
    chance = random.Random(1)
    for level in range(levels):
        yield top, _value(chance)
        top += f"/node-{level}"


def large_values(top, count):
    """JSON values of 1 MB, each with 20 small ones below it."""
    items = [{"id": n, "host": f"item {n}", "on": True} for n in range(21_500)]
    large = json.dumps(items).encode()
    for path, data in bushy(top, count, 20):
        yield path, large if path.count("/") == 2 else data


def many_acls(top, hundreds):
    for number, (path, data) in enumerate(bushy(top, hundreds, 99)):
        yield path, data, (*OPEN, AclEntry("ip", f"10.0.{number // 256}.{number % 256}", READ))


def long_names(top, hundreds):
    """Of about 250 characters, as Dubbo's are."""
    return bushy(top, hundreds, 99, name=_LONG + "node-{}")


def log(top, count):
    return bushy(top, count, name="log-{:010d}")


def clickhouse(top, tables):
    """1,000 nodes a table. Each has two replicas, of which the second has fallen behind."""
    entry = b"format version: 4\nsource replica: one\nblock_id: \nget\nall_1_1_0\n"
    yield top, b""
    for table in (f"{top}/table-{number}" for number in range(tables)):
        yield table, b""
        yield f"{table}/metadata", b"metadata format version: 1\nprimary key: n\n"
        for name in "columns", "block_numbers", "mutations", "log", "blocks", "replicas":
            yield f"{table}/{name}", b""
        yield from ((f"{table}/log/log-{n:010d}", entry) for n in range(300))
        yield from ((f"{table}/blocks/all_{n}_{n}", b"all_1_1_0") for n in range(200))
        for name, pointer, queued in ("one", b"300", 0), ("two", b"250", 20):
            yield (replica := f"{table}/replicas/{name}"), b""
            values = {"host": b"host: ch\n", "is_lost": b"0", "log_pointer": pointer}
            for key in *values, "is_active", "queue", "parts":
                yield f"{replica}/{key}", values.get(key, b"")
            yield from ((f"{replica}/queue/queue-{n:010d}", entry) for n in range(queued))
            yield from ((f"{replica}/parts/all_{n}_{n}_0", b"") for n in range(229))


def kafka(top, partitions):
    """Topics of 50 partitions, with three replicas on 30 brokers. One broker is down."""
    brokers, down = range(30), 29
    rings = [[(first + n) % len(brokers) for n in range(3)] for first in brokers]
    nodes = kafka_nodes(broker for broker in brokers if broker != down)
    for first in range(0, partitions, 50):
        assigned = (rings[n % len(rings)] for n in range(first, min(first + 50, partitions)))
        in_sync = ((ring, [broker for broker in ring if broker != down]) for ring in assigned)
        nodes |= kafka_topic(f"topic-{first}", [(ring, isr[0], isr) for ring, isr in in_sync])
    yield top, b""
    yield from ((top + path, data) for path, data in nodes.items())
