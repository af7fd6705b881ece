import json
import uuid
from urllib.parse import quote

import pytest

from tests.support.applications import json_of, register
from tests.support.commands import run_zkui
from tests.support.releases import ON_KEEPER
from tests.support.transfers import succeed
from tests.support.trees import OPS_ONLY, plant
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


def test_an_instance_that_gets_no_traffic_says_so(server, other, root):
    statuses = ["UP", "up", " ", None, "OUT_OF_SERVICE", "DOWN"]
    for number, status in enumerate(statuses):
        payload = {"metadata": {"instance_status": status}}
        register(other, f"{root}/services/pay/{number}", f"h{number}", payload=payload)
    register(other, f"{root}/services/pay/off", "h8", enabled=False)
    register(other, f"{root}/services/pay/on", "h9", enabled=True, payload={"metadata": 1})
    states = [one["state"] for one in json_of(server, "services", root)]
    assert states == [*["up"] * 4, "out of service", "down", "disabled", "up"]
    assert "\tout of service\n" in succeed("shell", server.address, "services", root).stdout


OFF = "override://h:1/a.B?category=configurators&disabled=true"


def dubbo_states(server, other, root, query, nodes):
    """Of a provider at h:1 with that query, and of a plain one at i:1."""
    urls = f"dubbo://h:1/a.B?application=shop&side=provider&{query}", "dubbo://i:1/a.B?x=y"
    plant(other, f"{root}/dubbo", {f"/a.B/providers/{quote(url, safe='')}": b"" for url in urls})
    plant(other, f"{root}/dubbo", nodes)
    return [one["state"] for one in json_of(server, "services", f"{root}/dubbo/a.B")]


@pytest.mark.parametrize(
    ("query", "overrides", "expected"),
    [
        ("enabled=false", [], "disabled up"),
        ("disabled=TRUE", [], "disabled up"),
        ("disabled=false&enabled=false", [], "up up"),
        ("", [OFF], "disabled up"),
        ("", [f"{OFF}&enabled=false", OFF.replace(":1", ":2"), f"{OFF}&version=2"], "up up"),
        ("", [f"{OFF}&application=other", f"{OFF}&~zone=eu", "override://", "[::"], "up up"),
        ("group=g&version=2", [f"{OFF}&group=g&version=2&application=shop"], "disabled up"),
        ("", [OFF.replace("h:1", "0.0.0.0"), OFF.replace("true", "false")], "up disabled"),
        ("", [f"{OFF}&priority=10", OFF.replace("true", "false&priority=9")], "disabled up"),
        ("disabled=false", [OFF.replace("override", "absent")], "up up"),
    ],
)
def test_dubbos_overrides_apply(server, other, root, query, overrides, expected):
    nodes = {f"/a.B/configurators/{quote(url, safe='')}": b"" for url in overrides}
    assert dubbo_states(server, other, root, query, nodes) == expected.split()


RULE = """configVersion: v2.7
enabled: true
configs:
- addresses: ['h:1']
  side: provider
  parameters: {disabled: true}
"""


@pytest.mark.parametrize(
    ("name", "rule", "expected"),
    [
        ("a.B:2:g", RULE, "disabled up"),
        ("shop", RULE, "disabled up"),
        ("a.B::", RULE.replace("'h:1'", "0.0.0.0"), "up disabled"),
        ("a.B:2:g", RULE.replace("enabled: true", "enabled: false"), "up up"),
        ("shop", f"{RULE}  services: [c.D]", "up up"),
        ("shop", f"{RULE}  services: [g/a.B:2]", "disabled up"),
        ("shop", RULE.replace("side: provider", "side: consumer"), "up up"),
        ("shop", RULE.replace("addresses", "providerAddresses"), "disabled up"),
        ("shop", "configs: [1, {parameters: 2}, {addresses: {}}]", "up up"),
        ("shop", "[" * 100_000, "up up"),
    ],
    ids=range(10),
)
def test_dubbos_rules_apply(server, other, root, name, rule, expected):
    nodes = {f"/config/dubbo/{name}.configurators": rule.encode()}
    assert dubbo_states(server, other, root, "group=g&version=2", nodes) == expected.split()
