"""The nodes of Kafka, HBase and Hadoop, as their source writes them."""

import json
import struct


def _json(**fields):
    return json.dumps(fields, separators=(",", ":")).encode()


def kafka_nodes(brokers, controller=1, **controller_fields):
    nodes = {
        "/controller_epoch": b"7",
        "/brokers": b"",
        "/brokers/ids": b"",
        "/brokers/topics": b"",
    }
    if controller is not None:
        fields = {"timestamp": "1700000000000", "kraftControllerEpoch": -1, **controller_fields}
        nodes["/controller"] = _json(version=2, brokerid=controller, **fields)
    for n in brokers:
        fields = {"endpoints": [f"SSL://k{n}:9093"], "host": None, "port": -1, "rack": "a"}
        nodes[f"/brokers/ids/{n}"] = _json(version=5, **fields)
    return nodes


def kafka_topic(name, partitions, adding=None, removing=None):
    """Each partition is its replicas, its leader and its in-sync replicas."""
    top = f"/brokers/topics/{name}"
    assigned = {number: replicas for number, (replicas, _, _) in enumerate(partitions)}
    moves = {"adding_replicas": adding or {}, "removing_replicas": removing or {}}
    nodes = {top: _json(version=3, partitions=assigned, **moves), f"{top}/partitions": b""}
    for number, (_, leader, isr) in enumerate(partitions):
        nodes[f"{top}/partitions/{number}"] = b""
        state = _json(controller_epoch=7, leader=leader, version=1, leader_epoch=3, isr=isr)
        nodes[f"{top}/partitions/{number}/state"] = state
    return nodes


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number >> 7)


def message(*values):
    """A protobuf message whose fields are numbered from 1."""
    return b"".join(
        _varint(number * 8) + _varint(value)
        if isinstance(value, int)
        else _varint(number * 8 + 2) + _varint(len(value)) + value
        for number, value in enumerate(values, 1)
    )


def hbase_value(*values):
    writer = b"master:16000\x9a\xff\x00PBUF\x07"  # Its name, and eight bytes of salt.
    return struct.pack("!Bi", 0xFF, len(writer)) + writer + b"PBUF" + message(*values)


def hbase_server(name):
    host, port, started = name.split(",")
    return message(host.encode(), int(port), int(started))


def hbase_nodes(master, standbys, servers, meta, meta_state=3):
    nodes = {"/hbaseid": hbase_value(b"2f1c"), "/running": hbase_value(b"Tue Jan 05 2027")}
    nodes |= dict.fromkeys(["/rs", "/backup-masters", "/draining"], b"")
    if master:
        nodes["/master"] = hbase_value(hbase_server(master), 0, 16010)
    nodes["/meta-region-server"] = hbase_value(hbase_server(meta), 0, meta_state)
    nodes |= {f"/backup-masters/{n}": hbase_value(hbase_server(n), 0, 16010) for n in standbys}
    return nodes | {f"/rs/{name}": hbase_value(16030) for name in servers}


def name_node(name):
    return message(b"prod", name.encode(), f"{name}.example".encode(), 8020, 8019)


def plant_running(kazoo, top, nodes):
    """Like `plant`, but the nodes that a running process holds are ephemeral."""
    for path, data in nodes.items():
        parent, _, name = path.rpartition("/")
        is_held = name in ("controller", "master", "ActiveStandbyElectorLock")
        is_held |= parent.endswith(("/brokers/ids", "/rs", "/backup-masters", "/live_nodes"))
        kazoo.create(top + path, data, ephemeral=is_held, makepath=True)
