"""zkui clients with unusual profiles."""

import contextlib

from tests.support.waiting import PATIENCE
from zkui.connections import requests
from zkui.connections.client import Client
from zkui.connections.profile import Credentials, Login, Profile, Secret
from zkui.connections.requests import Mode
from zkui.znodes import acl


def client_of(*endpoints, login=None, key_password=None, **settings):
    """Not yet connected. `login` is "user:password"; `events` collects what listeners hear."""
    user, _, password = (login or "").partition(":")
    settings = {"connect_timeout": PATIENCE, "digest": login and Login(user), **settings}
    credentials = Credentials(login and Secret(password), key_password and Secret(key_password))
    client = Client(Profile("test", endpoints, **settings), credentials)
    client.events = []
    client.listeners.append(client.events.append)
    return client


@contextlib.contextmanager
def impatient(client, seconds):
    """A short timeout, only for the calls that are meant to miss it."""
    usual = client.session.profile
    client.session.profile = usual._replace(timeout=seconds)
    try:
        yield
    finally:
        client.session.profile = usual


def logins_of(client, scheme):
    """The users that the server takes the session for. It spells them out in an `auth` ACL."""
    name = client.call(requests.create("/me", b"", acl.parse("auth::cdrwa"), Mode.SEQUENTIAL))
    entries, _ = client.get_acl(f"/{name}")
    client.call(requests.delete(f"/{name}", requests.ANY_VERSION))
    return [entry.id.partition(":")[0] for entry in entries if entry.scheme == scheme]
