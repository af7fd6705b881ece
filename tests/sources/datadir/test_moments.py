"""Which moment a WHEN stands for, and which moments are refused."""

import shutil
import time
from datetime import UTC, datetime

import pytest

from tests.support.damage import flip, records_of
from tests.support.data_directories import zxid_of
from tests.support.log_records import bodies_in, write_log, zxid_in
from zkui.errors import InputError
from zkui.sources.datadir import directory as directory_module
from zkui.sources.datadir.directory import DataDirectory
from zkui.sources.datadir.moments import NoSuchMoment

MIDNIGHT = datetime(2025, 6, 2, tzinfo=UTC).timestamp()


@pytest.fixture(autouse=True)
def in_utc(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def retimed(recording_of, tmp_path):
    """Gives a real log in which zxid N was made `minute(N)` minutes after MIDNIGHT."""

    def make(minute=lambda zxid: zxid - 10):
        bodies = bodies_in(*recording_of("3.4").files("log"))[:40]
        times = (round((MIDNIGHT + 60 * minute(zxid_in(body))) * 1000) for body in bodies)
        write_log(tmp_path, [b[:20] + next(times).to_bytes(8) + b[28:] for b in bodies])
        return DataDirectory(tmp_path)

    return make


def resolve_at(directory, when, hours):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: MIDNIGHT + 3600 * hours)
        return directory.resolve(when).zxid


@pytest.mark.parametrize(
    ("when", "zxid"),
    [
        (None, 40),
        ("0X1f", 31),
        ("00:05", 15),
        ("00:04:59.999", 14),
        ("23:55", 5),
        ("00:55", 40),
        ("02:05+02:00", 15),
        ("2025-06-01T23:55Z", 5),
        ("2025-06-02", 10),
        ("-50m", 20),
    ],
)
def test_a_moment_is_the_last_transaction_made_by_then(retimed, when, zxid):
    assert resolve_at(retimed(), when, hours=1) == zxid


@pytest.mark.parametrize(
    ("when", "hours", "error"),
    [
        ("22:00", 1, r"starts after 2025-06-01 22:00:00\.\nIt holds .* to 0x28 \(2025-06-02 00:30"),
        ("00:05", 100, "as in 2025-06-02T00:05 or 2025-06-06T00:05"),
        ("2026-01-01", 1, "is in the future"),
        ("0x29", 1, "has no transaction 0x29"),
        ("0xffffffffffffffff", 1, "has no transaction"),
        ("31", 1, "a zxid as 0x31, or 0x1f if"),
        ("yesterday", 1, "is not a time"),
    ],
)
def test_a_refusal_says_what_to_type(retimed, when, hours, error):
    with pytest.raises(InputError, match=error):
        resolve_at(retimed(), when, hours)


def test_a_time_that_the_leaders_clock_passed_twice_is_refused(retimed):
    directory = retimed(lambda zxid: zxid if zxid <= 20 else zxid - 10)
    with pytest.raises(NoSuchMoment, match=r"0xf(,| and) 0x19"):
        resolve_at(directory, "00:15", hours=1)
    assert resolve_at(directory, "00:25", hours=1) == 35


@pytest.mark.parametrize("harm", ["gap", "checksum"])
def test_moments_after_lost_transactions_are_refused_until_a_snapshot(recording, tmp_path, harm):
    copy = recording.copy(tmp_path / "data")
    lost = copy.marks["set"]
    log = copy.files("log")[0]
    if harm == "gap":
        write_log(log.parent, [body for body in bodies_in(log) if zxid_in(body) != lost])
    else:
        flip(log, next(each for each in records_of(log) if each.zxid == lost).end - 1)
    directory = DataDirectory(copy.path)
    assert directory.tree(lost - 1).stored("/config/x").data == b'{"limit": 1}'
    with pytest.raises(NoSuchMoment, match=rf"(?s)lacks transactions.* to {lost - 1:#x} "):
        directory.resolve(hex(lost + 1))
    assert directory.resolve(None).zxid == copy.marks["end"]


def test_snapshots_without_their_logs_do_not_pass_for_the_last_moment(recording, tmp_path):
    for file in recording.files("snapshot"):
        shutil.copy(file, tmp_path)
    with pytest.raises(NoSuchMoment, match="--log-dir"):
        DataDirectory(tmp_path).resolve(None)
    assert DataDirectory(tmp_path, recording.path).resolve(None).zxid == recording.marks["end"]


def test_a_new_servers_empty_snapshot_does_not_either(recording_of, tmp_path):
    shutil.copy(recording_of("3.9").path / "version-2" / "snapshot.0", tmp_path)
    with pytest.raises(NoSuchMoment, match="--log-dir"):
        DataDirectory(tmp_path).resolve(None)


def test_a_snapshot_that_was_closed_to_save_memory_opens_again(recording, monkeypatch):
    monkeypatch.setattr(directory_module, "_MOST_NODES_KEPT", 0)
    directory, kept = DataDirectory(recording.path), {}
    for zxid in sorted(recording.trees, reverse=True):
        kept[zxid] = directory.tree(zxid)
    assert len({zxid_of(file) for file in recording.files("snapshot")}) > 2
    for zxid, seen in recording.trees.items():
        for tree in kept[zxid], directory.tree(zxid):
            assert tree.exists("/") == seen["/"].stat


def test_an_old_snapshot_that_is_finished_after_the_log_was_read_waits(recording_of, tmp_path):
    copy = recording_of("3.4").copy(tmp_path / "data")
    newest = copy.files("snapshot")[-1]
    content = newest.read_bytes()
    newest.write_bytes(content[:100])
    directory = DataDirectory(copy.path)
    newest.write_bytes(content)
    assert directory.tree(copy.marks["end"]).base.zxid < zxid_of(newest)
    directory.refresh()
    assert directory.tree(copy.marks["end"]).base.zxid == zxid_of(newest)
