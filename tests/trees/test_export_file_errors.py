"""A doubtful file is refused, with its line."""

import gzip
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zkui.errors import InputError
from zkui.job import Job
from zkui.sources.export import limits
from zkui.sources.export.reader import read_file

EXPORT = (Path(__file__).parent.parent / "fixtures/formats/export-v1.yaml").read_bytes()


@pytest.fixture
def refusal(tmp_path):
    def refusal(content, **options):
        file = tmp_path / "backup.yaml"
        file.write_bytes(content)
        with pytest.raises(InputError) as caught:
            read_file(file, Job(), **options)
        assert str(caught.value).startswith(f"{file}, line ")
        return str(caught.value).removeprefix(f"{file}, ")

    return refusal


def export_with(entry):
    return f"zkui: 1\nroot: /r\nnodes:\n  /a: first\n  {entry}\ncomplete: true\n".encode()


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("/a: again", "duplicate node '/a', first given on line 4"),
        ("/b: {data: x, data: y}", "duplicate key 'data'"),
        ("b: x", "must start with /"),
        ("/b/: x", "ends with /"),
        ("/b/../c: x", "are not names"),
        ('"/b\\e": x', "'/b\\x1b': ZooKeeper does not allow U+001B"),
        ("/b:", "the value is missing"),
        ("/b: ~", "~ is ambiguous"),
        ("/b: [1]", "data must be text"),
        ("/b: {dta: x}", "Did you mean 'data'?"),
        ("/b: {sequence: 1}", "needs 'data'"),
        ("/b: {data: x, sequence: 2147483648}", "whole number"),
        ("/b: {data: x, ephemeral: maybe}", "true or false"),
        ("/b: {data: x, omitted: unreadable}", "no other key"),
        ("/b: {data: x, acl: []}", "at least one entry"),
        ("/b: {data: x, acl: 'world:anyone:r'}", "must be a list"),
        ("/b: {data: x, acl: ['world:anyone:rx']}", "unknown permission"),
        ("/b: {data: x, acl: ['world:all:r']}", "only id"),
        ("/b: !!python/name:os.system hunter2", "unknown tag"),
        ("/b: !!binary hunter2!", "base64"),
        ("/b: *hunter2", "alias"),
        ("/b: " + "[" * 200, "nested deeper"),
        ("/b: " + "[" * 100_000, "nest"),
        ("/b/c/d: x\n  /b: {data: x, ephemeral: true}", "below the ephemeral node '/b'"),
        ("/b/c: x\n  /b: {omitted: unreadable}", "below the omitted node '/b'"),
        ("? " + "/n" * 200_000 + "\n  : x", "paths expand"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_entry(refusal, entry, cause):
    message = refusal(export_with(entry))
    assert message.startswith("line 5: ")
    assert cause in message
    assert "hunter2" not in message
    assert len(message) < 300


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"zkui: 1", b"zkui: 3\nnovelty: 1", "line 1: the file has format version 3"),
        (b"nodes:", b"chroot: /elsewhere\nnodes:", "line 2: 'root' is the whole path"),
        (b"nodes:", b"quotas: [/a]\nnodes:", "line 6: 'quotas' must be a mapping"),
        (b"nodes:", b"quotas: {/a: 5}\nnodes:", "line 6: a quota must be a mapping"),
        (b"nodes:", b"quotas: {/../a: {}}\nnodes:", "line 6: invalid path"),
        (b"nodes:", b"quotas: {/a: {Count: 5}}\nnodes:", "line 6: unknown key 'Count'. Did you"),
        (
            b"nodes:",
            b"quotas: {/a: {count: 1e3}}\nnodes:",
            "line 6: 'count' must be a whole number",
        ),
        (b"zkui: 1\n", b"", "line 1: this looks like an export, but 'zkui: 2' is missing"),
        (b"zkui:", b"zkiu:", "line 1: unknown key 'zkiu'. Did you mean 'zkui'?"),
        (b"nodes:", b"node:", "line 6: unknown key 'node'. Did you mean 'nodes'?"),
        (b"root: /config\n", b"", "line 1: an export needs the key 'root'"),
        (b"root: /config", b"root: config", "line 2: invalid path"),
        (b"depth: 5", b"depth: 5\ndepth: 6", "line 6: duplicate key 'depth'"),
        (b"complete: true", b"complete: false", "line 28: the file was cut short"),
        ("ü".encode(), b"\xfc", "line 17: not UTF-8"),
        (EXPORT, b"", "line 1: the file is empty"),
        (EXPORT, b"# nothing\n---\n", "line 1: the file is empty"),
        (EXPORT, EXPORT * 2, "line 29: duplicate key 'zkui'"),
        (EXPORT, b"root: /r\nacl: ['world:anyone:r']\n", "line 1: this looks like an export"),
        (EXPORT, b"{zkui: 1, root: /, nodes: {}, complete: true}", "line 1: the file holds no"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_top_level(refusal, old, new, message):
    assert refusal(EXPORT.replace(old, new)).startswith(message)


def test_every_cut_is_noticed(refusal):
    for length in range(len(EXPORT) - 1):
        message = refusal(EXPORT[:length])
        assert "cut short" in message or not len("zkui: 1\n") < length < EXPORT.index(b"complete")


def test_every_cut_of_a_gzip_file_is_noticed(refusal):
    packed = gzip.compress(EXPORT)
    for length in range(2, len(packed)):
        assert "cut short" in refusal(packed[:length])
    assert "damaged" in refusal(packed[:-8] + bytes(8))


def test_an_oversized_value(refusal):
    assert refusal(export_with("/b: éééé"), max_value=7).startswith(
        "line 5: the value of '/b' has 8"
    )


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_SCALAR_BYTES", "MAX_NODES"])
def test_limits_hold_after_inflation(refusal, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1 if limit == "MAX_NODES" else 50_000)
    assert "the limit of" in refusal(gzip.compress(export_with("/b: " + "x" * 100_000)))


def test_a_file_that_cannot_be_opened(tmp_path):
    for file in tmp_path, tmp_path / "missing.yaml":
        with pytest.raises(InputError, match="Cannot read"):
            read_file(file, Job())


@settings(max_examples=500)
@given(
    at=st.integers(0, len(EXPORT)),
    length=st.integers(0, 30),
    new=st.binary(max_size=3) | st.text("[]{}:&*!?-<a \n'", max_size=6).map(str.encode),
)
def test_damage_never_crashes_or_passes_for_configuration(tmp_path, at, length, new):
    (tmp_path / "damaged").write_bytes(EXPORT[:at] + new + EXPORT[at + length :])
    with suppress(InputError):
        assert read_file(tmp_path / "damaged", Job()).knows_root
