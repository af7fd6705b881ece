"""Dubbo's GROUP/INTERFACE/providers and consumers, where each name is a percent-encoded URL.

A provider is disabled by its URL, by an override under INTERFACE/configurators, or by a YAML rule
under GROUP/config/dubbo.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote_plus

import yaml

from zkui import yaml_files
from zkui.applications.instances import DISABLED, Instance
from zkui.applications.scan import Scan, text_of
from zkui.applications.system import Registry, System
from zkui.errors import InputError
from zkui.job import Job
from zkui.znodes import paths
from zkui.znodes.node import Node

_NAME = "Dubbo"
_SIDES = {"providers": _NAME, "consumers": "Dubbo consumer"}
_URL = re.compile(r"([^:]*)://(?:[^/?]*@)?([^/?]+)[^?]*\??(.*)", re.DOTALL)
_ANY_HOST = "0.0.0.0"
_DEEPEST_RULE = 20


class _DubboUrl(NamedTuple):
    scheme: str
    address: str
    parameters: dict[str, str]


def _parse(name: str) -> _DubboUrl | None:
    if not (found := _URL.fullmatch(unquote_plus(name))):
        return None
    pairs = (pair.partition("=") for pair in found[3].split("&"))
    return _DubboUrl(found[1], found[2], {key: value for key, _, value in pairs if value})


def _candidates(parent: str, names: Sequence[str]) -> Sequence[str]:
    if paths.name(parent) not in _SIDES:
        return ()
    return [name for name in names if "%3A%2F%2F" in name.upper()]


def _describe(node: Node) -> Instance:
    side, url = paths.parent(node.path), _parse(paths.name(node.path))
    interface = unquote_plus(paths.name(paths.parent(side)))
    return Instance(_SIDES[paths.name(side)], interface, url.address if url else None, node)


def _mark_disabled(scan: Scan, instances: list[Instance], job: Job) -> list[Instance]:
    providers = {
        one.node.path: url
        for one in instances
        if one.system == _NAME and (url := _parse(paths.name(one.node.path)))
    }
    listed = scan.list_children(set(map(_overrides_path, providers)), job)
    overrides = {
        path: sorted(filter(None, map(_parse, names)), key=_rank) for path, names in listed
    }
    wanted = {rule for path, url in providers.items() for rule in _rule_paths(path, url)}
    rules = {path: list(_rule_items(node)) for path, node in scan.read(wanted, job).items()}
    disabled = set()
    for path, url in providers.items():
        value = url.parameters.get("disabled")
        for override in overrides.get(_overrides_path(path), ()):
            if _override_applies(override, url) and (override.scheme == "override" or not value):
                value = override.parameters["disabled"]
        for rule in _rule_paths(path, url):
            for item in rules.get(rule, ()):
                if _item_applies(item, url, _interface(path)):
                    value = item["parameters"]["disabled"]
        if _is_true(value) if value else not _is_true(url.parameters.get("enabled", "true")):
            disabled.add(path)
    return [one._replace(state=DISABLED) if one.node.path in disabled else one for one in instances]


def _is_true(value: object) -> bool:
    return str(value).lower() == "true"


def _interface_path(provider: str) -> str:
    return paths.parent(paths.parent(provider))


def _interface(provider: str) -> str:
    return unquote_plus(paths.name(_interface_path(provider)))


def _overrides_path(provider: str) -> str:
    return paths.join(_interface_path(provider), "configurators")


def _rank(override: _DubboUrl) -> tuple[bool, int]:
    """The last wins: one for a host over one for all, and then the higher priority."""
    priority = override.parameters.get("priority", "")
    number = int(priority) if re.fullmatch(r"-?[0-9]{1,10}", priority) else 0
    return not override.address.startswith(_ANY_HOST), number


def _covers(address: object, provider: _DubboUrl) -> bool:
    port = provider.address.rpartition(":")[2]
    return address in (provider.address, _ANY_HOST, f"{_ANY_HOST}:*", f"{_ANY_HOST}:{port}")


def _override_applies(override: _DubboUrl, provider: _DubboUrl) -> bool:
    """Whether it sets `disabled` for this provider. A key with a tilde is a condition."""
    theirs, own = override.parameters, provider.parameters
    conditions = {key: value for key, value in theirs.items() if key.startswith("~")}
    conditions |= {"application": theirs.get("application", "*")}
    return (
        override.scheme in ("override", "absent")
        and "disabled" in theirs
        and _is_true(theirs.get("enabled", "true"))
        and _covers(override.address, provider)
        and all(theirs.get(key) == own.get(key) for key in ("group", "version"))
        and all(value in ("*", own.get(key.lstrip("~"))) for key, value in conditions.items())
    )


def _rule_paths(path: str, provider: _DubboUrl) -> Iterator[str]:
    """The application's rule, and then the service's, which wins."""
    folder, own = (
        paths.join(paths.parent(_interface_path(path)), "config/dubbo"),
        provider.parameters,
    )
    service = f"{_interface(path)}:{own.get('version', '')}:{own.get('group', '')}"
    for key in (own.get("application", ""), service):
        if key and key.isprintable() and key.isascii() and "/" not in key:
            yield f"{folder}/{key}.configurators"


def _rule_items(node: Node) -> Iterator[dict[str, Any]]:
    """The items that set `disabled`, whoever the consumer is."""
    try:
        # It refuses what is nested too deeply to load.
        yaml_files.compose(text := text_of(node), node.path, _DEEPEST_RULE)
        rule = yaml.load(text, yaml.CBaseLoader)
    except (InputError, yaml.YAMLError):
        return
    if not isinstance(rule, dict) or not isinstance(rule.get("configs"), list):
        return
    for item in rule["configs"]:
        match item:
            case {"parameters": {"disabled": str()}} if not item.keys() & {"match", "applications"}:
                switch = rule if item.get("type", "general") == "general" else item
                if switch.get("enabled", "true") in ("true", "True", "TRUE"):
                    yield item


def _item_applies(item: dict[str, Any], provider: _DubboUrl, interface: str) -> bool:
    def listed(key: str, default: str) -> list[object]:
        return item[key] if isinstance(item.get(key), list) and item[key] else [default]

    group, version = (provider.parameters.get(key) for key in ("group", "version"))
    service = (f"{group}/" if group else "") + interface + (f":{version}" if version else "")
    addresses, host = listed("addresses", _ANY_HOST), provider.address.rpartition(":")[0]
    if item.get("side") == "consumer" and _ANY_HOST not in addresses:
        return False  # They are the addresses of some consumers.
    return any(name in ("*", service) for name in listed("services", "*")) and all(
        any(address == host or _covers(address, provider) for address in each)
        for each in (addresses, listed("providerAddresses", _ANY_HOST))
    )


SYSTEM = System(_NAME, registry=Registry(_candidates, _describe, _mark_disabled))
