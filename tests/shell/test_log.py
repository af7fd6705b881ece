"""`zkui log`, on directories that real servers wrote."""

import contextlib
import gzip
import json
import queue
import re
import shutil
import signal
import subprocess
import threading
from datetime import UTC, datetime

import pytest
from kazoo.security import make_acl

from tests.support.commands import ZKUI, run_zkui
from tests.support.data_directories import LOGIN, SETTINGS, Recorder, zxid_of
from tests.support.releases import classpath_of
from tests.support.servers import Server
from tests.support.shells import run_lines
from tests.support.toolkit import toolkit_entries
from tests.support.waiting import PATIENCE, eventually
from tests.support.witness import witness
from zkui.errors import InputError
from zkui.sources.datadir.changes.audit_log import AuditLogs, SessionClient

AUDITING = (
    "-Dzookeeper.audit.enable=true",
    "-Dorg.slf4j.simpleLogger.log.org.apache.zookeeper.audit=info",
    "-Dorg.slf4j.simpleLogger.logFile=audit.log",
)
ALICE = "digest:alice:aYXlLOpEooaV1cRAvUL1fp9Qt7E=:cdrwa"


def log(*words):
    result = run_zkui("log", *words)
    assert result.returncode == 0, result.stderr
    return result


def events(*words):
    return [json.loads(line) for line in log(*words, "--json").stdout.splitlines()]


def steady(text):
    """Without the time, the zxid and the session of each change."""
    return re.sub(r"(?m)^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}  0x\w+  (0x\w+|server)  ", "", text)


@pytest.fixture
def known(recording_of):
    return recording_of("3.9")


@pytest.fixture(scope="module")
def audited():
    with Server(SETTINGS, AUDITING, classpath=classpath_of("3.9")) as server:
        yield server


def test_a_nodes_life(recording):
    assert steady(log(f"{recording.path}:/config/x", "--no-children").stdout).splitlines() == [
        "create  /config/x",
        '    + {"limit": 1}',
        "set  /config/x",
        '    - {"limit": 1}',
        '    + {"limit": 2}',
        "setAcl  /config/x",
        "    - world:anyone:cdrwa",
        f"    + {ALICE}",
        "    + world:anyone:r",
        "set  /config/x  (in a multi)",
        '    - {"limit": 2}',
        '    + {"limit": 3}',
        "delete  /config/x",
        '    - {"limit": 3}',
        f"    - (ACL {ALICE})",
        "    - (ACL world:anyone:r)",
        "create  /config/x",
        "    + again",
    ]


def test_it_lists_the_writes_that_apaches_toolkit_lists(known, tmp_path):
    kinds = {"setData": "set", "setACL": "setAcl", "delete": "delete", "deleteContainer": "expire"}
    kinds |= dict.fromkeys(["create", "create2", "createContainer", "createTTL"], "create")
    kinds = {name.lower(): kind for name, kind in kinds.items()}
    theirs = []
    for session, _, zxid, name, text in toolkit_entries(known.files("log"), tmp_path):
        if name == "closeSession":
            writes = [("sessionEnd", path) for path in re.findall(r"'(/[^,}]*)", text)]
        else:
            parts = text if name == "multi" else f"{name}:{text}"
            # It prints a multi's parts as they are stored, with a length before the path.
            found = re.findall(r"(?s)(?:^|;)(\w+):(?:'|\0{3}.)?([^,;\n\0]*)", parts)
            has_failed = any(op == "error" for op, _ in found)
            writes = [(kinds[op.lower()], path) for op, path in found if op.lower() in kinds]
            writes = [] if has_failed else writes
        theirs += [(f"0x{zxid}", f"0x{session}", *write) for write in writes]
    ours = [(e["zxid"], e["session"], e["op"], e["path"]) for e in events(known.path)]
    assert ours == theirs
    assert {op for *_, op, _ in theirs} == {*kinds.values(), "sessionEnd"}


