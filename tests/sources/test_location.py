"""The text that names a SOURCE."""

from pathlib import Path

import pytest

from zkui.errors import InputError
from zkui.job import Job
from zkui.sources.location import DiskLocation, parse_file, parse_source
from zkui.sources.opening import open_side


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, config_file):
    monkeypatch.chdir(tmp_path)
    names = "prod", "both", "staging"
    config_file.write_text("profiles:\n" + "".join(f"  {n}: {{hosts: zk.test}}\n" for n in names))
    for name in "backup.yaml.gz", "both", "dump", "dump@old", "at 03:11", "zk.example":
        Path(name).write_text("a: b\n")
    for name in "data", "staging":
        Path(name).mkdir()


@pytest.mark.parametrize(
    ("text", "file", "path", "moment"),
    [
        ("backup.yaml.gz", "backup.yaml.gz", None, None),
        ("backup.yaml.gz:/config/x", "backup.yaml.gz", "/config/x", None),
        ("dump:/", "dump", "/", None),
        ("dump:/a@b:/c", "dump", "/a@b:/c", None),
        ("dump@old", "dump@old", None, None),
        ("at 03:11:/a", "at 03:11", "/a", None),
        ("zk.example", "zk.example", None, None),
        ("./both", "both", None, None),
        ("./missing", "missing", None, None),
        ("data:/config", "data", "/config", None),
        ("data@03:11:/config", "data", "/config", "03:11"),
        ("./data@-10m", "data", None, "-10m"),
        ("-", None, None, None),
        ("-:/a", None, "/a", None),
    ],
)
def test_what_is_on_disk_is_never_a_host(text, file, path, moment):
    assert parse_source(text) == parse_file(text) == DiskLocation(file and Path(file), path, moment)


@pytest.mark.parametrize(
    ("text", "host", "path"),
    [
        ("prod", "zk.test", None),
        ("prod:/config", "zk.test", "/config"),
        ("both:/", "zk.test", "/"),
        ("staging", "zk.test", None),
        ("zk1:2181:/config", "zk1", "/config"),
        ("zk1.test", "zk1.test", None),
        (",".join(f"zk{n}.test:2181" for n in range(40)), "zk0.test", None),
    ],
)
def test_anything_else_is_an_ensemble(text, host, path):
    location = parse_source(text)
    assert (location.profile.hosts[0].host, location.path) == (host, path)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("both", "both a file and a profile"),
        ("bakup.yaml.gz", "There is no file bakup.yaml.gz"),
        ("bakup.YML:/config", "There is no file bakup.YML"),
        ("prd", "Did you mean 'prod'"),
    ],
)
def test_a_doubtful_word_is_refused(text, why):
    with pytest.raises(InputError, match=why):
        parse_source(text)


def test_a_bare_host_can_be_ruled_out():
    with pytest.raises(InputError, match="There is no file"):
        parse_source("zk1.test", bare_hosts=False)
    assert parse_source("zk1.test:/a", bare_hosts=False).path == "/a"


def test_a_file_has_no_other_moment():
    with pytest.raises(InputError, match=r"only one moment. Leave out @03:11"):
        open_side(parse_source("dump@03:11"), Job())
