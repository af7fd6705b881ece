import json
import uuid
from urllib.parse import quote

from tests.support.applications import json_of, register
from tests.support.commands import run_zkui
from tests.support.releases import ON_KEEPER
from tests.support.trees import OPS_ONLY
from tests.support.waiting import eventually


def test_every_system_is_found(server, other, root):
    spring = {"@class": "org.springframework.cloud.zookeeper.discovery.ZookeeperInstance"}
    register(other, f"{root}/services/pay/any-id", "10.0.0.1", payload=spring)
    register(other, f"{root}/odd/mail/{uuid.uuid4()}", "::1", sslPort=443)
    url = quote("dubbo://bob:pw@10.0.0.2:20880/a.Stock?side=provider", safe="")
    broker = json.dumps({"host": None, "port": -1, "endpoints": ["SSL://k1:9093"]}).encode()
    for path, data in {
        f"/dubbo/a.Stock/providers/{url}": b"",
        "/kafka/brokers/ids/1": broker,
        "/search/live_nodes/s_1:8983_solr": b"",
        f"/tables/{uuid.uuid4()}": b"{}",
    }.items():
        other.create(root + path, data, ephemeral=True, makepath=True)
    found = json_of(server, "services", root)
    assert [(one["system"], one["service"], one["address"]) for one in found] == [
        ("Curator", "mail", "[::1]:443"),
        ("Dubbo", "a.Stock", "10.0.0.2:20880"),
        ("Kafka", "broker 1", "k1:9093"),
        ("Solr", "search", "s_1:8983"),
        ("Spring Cloud", "pay", "10.0.0.1:80"),
    ]
    assert {one["session"] for one in found} == {hex(other.client_id[0])}

    def owners():
        """They are left out whenever the server takes 2 s to list its clients."""
        return {str(one["owner"]).partition(":")[0] for one in json_of(server, "services", root)}

    if not ON_KEEPER:
        eventually(lambda: owners() == {"127.0.0.1"})


def test_bad_registrations_hide_no_others(server, other, root):
    register(other, f"{root}/services/pay/good", "10.0.0.1")
    spoilt = [b"\xff", b"[" * 100_000, b"[]", b"\x1f\x8b\x08", b'{"name":1,"address":[],"port":{}}']
    for number, data in enumerate(spoilt):
        other.create(f"{root}/services/pay/bad{number}", data, ephemeral=True)
    other.create(f"{root}/services/pay/hidden", acl=OPS_ONLY, ephemeral=True)
    result = run_zkui("shell", server.address, "services", root)
    addresses = [line.split("\t")[2] for line in result.stdout.splitlines() if line[0] != "#"]
    assert addresses == ["malformed"] * len(spoilt) + ["unknown", "10.0.0.1:80"]
    assert result.returncode == 1
    assert "pay/hidden" in result.stderr
