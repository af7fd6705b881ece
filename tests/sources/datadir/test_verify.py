"""`zkui verify`. What it says of a server's start is checked by starting one."""

import functools
import json
import shutil
import struct

import pytest

from tests.support import damage
from tests.support.commands import run_zkui
from tests.support.data_directories import (
    LOGIN,
    SETTINGS,
    Recorder,
    read_tree,
    record,
    zxid_of,
)
from tests.support.releases import classpath_of
from tests.support.servers import Ensemble, Server
from tests.support.witness import witness
from zkui.demo.server import StartError
from zkui.sources.datadir.directory import DataDirectory
from zkui.sources.datadir.verification import verify

EXACT, LOSES, FAILS = "exact", "loses", "fails"


def newest(recording, kind):
    return recording.files(kind)[-1]


def last_create(recording):
    """The log and the record of /config/x's second creation. Two more writes follow it."""
    log = newest(recording, "log")
    zxid = recording.marks["created again"]
    return log, next(each for each in damage.records_of(log) if each.zxid == zxid)


def nothing(recording):
    pass


def cut_snapshot(recording):
    damage.cut(newest(recording, "snapshot"), 300)


def make_node_look_ephemeral(recording):
    """Flips a bit in the owner of /busy, after its value, ACL key and 44 bytes of stat."""
    snapshot = newest(recording, "snapshot")
    damage.flip(snapshot, snapshot.read_bytes().index(b"\4busy") + 5 + 8 + 44 + 7)


def remove_newest_snapshot(recording):
    newest(recording, "snapshot").unlink()


def flip_every_snapshot(recording):
    for snapshot in recording.files("snapshot"):
        damage.flip(snapshot, 10)


def remove_snapshots(recording):
    for snapshot in recording.files("snapshot"):
        snapshot.unlink()


def flip_first_log(recording):
    damage.flip(recording.files("log")[0], 40)


def flip_last_log(recording):
    log, where = last_create(recording)
    damage.flip(log, where.end - 1)


def flip_log_before_snapshot(recording):
    """The server reads this record only to skip it."""
    zxid = zxid_of(newest(recording, "snapshot"))
    damage.flip([log for log in recording.files("log") if zxid_of(log) <= zxid][-1], 40)


def flip_end_mark(recording):
    log, where = last_create(recording)
    damage.flip(log, where.end)


def set_length(length, recording):
    log, where = last_create(recording)
    damage.overwrite(log, where.length, struct.pack(">i", length))


def cut_last_record(recording):
    """As a crash does. The record was never acknowledged."""
    log = newest(recording, "log")
    where = damage.records_of(log)[-1]
    damage.overwrite(log, where.end + 1, log.read_bytes()[where.start : where.end - 5])


def add_log(content, recording):
    (recording.path / "version-2" / f"log.{recording.marks['end'] + 1:x}").write_bytes(content)


def remove_needed_log(recording):
    log = [log for log in recording.files("log") if zxid_of(log) <= recording.marks["deleted"]][-1]
    for snapshot in recording.files("snapshot"):
        if zxid_of(snapshot) >= recording.marks["quota"]:
            snapshot.unlink()
    log.unlink()


def remove_old_log(recording):
    recording.files("log")[1].unlink()


def cut_snapshots_without_logs(recording):
    for file in recording.files("log"):
        file.unlink()
    for file in recording.files("snapshot"):
        damage.cut(file, 100)


def case(change, outcome, words, releases=("3.8",), name=None):
    label = name or change.__name__
    return [pytest.param(r, change, outcome, words, id=f"{label}-{r}") for r in releases]


