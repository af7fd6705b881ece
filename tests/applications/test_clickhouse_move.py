"""ClickHouse numbers its parts with a counter. Where that starts again, new rows vanish."""

import pytest

from tests.support.clickhouse import PROGRAM, ClickHouse
from tests.support.restored import replace_data
from tests.support.servers import Server
from tests.support.transfers import succeed
from tests.support.waiting import eventually
from tests.support.witness import witness

pytestmark = pytest.mark.skipif(not PROGRAM.exists(), reason="ClickHouse is not unpacked.")

TABLE = "/clickhouse/events"


@pytest.fixture
def servers():
    """Two of its own, since a ClickHouse that crashes leaves its session behind."""
    with Server() as near, Server() as far:
        yield near, far


def metadata_version(server, chroot):
    with witness(server) as kazoo:
        return kazoo.exists(f"{chroot}{TABLE}/metadata").version


def insert(clickhouse, numbers):
    clickhouse.wait_until_idle()
    for number in numbers:
        clickhouse.query(f"INSERT INTO events (n) VALUES ({number})")


def merge(clickhouse):
    """Gives how many parts are left. With FINAL, it fails if a background merge is under way."""
    clickhouse.query("OPTIMIZE TABLE events")
    return len(clickhouse.query("SELECT name FROM system.parts WHERE active AND table = 'events'"))


def rows(clickhouse):
    return list(map(int, clickhouse.query("SELECT n FROM events ORDER BY n")))


def test_a_replicated_table_is_moved_and_keeps_its_rows(servers, tmp_path):
    near, far = servers
    clickhouse, file = ClickHouse(tmp_path / "clickhouse"), tmp_path / "clickhouse.yaml"
    first, second, third = "/first", "/second", "/third"
    with witness(near) as kazoo:
        kazoo.create(first)
    with clickhouse.running(near, first):
        engine = f"ReplicatedMergeTree('{TABLE}', 'one') ORDER BY n"
        clickhouse.query(f"CREATE TABLE events (n UInt32) ENGINE = {engine}")
        insert(clickhouse, range(5))
        # One merged part covers the numbers so far, and hides any new part that reuses one.
        eventually(lambda: merge(clickhouse) == 1)
        clickhouse.query("ALTER TABLE events ADD COLUMN m UInt8, MODIFY ORDER BY (n, m)")
    assert metadata_version(near, first) == 1
    succeed("doctor", near.address)

    succeed("copy", f"{near.address}:{first}", f"{far.address}:{second}", "--yes")
    assert metadata_version(far, second) == 1
    with clickhouse.running(far, second):
        insert(clickhouse, range(5, 8))
        assert rows(clickhouse) == list(range(8))

    succeed("export", f"{far.address}:{second}", "-o", file)
    succeed("import", file, f"{near.address}:{third}", "--yes")
    assert metadata_version(near, third) == 1
    with clickhouse.running(near, third):
        insert(clickhouse, range(8, 11))
        assert rows(clickhouse) == list(range(11))

    succeed("export", near.address, "--snapshot", tmp_path / "moved")
    far.stop()
    replace_data(far, tmp_path / "moved")
    far.start()
    assert metadata_version(far, third) == 1
    with clickhouse.running(far, third):
        insert(clickhouse, range(11, 14))
        assert rows(clickhouse) == list(range(14))
