"""ClickHouse numbers its parts with a counter. Where that starts again, new rows vanish."""

import pytest

from tests.support.clickhouse import PROGRAM, ClickHouse
from tests.support.transfers import succeed
from tests.support.witness import witness

pytestmark = pytest.mark.skipif(not PROGRAM.exists(), reason="ClickHouse is not unpacked.")

TABLE = "/clickhouse/events"


def insert(clickhouse, numbers):
    clickhouse.wait_until_idle()
    for number in numbers:
        clickhouse.query(f"INSERT INTO events (n) VALUES ({number})")


def rows(clickhouse):
    return list(map(int, clickhouse.query("SELECT n FROM events ORDER BY n")))


def test_a_replicated_table_is_moved_and_keeps_its_rows(server, server_39, other, root, tmp_path):
    clickhouse, file = ClickHouse(tmp_path / "clickhouse"), tmp_path / "clickhouse.yaml"
    first, second, third = other.create(f"{root}/first"), f"{root}/second", f"{root}/third"
    with clickhouse.running(server, first):
        engine = f"ReplicatedMergeTree('{TABLE}', 'one') ORDER BY n"
        clickhouse.query(f"CREATE TABLE events (n UInt32) ENGINE = {engine}")
        insert(clickhouse, range(5))
        # One merged part covers the numbers so far, and hides any new part that reuses one.
        clickhouse.query("OPTIMIZE TABLE events FINAL")
        clickhouse.query("ALTER TABLE events ADD COLUMN m UInt8, MODIFY ORDER BY (n, m)")
    assert other.exists(f"{first}{TABLE}/metadata").version == 1

    succeed("copy", f"{server.address}:{first}", f"{server_39.address}:{second}", "--yes")
    with witness(server_39) as far:
        assert far.exists(f"{second}{TABLE}/metadata").version == 1
    with clickhouse.running(server_39, second):
        insert(clickhouse, range(5, 8))
        assert rows(clickhouse) == list(range(8))

    succeed("export", f"{server_39.address}:{second}", "-o", file)
    succeed("import", file, f"{server.address}:{third}", "--yes")
    assert other.exists(f"{third}{TABLE}/metadata").version == 1
    with clickhouse.running(server, third):
        insert(clickhouse, range(8, 11))
        assert rows(clickhouse) == list(range(11))