ALL = "3.4", "3.8", "3.9"
CASES = [
    *case(nothing, EXACT, ""),
    *case(cut_snapshot, EXACT, "cut short", ["3.4", "3.9"]),
    *case(make_node_look_ephemeral, LOSES, "Move that file away", ALL),
    *case(remove_newest_snapshot, EXACT, "", ["3.9"]),
    *case(flip_every_snapshot, FAILS, "No snapshot can be loaded", ALL),
    *case(remove_snapshots, EXACT, "snapshot.trust.empty", ["3.4"]),
    *case(remove_snapshots, FAILS, "snapshot.trust.empty", ["3.8", "3.9"]),
    *case(cut_snapshots_without_logs, LOSES, "empty tree"),
    *case(flip_first_log, EXACT, "checksum"),
    *case(flip_last_log, FAILS, "CRC check failed", ALL),
    *case(flip_log_before_snapshot, FAILS, "CRC check failed", ALL),
    *case(flip_end_mark, LOSES, "the rest of", ["3.4", "3.9"]),
    *case(functools.partial(set_length, 0), LOSES, "the rest of", name="no_length"),
    *case(functools.partial(set_length, 20), LOSES, "the rest of", name="short_length"),
    *case(functools.partial(set_length, 900_000), LOSES, "the rest of", name="long_length"),
    *case(functools.partial(set_length, 2**31 - 1), FAILS, "Unreasonable length", name="huge"),
    *case(functools.partial(set_length, -2), FAILS, "Unreasonable length", name="negative"),
    *case(cut_last_record, EXACT, "half"),
    *case(functools.partial(add_log, b""), FAILS, "is empty", ["3.4", "3.8"], name="empty_log"),
    *case(functools.partial(add_log, bytes(99)), FAILS, "magic", name="log_of_zeros"),
    *case(remove_needed_log, LOSES, "missing", ["3.4", "3.9"]),
    *case(remove_old_log, EXACT, "missing"),
]


def boot(recording, java_options=(), **settings):
    """The tree that a server has after starting from the directory, or None if it fails."""
    server = Server(settings, java_options, classpath=classpath_of(recording.release))
    try:
        server.launch()
        server.stop()
        shutil.rmtree(server.folder / "data")
        shutil.copytree(recording.path, server.folder / "data")
        server.start()
        with witness(server, auth_data=LOGIN) as kazoo:
            return read_tree(kazoo)[1]
    except StartError:
        return None
    finally:
        server.close()


def outcome_of(start):
    return FAILS if not start.will_start else EXACT if start.is_complete else LOSES


def text_of(verification):
    return "\n".join(finding.text for finding in verification.findings)


def verify_json(*words):
    result = run_zkui("verify", "--json", *words)
    assert result.stderr == ""
    return result.returncode, json.loads(result.stdout)


@pytest.mark.parametrize(("release", "change", "outcome", "words"), CASES)
def test_a_server_starts_as_predicted(recording_of, tmp_path, release, change, outcome, words):
    recording = recording_of(release).copy(tmp_path / "data")
    change(recording)

    found = verify(DataDirectory(recording.path))
    tree = boot(recording)

    whole = recording.trees[recording.marks["end"]]
    assert outcome == (FAILS if tree is None else EXACT if tree == whole else LOSES)
    assert outcome_of(found.start) == outcome
    assert words in text_of(found)
    assert found.problems or outcome == EXACT


def test_a_sound_directory(recording):
    end = hex(recording.marks["end"])
    status, report = verify_json(recording.path)

    assert (status, report["ok"], report["findings"]) == (0, True, [])
    assert report["start"] == {
        "will_start": True,
        "is_complete": True,
        "snapshot": newest(recording, "snapshot").name,
        "zxid": hex(damage.records_of(newest(recording, "log"))[-1].zxid),
    }
    assert [span["last"]["zxid"] for span in report["moments"]] == [end]
    assert bool(report["digests_matched"]) == (recording.release != "3.4")
    assert {file["name"] for file in report["files"]} == {f.name for f in recording.files("*")}

    text = run_zkui("verify", recording.path).stdout
    assert "A server will start" in text
    assert end in text


@pytest.mark.parametrize("method", ["gz", "snappy"])
def test_compressed_snapshots(tmp_path, method):
    setting = {"snapshot.compression.method": method}
    recording = record("3.9", tmp_path / "data", setting)
    damage.cut(newest(recording, "snapshot"), 100)

    assert outcome_of(verify(DataDirectory(recording.path)).start) == EXACT
    assert boot(recording) == recording.trees[recording.marks["end"]]


@pytest.mark.parametrize(
    ("change", "status"),
    [(cut_snapshot, 0), (cut_last_record, 0), (remove_old_log, 0), (flip_first_log, 1)],
)
def test_what_crashes_and_purges_leave_is_no_failure(recording_of, tmp_path, change, status):
    recording = recording_of("3.9").copy(tmp_path / "data")
    change(recording)

    assert run_zkui("verify", recording.path).returncode == status


def test_a_tree_that_differs_from_the_servers_digest(recording_of, tmp_path):
    recording = recording_of("3.9").copy(tmp_path / "data")
    damage.forge(newest(recording, "log"), b"again", b"AGAIN")

    status, report = verify_json(recording.path)

    assert status == 1
    assert not report["start"]["is_complete"]
    assert "digest" in report["findings"][0]["text"]
    assert boot(recording)["/config/x"].data == b"AGAIN"


