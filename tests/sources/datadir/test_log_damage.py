"""Real logs that are cut, damaged, repeated or partly missing."""

import random
import struct
import tracemalloc

import pytest

from tests.support.log_records import (
    FILE_HEADER,
    bodies_in,
    framed,
    open_log,
    transactions,
    with_zxid,
    write_log,
    zxid_in,
)
from zkui.sources.datadir.logs import log_file, log_index
from zkui.sources.datadir.logs.log import Gap
from zkui.sources.datadir.records import DamagedFile

EPOCH = 1 << 32


@pytest.fixture(scope="module")
def bodies(recording_of):
    return bodies_in(*recording_of("3.9").files("log"))


@pytest.fixture(scope="module")
def whole(recording_of):
    return transactions(open_log(recording_of("3.9").path))


def offset_of(bodies, index):
    return len(FILE_HEADER + framed(*bodies[:index]))


def patch(file, offset, content):
    with file.open("r+b") as opened:
        opened.seek(offset)
        opened.write(content)


def test_any_changed_byte_loses_its_record_and_no_other(bodies, whole, tmp_path):
    file = write_log(tmp_path, bodies[:8])
    content, generator = file.read_bytes(), random.Random(1)
    for index in 0, 5, 7:
        for offset in range(offset_of(bodies, index), offset_of(bodies, index + 1)):
            patch(file, offset, bytes([content[offset] ^ 1 << generator.randrange(8)]))
            log = open_log(tmp_path)
            assert transactions(log) == whole[:index] + whole[index + 1 : 8]
            assert [(each.index, each.offset) for each in log.damage] == [
                (index, offset_of(bodies, index))
            ]
            assert log.gaps == ([Gap(5, 5, 7)] if index == 5 else [])
            patch(file, 0, content)


@pytest.mark.parametrize(("window", "rounds"), [(1500, 20), (log_file.WINDOW_BYTES, 60)])
def test_heavy_damage_never_gives_a_false_transaction(
    bodies, whole, tmp_path, monkeypatch, window, rounds
):
    monkeypatch.setattr(log_file, "WINDOW_BYTES", window)
    generator = random.Random(window)
    for _ in range(rounds):
        file = write_log(tmp_path, bodies)
        for _ in range(generator.choice([2, 5, 30])):
            size = generator.choice([1, 1, 4, 512])
            content = generator.choice([bytes(size), b"B" * size, generator.randbytes(size)])
            patch(file, generator.randrange(file.stat().st_size), content)
        log = open_log(tmp_path)
        content = file.read_bytes()
        intact = [each for each, body in zip(whole, bodies, strict=True) if framed(body) in content]
        assert transactions(log) == intact
        assert intact == whole or log.damage or log.partial_records


@pytest.mark.parametrize("tail", [b"", bytes(500)], ids=["cut", "preallocated"])
def test_part_of_a_record_at_the_end_is_not_damage(bodies, whole, tmp_path, tail):
    record = framed(bodies[5])
    for size in range(len(record)):
        write_log(tmp_path, bodies[:5], record[:size] + tail)
        log = open_log(tmp_path)
        assert (transactions(log), log.damage) == (whole[:5], [])
        assert len(log.partial_records) == any(record[:size])


def test_a_log_inside_an_unfinished_value_is_not_read(bodies, whole, tmp_path):
    inner = framed(*(with_zxid(body, zxid_in(body) + 5000) for body in bodies[:3]))
    record = framed(bodies[5][:32] + b"B" + inner + b"more" * 20)
    write_log(tmp_path, bodies[:5], record[:-30] + bytes(500))
    log = open_log(tmp_path)
    assert (transactions(log), log.damage, len(log.partial_records)) == (whole[:5], [], 1)


