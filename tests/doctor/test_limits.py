"""The limits that doctor names are those at which Java's client and the server really fail."""

import shlex

import pytest
from kazoo.exceptions import NodeExistsError

from tests.support.doctor import cases, doctor, unchecked
from tests.support.restored import started_from
from tests.support.servers import Server
from tests.support.transfers import export_text, succeed
from tests.support.witness import witness
from tests.support.zkcli import run_zkcli
from zkui.demo.installation import find_classpath
from zkui.demo.server import StartError
from zkui.sources.datadir.writer import server_nodes, write_directory
from zkui.znodes.acl import OPEN
from zkui.znodes.node import Node
from zkui.znodes.stat import Stat

pytestmark = pytest.mark.since("3.7")

LAST = 2**31 - 1


def children_of_size(kazoo, parent, size, each=1004, **options):
    """Children whose names, each with its length, take just this many bytes."""
    kazoo.create(parent)
    count, rest = divmod(size, each)
    for number in range(count):
        name = f"é{number}".ljust(each - 5 + (rest if number == 0 else 0), "x")
        kazoo.create(f"{parent}/{name}", **options)


def test_a_problem_is_just_what_zkcli_cannot_read(server, other, root):
    limit = 0xFFFFF - 88
    for name, size in ("small", 800_000), ("fits", limit), ("over", limit + 1):
        other.create(f"{root}/{name}", b"v" * size)
        children_of_size(other, f"{root}/{name}-parent", size, 20_000)
    report = doctor(f"{server.address}:{root}")
    assert cases(report, "values") == {f"{root}/over": "problem", f"{root}/fits": "warning"}
    assert cases(report, "children") == {
        f"{root}/over-parent": "problem",
        f"{root}/fits-parent": "warning",
    }
    for line in "get {}", "ls -s {}-parent":
        for name in "fits", "over":
            script = line.format(f"{root}/{name}") + "\nquit\n"
            run = run_zkcli(find_classpath(), server.address, script)
            assert ("ConnectionLoss" in run.stderr) == (name == "over"), (script, run.stderr)

    command = shlex.split(report["findings"]["children"]["cases"][0]["command"])
    succeed(*command[1:])
    assert doctor(f"{server.address}:{root}", "--max-buffer", 4_000_000)["ok"]
    other.delete(root, recursive=True)


@pytest.mark.parametrize(("size", "severity"), [(95_000, "warning"), (105_000, "problem")])
def test_a_problem_is_a_session_whose_close_stops_the_next_start(size, severity):
    with Server(java_options=["-Djute.maxbuffer=50000"]) as server:
        with witness(server) as kazoo, witness(server) as modest:
            modest.create("/modest", ephemeral=True)
            kazoo.create("/a")
            children_of_size(kazoo, "/a/b", size // 2, ephemeral=True)
            children_of_size(kazoo, "/a/c", size // 2, ephemeral=True)
            for source in server.folder / "data", server.address:
                report = doctor(source, "--max-buffer", 50_000, "--skip", "children")
                assert cases(report, "ephemerals") == {"/a": severity}
            (case,) = report["findings"]["ephemerals"]["cases"]
            assert hex(kazoo.client_id[0]) in case["detail"]
            listed = succeed(*shlex.split(case["command"])[1:]).stdout.splitlines()
            assert len(listed) == 2 * (size // 2 // 1004)
        if severity == "warning":
            server.restart()
        else:
            with pytest.raises(StartError, match="Unreasonable length"):
                server.restart()


def test_a_counter_near_its_end(tmp_path):
    file = tmp_path / "queues.yaml"
    counters = {"/full": LAST, "/high": 1_800_000_000, "/past-half": 2**30 + 5}
    nodes = [f"{path}: {{data: '', sequence: {n}}}" for path, n in counters.items()]
    file.write_text(export_text("/", "/: ''", *nodes))
    succeed("export", file, "--snapshot", tmp_path / "data", "--epoch", 2_000_000_000)
    with started_from(tmp_path / "data") as server, witness(server) as kazoo:
        for source in file, tmp_path / "data", server.address:
            report = doctor(source)
            assert cases(report, "counters") == {"/full": "problem", "/high": "warning"}
            assert ("epoch" in report["findings"]) == (source != file)
        kazoo.create("/full/n", sequence=True)
        with pytest.raises(NodeExistsError):
            kazoo.create("/full/n", sequence=True)


def test_a_high_version_and_a_standalone_server_s_harmless_zxid(tmp_path):
    def node(path, version):
        return Node(path, b"", OPEN, stat=Stat._make([0] * 11)._replace(version=version))

    nodes = [node("/", 0), node("/beat", LAST - 1), *server_nodes({})]
    write_directory(tmp_path / "data", 0xFFFFFFF0, nodes)
    with started_from(tmp_path / "data") as server, witness(server) as kazoo:
        for source in tmp_path / "data", server.address:
            report = doctor(source)
            assert list(report["findings"]) == ["data-versions"]
            assert cases(report, "data-versions") == {"/beat": "warning"}
        stats = [kazoo.set("/beat", b"") for _ in range(20)]
        assert stats[-1].version < 0 and stats[-1].mzxid > 2**32


def test_quotas_on_every_source_and_their_cure(tmp_path):
    with Server({"enforceQuota": "true"}) as server, witness(server) as kazoo:
        for name, count in ("roomy", 5), ("near", 7), ("full", 9):
            for number in range(count):
                kazoo.create(f"/{name}/{number}", b"x", makepath=True)
            succeed("shell", server.address, "setquota", "-N", 10, f"/{name}")
        kazoo.create("/soft", b"x" * 30)
        succeed("shell", server.address, "setquota", "-b", 10, "/soft")
        succeed("export", server.address, "-o", tmp_path / "all.yaml")
        expected = {"/full": "problem", "/soft": "warning", "/near": "warning"}
        for source in tmp_path / "all.yaml", server.folder / "data", server.address:
            report = doctor(source)
            assert cases(report, "quotas") == expected
            assert cases(doctor(f"{source}:/near/0"), "quotas") == {"/near": "warning"}
        assert cases(doctor(f"{server.address}/full"), "quotas") == {"/": "problem"}
        assert "quotas" not in unchecked(report)
        for case in report["findings"]["quotas"]["cases"]:
            succeed(*shlex.split(case["command"])[1:])
        kazoo.create("/full/more")
        assert doctor(server.address)["ok"]
