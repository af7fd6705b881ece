"""Finding the snapshots and logs that a path stands for."""

import gzip
import os
import shutil

import pytest

from zkui.errors import InputError
from zkui.sources.datadir.files import find_files, is_data_directory
from zkui.znodes.stat import NO_ZXID


@pytest.fixture
def data(recording_of, tmp_path):
    return recording_of("3.9").copy(tmp_path / "zk" / "data")


@pytest.fixture
def log_dir(data):
    """Moves the logs to a folder beside the data directory."""
    folder = data.path.parent / "logs"
    (folder / "version-2").mkdir(parents=True)
    for log in data.files("log"):
        shutil.move(log, folder / "version-2")
    return folder


def paths(path, log_dir=None):
    assert is_data_directory(path)
    files = find_files(path, log_dir)
    return [file.path for file in files.snapshots], [file.path for file in files.logs]


def logs_in(folder):
    return sorted(folder.glob("version-2/log.*"), key=lambda log: int(log.suffix[1:], 16))


def write_config(data, content, name="zoo.cfg"):
    file = data.path.parent / "conf" / name
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


@pytest.mark.parametrize("inside", [".", "version-2"])
def test_a_folder_gives_its_files_in_the_order_of_their_zxids(recording, inside):
    assert paths(recording.path / inside) == (recording.files("snapshot"), recording.files("log"))


def test_other_files_in_a_copy_are_left_out(data):
    expected = data.files("snapshot"), data.files("log")
    folder = data.path / "version-2"
    for name in ("._snapshot.4", ".DS_Store", "snapshot.4.tmp", "log.1.fixed", "log.txt", "log."):
        (folder / name).write_bytes(b"ZKSN")
    (folder / "snapshot.fffff").mkdir()
    (folder / "snapshot.ffffe").symlink_to("gone")
    os.mkfifo(folder / "log.ffffe")
    assert paths(data.path) == expected


def test_a_log_that_was_compressed_for_keeping_is_refused(data):
    log = data.files("log")[-1]
    log.with_name(f"{log.name}.gz").write_bytes(gzip.compress(log.read_bytes()))
    assert paths(data.path)[1][-1] == log
    log.unlink()
    for path in (data.path, log.with_name(f"{log.name}.gz")):
        with pytest.raises(InputError, match=rf"{log.name}.gz is a compressed log. Unpack it"):
            paths(path)


def test_a_link_to_a_missing_log_is_refused(data):
    (data.path / "version-2/log.fffff").symlink_to("elsewhere")
    with pytest.raises(InputError, match="is a link to elsewhere, which is missing"):
        find_files(data.path)


def test_one_file_stands_for_itself(data):
    snapshot, log = data.files("snapshot")[-1], data.files("log")[-1]
    assert paths(snapshot) == ([snapshot], [])
    assert paths(log) == ([], [log])
    assert paths(snapshot, data.path) == ([snapshot], data.files("log"))


def test_a_renamed_file_is_known_by_its_content(data, tmp_path):
    snapshot, log = data.files("snapshot")[-1], data.files("log")[-1]
    (tmp_path / "backup").write_bytes(gzip.compress(snapshot.read_bytes()))
    assert find_files(tmp_path / "backup").snapshots == [(tmp_path / "backup", NO_ZXID)]
    for file, kind in ((snapshot, "snapshots"), (log, "logs")):
        copy = shutil.copy(file, tmp_path / f"zk1-{file.name}.bak")
        assert getattr(find_files(copy), kind) == [(copy, int(file.suffix[1:], 16))]
    assert find_files(shutil.copy(log, tmp_path / "x")).logs[0].zxid == int(log.suffix[1:], 16)


def test_logs_in_a_folder_of_their_own(data, log_dir):
    assert paths(log_dir) == ([], logs_in(log_dir))
    assert paths(data.path, log_dir) == (data.files("snapshot"), logs_in(log_dir))
    with pytest.raises(InputError, match="holds no transaction log"):
        find_files(log_dir, data.path)


@pytest.mark.parametrize(
    "content",
    [
        "dataDir={0}/data\ndataLogDir={0}/logs",
        "\ufeffdataDir = {0}/data/  \r\n\r\n  dataLogDir = {0}/logs\t\r\n",
        "# Notes:\n#dataDir=/old\ndataDir=/older\ndataDir={0}/data\ndataLogDir={0}/logs\n",
        "tickTime: 2000\ndataDir: {0}/data\ndataLogDir {0}/logs\nserver.1=a:1:2;3\n",
        "dataDir=data\ndataLogDir=./logs\n",
        "dataDir=../data\ndataLogDir=../\\\n   logs\n",
    ],
)
@pytest.mark.parametrize("name", ["zoo.cfg", "zookeeper.properties", "zoo.cfg.bak"])
def test_a_configuration_names_both_folders(data, log_dir, content, name):
    file = write_config(data, content.format(data.path.parent), name)
    assert paths(file) == (data.files("snapshot"), logs_in(log_dir))


def test_a_configuration_without_a_log_folder(data):
    file = write_config(data, b"# J\xfcrgen\ndataDir=data\ndatalogdir=ignored by a server\n")
    assert paths(file) == (data.files("snapshot"), data.files("log"))


def test_a_given_log_folder_replaces_the_configured_one(data, log_dir):
    file = write_config(data, "dataDir=data\ndataLogDir=/no/such/folder\n")
    assert paths(file, log_dir) == (data.files("snapshot"), logs_in(log_dir))


def test_a_relative_path_that_fits_two_folders_is_refused(data, tmp_path, monkeypatch):
    data.copy(tmp_path / "other" / "data")
    monkeypatch.chdir(tmp_path / "other")
    with pytest.raises(InputError, match=r"line 1: dataDir is a relative path that fits .* and "):
        find_files(write_config(data, "dataDir=data\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("tickTime=2000\n", "has no dataDir= line"),
        ("datadir=data\n", "line 1: datadir must be spelled dataDir"),
        ("\ndataDir=/no/such/folder\n", "line 2: dataDir names /no/such/folder, and there is no"),
        ("dataDir=data # here\n", "a # after a value is part of it"),
        ('dataDir="data"\n', "quotes are part of a value"),
        ("dataDir=data\ndataLogDir=/no/such/folder\n", "line 2: dataLogDir names"),
        ("dataDir=conf\n", "hold no snapshot.ZXID or log.ZXID"),
        ("dataDir=data\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_configuration_that_leads_nowhere(data, content, message):
    with pytest.raises(InputError, match=message):
        find_files(write_config(data, content))


def test_a_folder_near_the_data_directory_gets_a_hint(data):
    with pytest.raises(InputError, match=f"holds no snapshot.* Try {data.path}"):
        find_files(data.path.parent)
    with pytest.raises(InputError, match="No such file"):
        find_files(data.path / "missing")


def test_exports_and_pipes_are_not_data_directories(tmp_path):
    export = b"nodes:\n- path: /cfg\n  data: |\n    dataDir=/var/lib/zookeeper\n"
    files = {
        "backup.cfg": export,
        "backup.gz": gzip.compress(export),
        "a.yaml": b"dataDir: /data\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    os.mkfifo(tmp_path / "pipe")
    for name in (*files, "pipe", "missing", "nul\0", "long" * 100):
        assert not is_data_directory(tmp_path / name)
