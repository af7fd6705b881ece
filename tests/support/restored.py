"""Servers that start from a directory that zkui wrote, put in place as docs/recovery.md says."""

import contextlib
import shutil

from tests.support.releases import classpath_of
from tests.support.servers import Server
from zkui.connections.four_letter import four_letter


def replace_data(server, directory):
    """Moves a stopped server's data aside, and gives it the directory's."""
    data = server.folder / "data" / "version-2"
    if data.exists():
        data.rename(server.folder / "version-2.old")
    shutil.copytree(directory / "version-2", data)


@contextlib.contextmanager
def started_from(directory, release=None, **options):
    with Server(classpath=release and classpath_of(release), **options) as server:
        server.stop()
        replace_data(server, directory)
        server.start()
        yield server


def digest_mismatches(server):
    """How often the server's own digest differed from a snapshot's or its leader's."""
    figures = four_letter(server.endpoint, "mntr", via=None)
    return int(figures.split("zk_digest_mismatches_count")[1].split()[0])