def test_a_change_as_json(recording):
    zxid = recording.marks["set"]
    assert events(recording.path, "--since", hex(zxid), "--until", hex(zxid)) == [
        {
            "event": "change",
            "time": recording.trees[zxid]["/config/x"].stat.mtime,
            "zxid": hex(zxid),
            "session": hex(recording.sessions["main"]),
            "op": "set",
            "path": "/config/x",
            "multi": False,
            "old": {"data": '{"limit": 1}', "version": 0},
            "new": {"data": '{"limit": 2}', "version": 1},
        }
    ]


def test_a_sessions_story(recording):
    session = recording.sessions["member"]
    story, *changes = events(recording.path, "--session", session)
    assert story["began"]["zxid"] == hex(recording.marks["ephemerals"] - 2)
    assert story["ended"]["zxid"] == hex(recording.marks["session closed"])
    assert (story["member"], story["timeout_ms"], story["writes"]) == (session >> 56, 60_000, 2)
    assert story["ephemerals"][0] == {"path": "/members/a", "data": "host-a"}
    assert [change["op"] for change in changes] == ["create"] * 2 + ["sessionEnd"] * 2
    text = steady(log(recording.path, "--session", hex(session)).stdout)
    assert "ephemeral  /members/b  host-b\n" in text
    assert "sessionEnd  /members/a  (went with its session)\n    - host-a\n" in text


def test_the_story_of_a_session_that_began_before_the_logs(known, tmp_path):
    copy = known.copy(tmp_path / "data")
    copy.files("log")[0].unlink()
    story = events(copy.path, "--session", hex(known.sessions["main"]))[0]
    assert (story["began"], story["timeout_ms"]) == (None, 60_000)


def test_types_and_expiry(known):
    text = steady(log(known.path, "--grep", "^/(emptied|ttl)$").stdout)
    assert "create  /ttl  (TTL 3,600,000 s)" in text
    assert "create  /emptied  (container)" in text
    assert "expire  /emptied  (removed by the server" in text


