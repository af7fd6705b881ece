"""What the tests of apps, locks, services and properties share."""

import json

from tests.support.transfers import succeed
from zkui.applications.locks import find_locks
from zkui.applications.scan import Scan, text_of
from zkui.job import Job
from zkui.reports.apps import apps_report


def lines_under(client, top):
    """Each lock's kind and its contenders in order, by its path."""
    return {
        lock.path: (lock.kind, [f"{text_of(one.node)} {one.role}" for one in lock.contenders])
        for lock in find_locks(Scan(client, top), Job())
    }


def contend(kazoo, prefix, name, **options):
    options = {"ephemeral": True, "sequence": True, "makepath": True, **options}
    return kazoo.create(prefix, name.encode(), **options)


def register(kazoo, path, host, **fields):
    data = json.dumps({"name": "any", "address": host, "port": 80, "sslPort": None, **fields})
    kazoo.create(path, data.encode(), ephemeral=True, makepath=True)


def json_of(server, *words):
    return json.loads(succeed("shell", server.address, *words, "--json").stdout)


def parts_under(source, top):
    """What `apps --json` gives for each part of every system, by the part's name."""
    systems = apps_report(Scan(source, top), Job()).json()
    return {part["name"]: part for system in systems for part in system["parts"]}


def rows_of(server, path):
    """The name and state of each part of the one system that `apps` finds, trouble first."""
    (found,) = json_of(server, "apps", path)
    return [(part["name"], part["state"]) for part in found["parts"]]


def leaders_under(server, path):
    return [lock["contenders"][0]["identifier"] for lock in json_of(server, "locks", path)]