@pytest.mark.parametrize("length", [-1, 0, 31, 100_000_000, 2**31 - 1])
def test_a_false_length_allocates_nothing_large(bodies, whole, tmp_path, length):
    file = write_log(tmp_path, bodies[:8])
    patch(file, offset_of(bodies, 3) + 8, struct.pack(">i", length))
    patch(file, offset_of(bodies, 3) + 12 + 100_000_000, b"B")
    tracemalloc.start()
    try:
        log = open_log(tmp_path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 20_000_000
    assert transactions(log) == whole[:3] + whole[4:8]
    assert f"log.1 is damaged at byte {offset_of(bodies, 3)}: " in str(log.damage[0])


@pytest.mark.parametrize("copies", [1, 60])
def test_malformed_transactions_with_right_checksums(bodies, tmp_path, copies):
    """With many copies, lists are split by array operations rather than by a loop."""
    generator = random.Random(3)
    kinds = list({(body[28:32], len(body)): body for body in bodies}.values())
    changed = []
    for body in kinds * (60 // copies):
        place = generator.randrange(28, len(body))
        number = generator.choice([-2, -1, 0, 1, 2, 14, 77, 2**31 - 1, -(2**31)])
        cut, overwritten = body[: max(place, 32)], bytearray(body)
        overwritten[place : place + 4] = struct.pack(">i", number)
        changed.append(generator.choice([cut, bytes(overwritten), bytes(overwritten)]))
    for first in range(0, len(changed), 20):
        some = changed[first : first + 20] * copies
        write_log(tmp_path, [with_zxid(body, zxid) for zxid, body in enumerate(some, 1)])
        log = open_log(tmp_path)
        assert len(log) + len(log.damage) == len(some)
        steps = [step for each in transactions(log) for step in each.steps]
        assert steps == [log.step(row) for row in range(len(log.steps))]


@pytest.mark.parametrize(
    ("content", "is_damage"),
    [(b"", False), (b"ZKL", False), (b"text", True), (b"text " * 99, True), (bytes(99), True)],
)
def test_a_file_without_a_header(tmp_path, content, is_damage):
    (tmp_path / "log.1").write_bytes(content)
    log = open_log(tmp_path)
    assert (len(log), bool(log.damage), bool(log.partial_records)) == (0, is_damage, not is_damage)
    assert len(log.steps_below("/a")) == 0


def test_a_hopeless_file_is_given_up(bodies, tmp_path, monkeypatch):
    monkeypatch.setattr(log_index, "MAX_FAULTS", 3)
    file = write_log(tmp_path, bodies[:20])
    for index in range(1, 20, 2):
        patch(file, offset_of(bodies, index) + 14, b"\xee\xee\xee\xee")
    assert "the rest was not read" in open_log(tmp_path).damage[-1].cause


def test_a_file_whose_zxids_keep_falling_is_given_up(bodies, tmp_path, monkeypatch):
    monkeypatch.setattr(log_index, "MAX_FAULTS", 3)
    write_log(tmp_path, [*bodies[:5], *(with_zxid(body, 5) for body in bodies[5:])])
    damage = open_log(tmp_path).damage
    assert ["the rest was not read" in each.cause for each in damage] == [False] * 3 + [True]


def test_a_missing_file_is_a_gap(bodies, tmp_path):
    write_log(tmp_path, bodies[:5])
    write_log(tmp_path, bodies[9:])
    log = open_log(tmp_path)
    assert (log.gaps, log.damage) == ([Gap(5, 5, 10)], [])


def test_records_that_were_logged_twice_count_once(bodies, whole, tmp_path):
    write_log(tmp_path, bodies[:10] + bodies[8:20])
    write_log(tmp_path, bodies[12:15])
    write_log(tmp_path, bodies[17:])
    log = open_log(tmp_path)
    assert (transactions(log), log.gaps, log.damage) == (whole, [], [])


def test_another_transaction_with_the_same_zxid_replaces_the_overlap(bodies, whole, tmp_path):
    write_log(tmp_path, bodies[:10])
    write_log(tmp_path, [with_zxid(bodies[0], 6)])
    log = open_log(tmp_path)
    assert transactions(log) == [*whole[:5], whole[0]._replace(zxid=6)]
    assert (log.gaps, len(log.steps)) == ([Gap(5, 5, 6)], 4)
    assert "zxid 0x6 follows 0xa" in log.damage[0].cause


def test_digests_tell_whether_the_end_of_an_epoch_is_missing(bodies, whole, tmp_path):
    opening = max(index for index, each in enumerate(whole) if each.timeout)
    new_epoch = [with_zxid(body, EPOCH + n) for n, body in enumerate(bodies[opening:], 1)]
    write_log(tmp_path, new_epoch)
    write_log(tmp_path, bodies[:opening])
    assert open_log(tmp_path).epoch_changes == [(opening, opening, EPOCH + 1, True)]
    write_log(tmp_path, bodies[:10])
    log = open_log(tmp_path)
    assert (log.gaps, log.epoch_changes) == ([Gap(10, 10, EPOCH + 1)], [])


def test_an_epoch_that_starts_with_a_write_is_not_confirmed(bodies, tmp_path):
    write_log(tmp_path, [*bodies[:5], with_zxid(bodies[5], EPOCH + 1)])
    assert open_log(tmp_path).epoch_changes == [(5, 5, EPOCH + 1, False)]


def test_a_log_that_is_purged_while_open_is_still_read(bodies, whole, tmp_path):
    file = write_log(tmp_path, bodies)
    log = open_log(tmp_path)
    file.unlink()
    assert transactions(log) == whole


def test_more_logs_than_are_kept_open(bodies, whole, tmp_path, monkeypatch):
    monkeypatch.setattr(log_index, "_MAX_OPEN_FILES", 2)
    for first in range(0, len(bodies), 20):
        write_log(tmp_path, bodies[first : first + 20])
    assert transactions(open_log(tmp_path)) == whole


def test_a_log_that_is_cut_while_open_gives_an_error(bodies, tmp_path):
    write_log(tmp_path, bodies)
    log = open_log(tmp_path)
    write_log(tmp_path, bodies[:3], b"")
    for read in lambda: log.transaction(9), lambda: log.step(9), lambda: log.steps_below("/busy"):
        with pytest.raises(DamagedFile, match="cut or changed while open"):
            read()
