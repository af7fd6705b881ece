"""The demo's persistent nodes. Its ephemeral ones belong to the sessions in activity.py."""

import itertools
from collections.abc import Iterator

from zkui.connections import requests
from zkui.connections.client import Client
from zkui.demo import sample_values as values
from zkui.znodes import acl, paths
from zkui.znodes.acl import OPEN, AclEntry

USER, PASSWORD = "ops", "demo"
"""The demo's login. It guards nothing but sample data."""

BROKERS = (1, 2, 3)
SERVICES = {"gateway": 2, "orders": 3, "payments": 2}
"""How many instances each has."""
LOCK = "/locks/invoice-run"
RATE_LIMIT = "/config/gateway/rate-limit"
ROUTES = "/config/gateway/routes"
DUBBO_INTERFACE = "com.example.inventory.StockService"
TABLE = "/clickhouse/tables/01/events"
WIDE = f"{TABLE}/log"
WIDTH = 100_000

_TOPICS = {"clicks": 12, "orders": 6, "payments": 3}
_CREATES_A_REQUEST = 1000

_OPS_WRITES = (
    AclEntry("digest", acl.digest_id(USER, PASSWORD), acl.ALL),
    AclEntry("world", "anyone", acl.READ),
)
_VAULT_ONLY = (AclEntry("digest", acl.digest_id("vault", "demo-vault"), acl.ALL),)
_ACLS = {
    "/config/payments,prod": _OPS_WRITES,
    "/config/payments,prod/datasource.properties": _OPS_WRITES,
    "/vault": _VAULT_ONLY,
    "/vault/signing-key": _VAULT_ONLY,
}

Node = tuple[str, str | bytes | None]


def populate(client: Client, width: int = WIDTH) -> None:
    """Build the tree on an empty server."""
    nodes = _with_parents(
        itertools.chain(
            _spring_config(), _kafka(), _others(), _table(width), _replication_log(width)
        )
    )
    creates = (
        requests.create(path, data.encode() if isinstance(data, str) else data, OPEN)
        for path, data in nodes
    )
    while batch := list(itertools.islice(creates, _CREATES_A_REQUEST)):
        client.call(requests.multi(batch))
    # Last, since a parent's ACL could forbid creating its children.
    for path, entries in _ACLS.items():
        client.call(requests.set_acl(path, entries, 0))


def make_a_mistake(client: Client) -> None:
    """Create a subtree and delete it, so that the past has something to restore."""
    routes = {
        ROUTES: values.compact(default="orders"),
        f"{ROUTES}/orders": values.compact(prefix="/api/orders", timeoutMs=2000),
        f"{ROUTES}/payments": values.compact(prefix="/api/payments", timeoutMs=5000),
    }
    for path, data in routes.items():
        client.call(requests.create(path, data.encode(), OPEN))
    for path in reversed(routes):
        client.call(requests.delete(path, 0))


def _with_parents(nodes: Iterator[Node]) -> Iterator[Node]:
    known = {paths.ROOT}
    for path, data in nodes:
        if paths.parent(path) not in known:
            missing = [above for above in paths.ancestors(path) if above not in known]
            known.update(missing)
            yield from ((above, b"") for above in reversed(missing))
        known.add(path)
        yield path, data


def _spring_config() -> Iterator[Node]:
    features = values.compact(
        checkout={"enabled": True, "rolloutPercent": 25, "regions": ["eu-west", "us-east"]},
        giftCards={"enabled": False, "owner": None},
    )
    yield "/config/application/features", features
    yield "/config/application/logging/level/root", "INFO"
    yield "/config/application/maintenance-notice", ""
    yield "/config/gateway/application.yml", values.GATEWAY_YAML
    yield RATE_LIMIT, values.rate_limit(1200)
    yield "/config/orders/db/pool", "20"
    yield "/config/orders/db/url", "jdbc:postgresql://db.example.com:5432/orders"
    yield "/config/orders/greeting", "ご注文ありがとうございます"
    yield "/config/orders/logback.xml", values.LOGBACK_XML
    yield "/config/payments,prod/datasource.properties", values.DATASOURCE_PROPERTIES


def _kafka() -> Iterator[Node]:
    yield "/brokers", None
    yield "/brokers/ids", None
    yield "/controller_epoch", "7"
    for topic, count in _TOPICS.items():
        replicas = {n: [*BROKERS[n % 3 :], *BROKERS[: n % 3]] for n in range(count)}
        yield f"/brokers/topics/{topic}", values.compact(version=3, partitions=replicas)
        for number, brokers in replicas.items():
            partition = f"/brokers/topics/{topic}/partitions/{number}"
            yield partition, None
            yield f"{partition}/state", values.kafka_partition_state(brokers)


def _others() -> Iterator[Node]:
    yield from ((f"/services/{name}", "") for name in SERVICES)
    yield from ((f"/dubbo/{DUBBO_INTERFACE}/{side}", None) for side in ("providers", "consumers"))
    yield LOCK, ""
    yield "/solr/collections/products/state.json", values.solr_state("products")
    yield from ((f"/solr/{name}", None) for name in ("live_nodes", "overseer_elect"))
    yield "/config/gateway/blocklist", values.gzipped_blocklist()
    yield "/config/orders/greeting-gbk", "感谢您的订购，我们将尽快发货。".encode("gbk")
    yield "/hbase/master", values.hbase_master()
    yield "/vault/signing-key", bytes(range(32))
    yield "/vault/status", values.compact(sealed=False, keyVersion=14)


def _table(width: int) -> Iterator[Node]:
    """A ClickHouse table, whose second replica has stopped."""
    yield f"{TABLE}/metadata", "metadata format version: 1\nprimary key: time\n"
    yield f"{TABLE}/columns", "columns format version: 1\n1 columns:\n`time` DateTime\n"
    yield f"{TABLE}/block_numbers", ""
    for replica, pointer in {"r1": width, "r2": width * 99 // 100}.items():
        yield f"{TABLE}/replicas/{replica}/log_pointer", str(pointer)
        yield f"{TABLE}/replicas/{replica}/queue", ""


def _replication_log(width: int) -> Iterator[Node]:
    for number in range(width):
        replica, part = f"r{number % 2 + 1}", f"all_{number}_{number}_0"
        entry = f"format version: 4\nsource replica: {replica}\nget\n{part}\n"
        yield f"{WIDE}/log-{number:010d}", entry
