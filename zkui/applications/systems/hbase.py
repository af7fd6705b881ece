"""An HBase cluster's masters and region servers, and where its hbase:meta is."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from zkui.applications.instances import Instance, host_and_port
from zkui.applications.overview import Condition, Overview, Part, problems
from zkui.applications.scan import Listed, Scan
from zkui.applications.system import Registry, System, TreeLayout
from zkui.job import Job
from zkui.znodes import paths, units
from zkui.znodes.codecs import hbase, protobuf
from zkui.znodes.node import Node, Presence

_NAME = "HBase"
_SERVER_NAME = re.compile(r"([^,]+),([0-9]{1,5}),([0-9]{1,13})")
"""The host, the port, and the time at which the process started."""
_META = "meta-region-server"
_KEYS = ("hbaseid", "master", _META, "running")
_FOLDERS = ("rs", "backup-masters", "draining")
_OPEN = 3
_REGION_STATES = {0: "offline", 1: "opening", 2: "opening", 4: "closing", 5: "closing", 6: "closed"}


def _claim(path: str, names: Sequence[str]) -> Collection[str]:
    if "hbaseid" in names and "rs" in names:
        return *_KEYS, *_FOLDERS, "table", "splitWAL", "replication", "region-in-transition"
    return ()


def _leader_key(path: str, names: Sequence[str]) -> str | None:
    return "master" if _claim(path, names) and "master" in names else None


def _read(scan: Scan, roots: list[Listed], job: Job) -> Overview | None:
    places = sorted(path for path, _ in roots)
    nodes = scan.read((paths.join(path, key) for path in places for key in _KEYS), job)
    listed = dict(scan.list_children((paths.join(p, f) for p in places for f in _FOLDERS), job))
    parts: list[Part] = []
    for path in places:
        keys = {key: node for key in _KEYS if (node := nodes.get(paths.join(path, key)))}
        folders = {f: sorted(listed[at]) for f in _FOLDERS if (at := paths.join(path, f)) in listed}
        has_server = any(map(_SERVER_NAME.fullmatch, folders.get("rs", ())))
        if has_server or any(hbase.fields_in(node.data or b"") for node in keys.values()):
            parts += _cluster_parts(scan, path, keys, folders)
    if not parts:
        return None
    kinds = Counter(part.facts["kind"] for part in parts if part.facts.get("address"))
    totals = ", ".join(units.count(kinds[kind], kind) for kind in ("master", "region server"))
    return Overview(f"{totals}: {problems(parts) or 'all up'}", parts)


def _cluster_parts(
    scan: Scan, root: str, keys: Mapping[str, Node], folders: Mapping[str, Sequence[str]]
) -> Iterator[Part]:
    def part(kind: str, server: str, state: str, condition: Condition, relative: str) -> Part:
        found = _SERVER_NAME.fullmatch(server)
        address = host_and_port(found[1], found[2]) if found else None
        started = int(found[3]) if found else None
        age = scan.seconds_since(started) if started else None
        summary = kind if age is None else f"{kind}, started {units.span(age)} ago"
        facts = {"kind": kind, "address": address, "started": started}
        path = paths.join(root, relative) if relative else root
        return Part(root, address or server or "-", state, condition, summary, path, facts)

    def listed(kind: str, folder: str, well: str, draining: Collection[str] = ()) -> Iterator[Part]:
        for name in folders.get(folder, ()):
            state = "draining" if name in draining else well
            state = state if _SERVER_NAME.fullmatch(name) else "unknown"
            condition = Condition.OK if state == well else Condition.WARNING
            yield part(kind, name, state, condition, f"{folder}/{name}")

    if "running" not in keys:
        yield part("cluster", "", "shut down", Condition.TROUBLE, "")
    if "master" not in keys:
        yield part("master", "", "missing", Condition.TROUBLE, "")
    elif master := _server_in(keys["master"]):
        yield part("master", master, "active", Condition.OK, "master")
    else:
        yield part("master", "", "unknown", Condition.WARNING, "master")
    yield from listed("master", "backup-masters", "standby")
    if _META in keys:
        server, state = _meta_state(keys[_META], folders.get("rs"))
        conditions = {"open": Condition.OK, "unknown": Condition.WARNING}
        meta = part("region", server, state, conditions.get(state, Condition.TROUBLE), _META)
        yield meta._replace(name="hbase:meta", summary=f"on {meta.name}" if server else "")
    if folders.get("rs") == []:
        yield part("region server", "", "missing", Condition.TROUBLE, "rs")
    yield from listed("region server", "rs", "up", set(folders.get("draining", ())))


def _server_in(node: Node) -> str:
    """The ServerName that is the first field of the node's message, as text. Empty if none is."""
    match protobuf.by_number(hbase.fields_in(node.data or b"").get(1)):
        case {1: bytes(host), 2: int(port), **rest}:
            started = rest.get(3) if isinstance(rest.get(3), int) else 0
            name = f"{host.decode(errors='replace')},{port},{started!r}"
            return name if _SERVER_NAME.fullmatch(name) else ""
    return ""


def _meta_state(node: Node, live: Sequence[str] | None) -> tuple[str, str]:
    """The server that has hbase:meta, and the region's state."""
    server, state = _server_in(node), hbase.fields_in(node.data or b"").get(3, _OPEN)
    if not server or not isinstance(state, int):
        return server, "unknown"
    if state != _OPEN:
        return server, _REGION_STATES.get(state, "not open")
    # A server that has restarted has another name, and no regions.
    is_dead = live is not None and server.lower() not in map(str.lower, live)
    return server, "on a dead server" if is_dead else "open"


def _candidates(parent: str, names: Sequence[str]) -> Sequence[str]:
    is_live_list = paths.name(parent) == "rs" and not parent.endswith("/replication/rs")
    return list(filter(_SERVER_NAME.fullmatch, names)) if is_live_list else ()


def _describe(node: Node) -> Instance | None:
    if node.presence is Presence.PERSISTENT:
        return None
    host, port, _ = paths.name(node.path).split(",")
    return Instance(_NAME, "region server", host_and_port(host, port), node)


SYSTEM = System(
    _NAME,
    layout=TreeLayout(_claim, _read),
    registry=Registry(_candidates, _describe),
    leader_key=_leader_key,
    leader_label=_server_in,
)
