"""The whole demo: a server, the sample tree and its activity."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from zkui.connections import requests
from zkui.connections.capabilities import Capability
from zkui.connections.client import Client
from zkui.connections.profile import Login, PasswordSource, Profile, Secret
from zkui.demo import sample
from zkui.demo.activity import PINS, Activity
from zkui.demo.ensemble import Ensemble
from zkui.demo.installation import find_classpath, release_of
from zkui.demo.server import Server
from zkui.ensemble.membership import CONFIG
from zkui.znodes import acl


class Demo(NamedTuple):
    profile: Profile
    data_directory: Path
    """That of its server, or of its first member."""


@contextlib.contextmanager
def running_demo(width: int = sample.WIDTH, *, ensemble: bool = False) -> Iterator[Demo]:
    """Run the demo. `width` is the child count of the wide node."""
    with Ensemble() if ensemble else Server() as running:
        if isinstance(running, Ensemble):
            _allow_reconfiguring(running)
            servers = list(running.members.values())
        else:
            servers = [running]
        anonymous = Profile("demo", tuple(server.endpoint for server in servers))
        with Client(anonymous) as client:
            sample.populate(client, width)
            sample.make_a_mistake(client)
        with Activity(anonymous):
            password = PasswordSource(literal=Secret(sample.PASSWORD))
            profile = anonymous._replace(digest=Login(sample.USER, password))
            yield Demo(profile, servers[0].folder / "data")


def demo_pins() -> tuple[str, ...]:
    """The subtrees to pin at the start, which takes ZooKeeper 3.6."""
    return PINS if release_of(find_classpath()) >= (3, 6) else ()


def _allow_reconfiguring(ensemble: Ensemble) -> None:
    """The demo's user may reconfigure, yet is bound by the sample's ACLs."""
    user = acl.digest_id(sample.USER, sample.PASSWORD)
    entries = acl.parse(f"world:anyone:r,digest:{user}:rw")
    with Client(ensemble.super_profile, ensemble.super_credentials) as client:
        if client.supports(Capability.CONTAINERS):
            client.call(requests.set_acl(CONFIG, entries, requests.ANY_VERSION))