@pytest.mark.parametrize(
    ("release", "size", "starts"),
    [("3.4", 1_100_000, False), ("3.9", 1_100_000, True), ("3.9", 2_200_000, False)],
)
def test_a_transaction_over_the_default_limit(tmp_path, release, size, starts):
    raised = ["-Djute.maxbuffer=4000000"]
    with Server(SETTINGS, raised, classpath=classpath_of(release)) as server:
        with witness(server) as kazoo:
            kazoo.create("/big", bytes(size))
            kazoo.delete("/big")
            recording = Recorder(server, kazoo).recording
        server.stop()
        recording = recording.copy(tmp_path / "data")

    status, report = verify_json(recording.path)

    assert (status == 0) == report["start"]["will_start"] == bool(boot(recording)) == starts
    assert any("jute.maxbuffer" in f["text"] and "/big" in f["text"] for f in report["findings"])
    assert verify_json(recording.path, "--max-buffer", "4000000")[0] == 0
    assert boot(recording, raised)


@pytest.fixture(scope="module")
def member(recording_of, tmp_path_factory):
    """The directory of an ensemble's only voter, in epoch 1."""
    make_server = functools.partial(Server, classpath=classpath_of("3.9"))
    with Ensemble(1, 0, make_server=make_server) as ensemble:
        with witness(ensemble.members[1]) as kazoo:
            kazoo.create("/node")
            recording = Recorder(ensemble.members[1], kazoo).recording
        ensemble.members[1].stop()
        yield ensemble, recording.copy(tmp_path_factory.mktemp("member") / "data")


@pytest.mark.parametrize(
    ("files", "starts"),
    [
        ({}, True),
        ({"currentEpoch": None, "acceptedEpoch": None}, True),
        ({"currentEpoch": "1\r\n"}, True),
        ({"currentEpoch": "0"}, False),
        ({"currentEpoch": "0", "currentEpoch.tmp": "1"}, True),
        ({"currentEpoch": "5"}, False),
        ({"currentEpoch": "5", "acceptedEpoch": None}, False),
        ({"acceptedEpoch": ""}, False),
        ({"currentEpoch": "\ufeff1"}, False),
        ({"currentEpoch": "1 "}, False),
    ],
    ids=str,
)
def test_epoch_files(member, files, starts):
    ensemble, recording = member
    data = ensemble.members[1].folder / "data"
    shutil.rmtree(data)
    recording.copy(data)
    for name, text in files.items():
        if text is None:
            (data / "version-2" / name).unlink()
        else:
            (data / "version-2" / name).write_bytes(text.encode())

    found = verify(DataDirectory(data))

    assert found.start.will_start == starts
    try:
        if starts:
            ensemble.start(1)
        else:
            assert "Epoch" in text_of(found)
            with pytest.raises(StartError, match="could not start"):
                ensemble.start(1)
    finally:
        ensemble.members[1].stop()


def test_logs_in_a_directory_of_their_own(recording_of, tmp_path):
    recording = recording_of("3.9").copy(tmp_path / "data")
    logs = tmp_path / "data" / "logs" / "version-2"
    logs.mkdir(parents=True)
    for log in recording.files("log"):
        log.rename(logs / log.name)

    assert verify_json(recording.path, "--log-dir", logs.parent)[0] == 0
    assert boot(recording, dataLogDir="data/logs") == recording.trees[recording.marks["end"]]
    assert "--log-dir" in run_zkui("verify", recording.path).stdout

    shutil.copy(logs / "log.1", recording.path / "version-2")
    status, report = verify_json(recording.path, "--log-dir", logs.parent)
    assert (status, report["start"]["will_start"]) == (1, False)
    assert boot(recording, dataLogDir="data/logs") is None


def test_what_cannot_be_checked_exits_2(tmp_path):
    for words in [tmp_path], [tmp_path / "missing"], [tmp_path, "--max-buffer", "lots"]:
        result = run_zkui("verify", *words)
        assert (result.returncode, result.stdout) == (2, "")
        assert "Traceback" not in result.stderr


def test_it_writes_nothing(recording_of, tmp_path):
    recording = recording_of("3.9").copy(tmp_path / "data")
    add_log(b"", recording)

    def state():
        return {f: (f.stat().st_mtime_ns, f.stat().st_size) for f in recording.path.rglob("*")}

    before = state()
    assert run_zkui("verify", recording.path).returncode == 1
    assert state() == before
