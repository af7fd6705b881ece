"""What is past a limit is refused by its cause, within a cap on memory and on CPU time."""

import gzip
import io
import json
import subprocess
import sys
import zlib

import pytest

from tests.support.confinement import MIB, run_confined
from tests.support.transfers import save_export
from zkui.errors import InputError
from zkui.job import Job
from zkui.sources.export import limits
from zkui.sources.export.reader import read_file
from zkui.sources.export.writer import write_export
from zkui.znodes.node import Node

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")

OPENING = "zkui: 1\nroot: /r\nnodes:\n"
DEEP = 200_000


def capped(*args, **streams):
    return run_confined(*args, memory=900 * MIB, seconds=30, **streams)


def refusal(*args, **streams):
    done = capped(*args, **streams)
    assert done.returncode in (1, 2), done.stderr
    return done.stderr


def laughs(first, brackets="[{}]"):
    lines = (f"a{n + 1}: &a{n + 1} {brackets.format(f'*a{n},' * 9)}\n" for n in range(30))
    return f"a0: &a0 {first}\n{''.join(lines)}"


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("MALLOC_ARENA_MAX", "1")  # Or each thread reserves 64 MiB of addresses.
    return tmp_path / "input"


@pytest.mark.parametrize(
    "line",
    [
        "profile import {file}",
        "profile test keys",
        "profile test store",
        "shell -client-configuration {file} {host} ls /",
        "shell {host} set --file {file} /",
        "shell {host} reconfig -file {file}",
    ],
)
def test_an_endless_file(file, config_file, server, line):
    file.symlink_to("/dev/zero")
    config_file.write_text(
        f"profiles:\n  keys: {{hosts: '{server.address}', tls: {{cert: {file}}}}}\n"
        f"  store: {{hosts: '{server.address}', tls: {{keystore: {file}}}}}\n"
    )
    assert "limit" in refusal(*line.format(file=file, host=server.address).split())


def test_a_script_takes_only_the_memory_that_it_needs(file, server):
    file.write_text("pwd\n")
    assert capped("shell", server.address, "-f", file).stdout == "/\n"
    with file.open("wb") as sparse:
        sparse.truncate(2**36)
    assert "limit" in refusal("shell", server.address, "-f", file)
    with file.open("rb") as endless:
        assert "longer than" in refusal("shell", server.address, stdin=endless)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#" * 2 * MIB, "larger than the limit"),
        ("[" * DEEP, "nest"),
        (laughs("[x]"), "unknown"),
        (
            "profiles:\n  " + laughs("{hosts: zk.test}", "{{<<: [{}]}}").replace("\n", "\n  "),
            "limit",
        ),
    ],
    ids=["size", "nesting", "aliases", "merges"],
)
def test_the_profiles_file(config_file, text, cause):
    config_file.write_text(text)
    assert cause in refusal("profile", "list")


TREES = {
    "flow nesting": (lambda: "a: " + "[" * DEEP, "nest"),
    "block nesting": (lambda: "a:\n" + "- " * DEEP, "nest"),
    "aliases": (lambda: laughs("[x]"), "aliases expand"),
    "aliased text": (lambda: laughs("x" * MIB), "aliases expand"),
    "merges": (lambda: laughs("{a: b}", "{{<<: [{}]}}"), "aliases expand"),
    "implied parents": (
        lambda: f"{OPENING}  ? {'/n' * DEEP}\n  : x\ncomplete: true",
        "paths expand",
    ),
    "long keys": (lambda: f"? {'k' * MIB}\n: [{'a,' * 1000}]", "paths expand"),
    "zoonavigator": (lambda: '[{"t":' * DEEP, "nest"),
}


@pytest.mark.parametrize("name", TREES)
def test_a_tree(file, name):
    make, cause = TREES[name]
    file.write_text(make())
    assert cause in refusal("diff", file, file)


def test_a_value_that_inflates_or_never_ends(file):
    file.write_bytes(gzip.compress(f"{OPENING}  /a: ".encode()) + gzip.compress(b"x" * MIB) * 5000)
    assert "longer than the limit" in refusal("diff", file, file)
    with subprocess.Popen(["yes", "# only comments"], stdout=subprocess.PIPE) as endless:
        assert "longer than the limit" in refusal("diff", "-", file, stdin=endless.stdout)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[" * DEEP, "nested"), (json.dumps({"servers": [{}] * 1001}), "limit of 1,000")],
    ids=["nesting", "connections"],
)
def test_prettyzoos_file(file, text, cause):
    file.write_text(text)
    assert cause in refusal("profile", "import", file)


def test_encoded_values(server, other, root):
    layered = b"x"
    for _ in range(50):
        layered = zlib.compress(layered)
    values = {
        "inflates to more than the limit": gzip.compress(gzip.compress(bytes(40 * MIB)) * 50),
        "more than 64 gzip streams": gzip.compress(b"") * 40_000,
        "more than 4 layers": layered,
        "over the limit": gzip.compress(b"PBUF" + b"\x08\x01" * MIB),
    }
    nodes = [other.create(f"{root}/n", data, sequence=True) for data in values.values()]
    lines = [word for node in nodes for word in ("-c", f"get --decode {node}")]
    for said, cause in zip(
        refusal("shell", server.address, *lines).splitlines(), values, strict=True
    ):
        assert cause in said


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("(a|aa)+$", "takes too long"),
        ("(" * 5000 + ")" * 5000, "Not a regular expression"),
        ("((a{1000}){1000}){1000}", "limit"),
        ("a{1000000000}", "limit"),
    ],
    ids=["backtracking", "nesting", "nested repeats", "one repeat"],
)
def test_a_regular_expression(server, other, root, pattern, cause):
    other.set(root, b"a" * 100_000 + b"!")
    assert cause in refusal("shell", server.address, "grep", pattern, root)


@pytest.mark.parametrize(
    ("limit", "most", "fits", "too_much"),
    [
        ("MAX_NODES", 5, (5, 1), (6, 1)),
        ("MAX_BYTES", 100_000, (9, 10_000), (11, 10_000)),
        ("MAX_SCALAR_BYTES", 200_000, (9, 50_000), (1, 200_000)),
    ],
)
def test_no_export_is_written_that_could_not_be_read(
    file, monkeypatch, limit, most, fits, too_much
):
    """With the limits lowered, since gigabytes are too slow to write."""

    def nodes(count, size):
        return [Node(f"/{n or ''}", b"x" * size) for n in range(count)]

    monkeypatch.setattr(limits, limit, most)
    save_export(file, "/", nodes(*fits))
    with pytest.raises(InputError, match="separate files"):
        save_export(file, "/", nodes(*too_much))
    assert len(read_file(file, Job()).nodes) == fits[0]
    with pytest.raises(InputError):
        write_export(stream := io.BytesIO(), "/", nodes(*too_much))
    assert b"complete" not in stream.getvalue()