def test_filters(known):
    def found(*words):
        return [(each["op"], each["path"]) for each in events(*words)]

    assert found(known.path, "--op", "SETACL") == [("setAcl", "/config/x")]
    assert {op for op, _ in found(known.path, "--op", "delete")} == {
        "delete",
        "expire",
        "sessionEnd",
    }
    assert found(known.path, "--grep", "limit.: 3") == [
        ("set", "/config/x"),
        ("delete", "/config/x"),
    ]
    assert found(f"{known.path}@{known.marks['set']:#x}:/config/x")[-1] == ("set", "/config/x")
    every = events(known.path)
    middle = every[len(every) // 2]["time"]
    when = datetime.fromtimestamp(middle / 1000, UTC).isoformat(timespec="milliseconds")
    assert events(known.path, "--since", when) == [e for e in every if e["time"] >= middle]
    assert events(known.path, "--until", when) == [e for e in every if e["time"] <= middle]
    nothing = log(f"{known.path}:/config/never")
    assert (nothing.stdout, "No change of /config/never" in nothing.stderr) == ("", True)


def test_a_time_outside_the_logs_is_spelt_out(known):
    late = log(known.path, "--since", "2999-01-02T03:00")
    assert (late.stdout, "starts at 2999-01-02 03:00:00, after the" in late.stderr) == ("", True)
    early = log(f"{known.path}@2001-01-02", "--summary")
    assert "ends at 2001-01-02 00:00:00, before the" in early.stderr


def test_grep_sees_what_is_shown_and_text_stays_inert(audited):
    name, data = "/odd/[bold]\u202ehttp", audited.folder / "data"
    acl = [make_acl("digest", "bob:hunter2", all=True), make_acl("world", "anyone", all=True)]
    with witness(audited) as kazoo:
        kazoo.create(name, "[red]\r\u2028\n! Gap".encode(), makepath=True)
        kazoo.set_acls(name, acl)
        kazoo.delete(name)
        kazoo.create("/odd/dubbo%3A%2F%2Fweb-7%3A20880")
    text = log(f"{data}:/odd").stdout
    assert all(line.isprintable() and line[0] != "!" for line in text.splitlines())
    assert "create  /odd/[bold]\\u202ehttp\n    + [red]\\r\\u2028\n    + ! Gap\n" in text
    assert "digest:bob:********:cdrwa" in text
    assert "hunter2" not in text + log(f"{data}:/odd", "--json").stdout
    assert events(f"{data}:/odd", "--grep", "hunter") == []
    assert [e["op"] for e in events(f"{data}:/odd", "--grep", "digest:bob")] == ["setAcl", "delete"]
    assert len(events(f"{data}:/odd", "--grep", "//web-7:20880")) == 1


def test_a_log_alone_says_what_it_cannot_know(known):
    file = [file for file in known.files("log") if zxid_of(file) <= known.marks["deleted"] - 1][-1]
    result = log(f"{file}:/config/x/child", "--op", "delete")
    assert steady(result.stdout) == "delete  /config/x/child\n      (what it held is unknown)\n"
    assert "There is no snapshot" in result.stderr


def test_logs_in_a_folder_of_their_own(known, tmp_path):
    copy = known.copy(tmp_path / "data")
    (tmp_path / "logs").mkdir()
    for file in copy.files("log"):
        shutil.move(file, tmp_path / "logs")
    assert "--log-dir" in run_zkui("log", copy.path).stderr
    assert events(copy.path, "--log-dir", tmp_path / "logs") == events(known.path)


def test_a_gap_is_shown_in_its_place(known, tmp_path):
    copy = known.copy(tmp_path / "data")
    _, lost, following, *_ = copy.files("log")
    lost.unlink()
    after, before = hex(zxid_of(lost) - 1), hex(zxid_of(following))
    found = events(copy.path)
    [place] = (number for number, event in enumerate(found) if event["event"] == "gap")
    assert int(found[place - 1]["zxid"], 16) < zxid_of(lost) < int(found[place + 1]["zxid"], 16)
    message = f"Gap: the transactions after {after} and before {before} are not in these logs."
    assert log(f"{copy.path}:/nothing").stdout == f"! {message}\n"
    assert message in log(copy.path, "--summary").stdout
    assert "Gap" not in log(copy.path, "--since", before).stdout
    assert "Gap" not in log(copy.path, "--until", after).stdout


def test_damage_is_shown_and_never_used(known, tmp_path):
    copy = known.copy(tmp_path / "data")
    file = copy.files("log")[0]
    file.write_bytes(file.read_bytes().replace(b'{"limit": 2}', b'{"limit": 9}'))
    text = log(f"{copy.path}:/config/x").stdout
    assert re.search(rf"(?m)^! .*{file.name}.*checksum", text)
    assert '"limit": 9' not in text
    assert '- {"limit": 1}' not in text


def test_the_summary(known):
    [summary] = events(known.path, "--summary", "--top", 1)
    busy = known.trees[known.marks["end"]]["/busy"].stat.version + 1
    assert summary["writes"] == len(events(known.path))
    assert summary["sessions"]["writes"][0]["session"] == hex(known.sessions["main"])
    lines = log(known.path, "--summary", "--grep", "^/busy$").stdout.splitlines()
    assert f"{busy}\t{(busy - 1) * 4}\t85\t1\t/busy" in lines
    assert log(f"{known.path}:/nothing", "--summary").stdout == "# No changes.\n"


def test_the_summary_finds_growth_that_is_spread_over_a_subtree(audited):
    created = ["/spread", "/spread/jobs"]
    for job in range(8):
        created += [f"/spread/jobs/{job}", f"/spread/jobs/{job}/run", f"/spread/jobs/{job}/run/log"]
    with witness(audited) as kazoo:
        for path in created:
            kazoo.create(path, b"12345")
        kazoo.create("/spread/large", bytes(1000))
    growth = sum(len(path) + 5 + 76 for path in created[2:])
    lines = log(f"{audited.folder}/data:/spread", "--summary", "--top", 1).stdout.splitlines()
    assert lines[1:7] == [
        "# paths by writes: writes, bytes, growth, nodes, path",
        f"24\t120\t{growth}\t24\t/spread/jobs/**",
        "# paths by bytes: writes, bytes, growth, nodes, path",
        "1\t1000\t1089\t1\t/spread/large",
        "# paths by growth: writes, bytes, growth, nodes, path",
        f"24\t120\t{growth}\t24\t/spread/jobs/**",
    ]


def test_in_the_shell_it_ends_at_the_shells_moment(known):
    result = run_lines(f"{known.path}@{known.marks['set']:#x}", "cd /config", "log x --op set")
    assert steady(result.stdout) == 'set  /config/x\n    - {"limit": 1}\n    + {"limit": 2}\n'


def test_a_closed_pipe_ends_it_quietly(known):
    with subprocess.Popen(
        [*ZKUI, "log", known.path], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        process.stdout.close()
        assert re.fullmatch(r"The logs run from [^\n]*\n", process.stderr.read())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--op", "rename"], "--op takes create, set"),
        (["--session", "alice"], "--session takes an id"),
        (["--session", "0x7"], "has no session 0x7"),
        (["--since", "noon"], "'noon' is not a time"),
        (["--since", "-1m", "--until", "-1h"], "after it ends at 2"),
        (["--since", "0x9", "--until", "0x5"], "would start at 0x9, after it ends at 0x5"),
        (["--grep", "("], "Not a regular expression"),
        (["--follow", "--summary"], "--follow does not go with --summary"),
        (["--audit-log", "missing.log"], "Cannot read missing.log"),
        (["--audit-log", __file__], "has no audit entries"),
    ],
)
def test_bad_input(known, words, message):
    result = run_zkui("log", known.path, *words)
    assert result.returncode in (1, 2)
    assert not result.stdout
    assert message in result.stderr


