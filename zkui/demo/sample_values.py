"""Values and names in the shapes that real systems store."""

import gzip
import json
import struct
import time
import uuid
from urllib.parse import quote

from zkui.znodes.codecs import solr

SOLR_NODE = "solr1.example.com:8983_solr"

LOGBACK_XML = (
    '<configuration scan="true"><appender name="json" class="ch.qos.logback.core.ConsoleAppender">'
    '<encoder class="net.logstash.logback.encoder.LogstashEncoder"/></appender>'
    '<logger name="com.example.orders" level="DEBUG"/>'
    '<root level="INFO"><appender-ref ref="json"/></root></configuration>'
)

GATEWAY_YAML = """\
spring:
  cloud:
    gateway:
      routes:
        - id: orders
          uri: lb://orders
          predicates: [Path=/api/orders/**]
        - id: payments
          uri: lb://payments
          predicates: [Path=/api/payments/**]
          filters: [Retry=3]
server:
  port: 8443
"""

DATASOURCE_PROPERTIES = """\
# Sized for the evening peak.
spring.datasource.url=jdbc:postgresql://db.example.com:5432/payments
spring.datasource.username=payments
spring.datasource.hikari.maximum-pool-size=40
spring.datasource.hikari.connection-timeout=2000
"""


def compact(**fields: object) -> str:
    return json.dumps(fields, separators=(",", ":"))


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def rate_limit(per_second: int) -> str:
    return compact(perSecond=per_second, burst=2000, exempt=["10.0.0.0/8"], dryRun=False)


def service_instance(name: str, instance: uuid.UUID, address: str) -> str:
    return compact(
        name=name,
        id=str(instance),
        address=address,
        port=8080,
        sslPort=None,
        payload={"name": name, "metadata": {"instance_status": "UP"}},
        registrationTimeUTC=now_ms(),
        serviceType="DYNAMIC",
    )


def kafka_broker(number: int) -> str:
    host = f"kafka{number}.example.com"
    return compact(
        listener_security_protocol_map={"SSL": "SSL"},
        endpoints=[f"SSL://{host}:9093"],
        rack=f"eu-west-1{'abc'[number - 1]}",
        jmx_port=9999,
        host=host,
        port=9093,
        timestamp=str(now_ms()),
        version=5,
    )


def kafka_controller(broker: int) -> str:
    return compact(version=1, brokerid=broker, timestamp=str(now_ms()))


def kafka_partition_state(replicas: list[int]) -> str:
    return compact(controller_epoch=7, leader=replicas[0], version=1, leader_epoch=0, isr=replicas)


def dubbo_name(interface: str, side: str, address: str) -> str:
    scheme = "dubbo" if side == "provider" else "consumer"
    return quote(
        f"{scheme}://{address}/{interface}?anyhost=true&application=inventory-{side}&dubbo=2.0.2"
        f"&interface={interface}&methods=release,reserve,stockOf&release=3.2.9&side={side}"
        f"&timeout=3000&timestamp={now_ms()}",
        safe="",
    )


def gzipped_blocklist() -> bytes:
    networks = [f"203.0.113.{number}/32" for number in range(1, 40)]
    return gzip.compress(compact(updatedAt=now_ms(), networks=networks).encode(), mtime=0)


def solr_state(collection: str) -> bytes:
    replica = {"node_name": SOLR_NODE, "state": "active", "leader": "true"}
    shard = {"range": "80000000-7fffffff", "state": "active", "replicas": {"core_node2": replica}}
    return solr.wrap(compact(**{collection: {"shards": {"shard1": shard}}}).encode())


def hbase_master() -> bytes:
    """A marker, the writer's name, `PBUF`, then a protobuf message with a host and a port."""
    writer, host = b"master:16000", b"hbase1.example.com"
    server = b"\x0a" + bytes([len(host)]) + host + b"\x10\x80\x7d"
    message = b"\x0a" + bytes([len(server)]) + server + b"\x10\x00\x18\x8a\x7d"
    return struct.pack("!Bi", 0xFF, len(writer)) + writer + b"PBUF" + message