def test_a_server_has_no_log(audited):
    assert "is not a data directory" in run_zkui("log", audited.address).stderr
    assert "is not a data directory" in run_lines(audited.address, "log /").stderr


def test_who_from_an_audit_log_and_a_live_server(audited, tmp_path):
    data, audit = audited.folder / "data", audited.folder / "audit.log"
    with witness(audited, auth_data=LOGIN) as kazoo:
        session = kazoo.client_id[0]
        kazoo.create("/who", gzip.compress(b"packed \x1b[2J"), ephemeral=True)
        port = kazoo._connection._socket.getsockname()[1]
        [change] = events(f"{data}:/who", "--live", audited.address)
        assert (change["addresses"], change["users"]) == ([f"127.0.0.1:{port}"], [])
    eventually(lambda: "ephemeralZNodeDeletion" in audit.read_text())
    text = log(f"{data}:/who", "--audit-log", audit, "--session", hex(session)).stdout
    assert "  address    127.0.0.1\n  user       alice\n" in text
    assert "(ephemeral)  [alice from 127.0.0.1]\n    + (gzip)\n    + packed \\x1b[2J\n" in text
    assert "[alice from 127.0.0.1]" in log(f"{data}:/who", "--audit-log", audit, "--summary").stdout

    saved = b"\xef\xbb\xbf" + audit.read_bytes().replace(b"\n", b"\r\n")
    (tmp_path / "audit.log.1.gz").write_bytes(gzip.compress(saved))
    assert AuditLogs([tmp_path / "audit.log.1.gz"]).clients[session] == (("127.0.0.1",), ("alice",))
    (tmp_path / "cut.gz").write_bytes(gzip.compress(saved)[:-20])
    with pytest.raises(InputError, match="Cannot read"):
        AuditLogs([tmp_path / "cut.gz"])


@pytest.mark.parametrize(
    ("field", "users"),
    [
        ("user=10.0.0.7\t", ()),
        ("", ()),
        ("user=10.0.0.7,bob,ops\t", ("bob", "ops")),
        ("user=CN=web,O=Shop,10.0.0.7\t", ("CN=web,O=Shop",)),
        ("user=10.0.0.7,CN=web,O=Shop,bob\t", ("CN=web,O=Shop", "bob")),
    ],
)
def test_the_users_of_an_audit_entry(tmp_path, field, users):
    line = f"2027-01-04 03:11:00,000 INFO audit: session=0xff00000000000001\t{field}ip=10.0.0.7\t"
    (tmp_path / "audit.log").write_text(f"{line}operation=delete\tznode=/x\tresult=success\n")
    found = AuditLogs([tmp_path / "audit.log"]).clients
    assert found == {1 - 2**56: SessionClient(("10.0.0.7",), users)}


def test_a_tab_in_a_logins_name_gives_no_false_address(audited):
    with witness(audited, auth_data=[("digest", "eve\tip=192.0.2.1\toperation=:pw")]) as kazoo:
        session = kazoo.client_id[0]
        kazoo.create("/tabbed")
    eventually(lambda: "znode=/tabbed" in (audited.folder / "audit.log").read_text())
    assert session not in AuditLogs([audited.folder / "audit.log"]).clients


@contextlib.contextmanager
def following(*words):
    """Gives a function that waits for the next event, once the logs have been opened."""
    heard = queue.Queue()
    with subprocess.Popen(
        [*ZKUI, "log", *words, "--follow", "--json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        listener = threading.Thread(target=lambda: list(map(heard.put, process.stdout)))
        listener.start()
        try:
            assert process.stderr.readline().startswith("The logs run from")
            yield lambda: json.loads(heard.get(timeout=PATIENCE))
        finally:
            process.send_signal(signal.SIGTERM)
            listener.join()


def test_follow_goes_on_through_new_logs_and_a_purge():
    with Server(SETTINGS, classpath=classpath_of("3.9")) as server, witness(server) as kazoo:
        recorder = Recorder(server, kazoo)
        kazoo.create("/followed", b"0")
        kazoo.create("/noise")
        with following(f"{recorder.recording.path}:/followed") as hear:
            for number in range(1, 4):
                recorder.write_until_snapshot("/noise")
                kazoo.set("/followed", b"%d" % number)
                change = hear()
                assert (change["old"]["data"], change["new"]["data"]) == (
                    f"{number - 1}",
                    f"{number}",
                )
            recorder.recording.files("log")[0].unlink()
            kazoo.delete("/followed")
            assert hear()["old"]["data"] == "3"


def test_follow_names_a_session_that_began_meanwhile(audited):
    data, audit = audited.folder / "data", audited.folder / "audit.log"
    with witness(audited) as kazoo:
        kazoo.create("/later")
    with (
        following(f"{data}:/later", "--audit-log", audit) as hear,
        witness(audited, auth_data=LOGIN) as kazoo,
    ):
        kazoo.create("/elsewhere")
        eventually(lambda: "znode=/elsewhere" in audit.read_text())
        kazoo.set("/later", b"new")
        assert hear()["users"] == ["alice"]


def test_an_audit_log_that_grows_and_is_rotated(tmp_path):
    def line(session):
        return f"session={session:#x}\tuser=bob\tip=10.0.0.{session}\toperation=delete\n"

    file = tmp_path / "audit.log"
    file.write_text(line(1) * 1000 + line(2)[:30])
    logs = AuditLogs([file])
    assert list(logs.clients) == [1]
    with file.open("a") as stream:
        stream.write(line(2)[30:])
    logs.refresh()
    file.rename(tmp_path / "audit.log.1")
    logs.refresh()
    file.write_text(line(3) + line(1) * 2000)
    logs.refresh()
    assert logs.clients == {n: ((f"10.0.0.{n}",), ("bob",)) for n in (1, 2, 3)}
