"""Folders mean the same to zkui as to Solr's upconfig and downconfig, and to Solr itself."""

import shutil

import pytest

from tests.support.folders import files_of, make_folder
from tests.support.solr import Solr, default_config, solr_zk
from tests.support.transfers import succeed, tree_of
from tests.support.trees import plant

pytestmark = pytest.mark.since("3.6")

ODD_FILES = {
    "empty.txt": b"",
    "empty-folder": None,
    "both/zknode.data": b"a parent's value",
    "both/child.txt": b"\xef\xbb\xbfa\r\nb\r\n",
    "é ü/语.txt": "语".encode(),
    "Case.txt": b"upper",
    ".DS_Store": b"\0",
    ".git/HEAD": b"ref",
    "lang/.stopwords.swp": b"\0",
}


@pytest.fixture
def conf(tmp_path):
    return make_folder(shutil.copytree(default_config(), tmp_path / "conf"), ODD_FILES)


def test_import_makes_what_upconfig_does(server, other, root, conf):
    solr_zk(server.address + root, "upconfig", "--conf-name", "theirs", "--conf-dir", conf)
    succeed("import", conf, f"{server.address}:{root}/configs/ours", "--yes")
    theirs, ours = (tree_of(other, f"{root}/configs/{name}") for name in ("theirs", "ours"))
    assert theirs["/both"] == b"a parent's value"
    # Solr gives a folder null data, where zkui gives it empty data.
    assert ours == {path: data or b"" for path, data in theirs.items()}
    succeed("diff", conf, f"{server.address}:{root}/configs/theirs")


def test_export_writes_what_downconfig_does(server, other, root, conf, tmp_path):
    top = f"{root}/configs/films"
    succeed("import", conf, f"{server.address}:{top}", "--yes")
    other.set(top, b'{"trusted":true}')
    plant(other, top, {"/null": None, "/binary": bytes(range(256))})
    other.create(f"{top}/locks/held", b"me", ephemeral=True, makepath=True)
    theirs, ours = tmp_path / "theirs", tmp_path / "ours"
    solr_zk(server.address + root, "downconfig", "--conf-name", "films", "--conf-dir", theirs)
    succeed("export", f"{server.address}:{top}", "--files", ours)
    assert files_of(ours) == files_of(theirs / "conf")
    assert files_of(ours)["zknode.data"] == b'{"trusted":true}'
    succeed("diff", theirs / "conf", f"{server.address}:{top}")


def test_solr_makes_a_collection_from_an_import(server, root, conf, tmp_path):
    (conf / "synonyms.txt").write_text("film, picture\n")
    with Solr(tmp_path / "solr", server.address + root) as solr:
        succeed("import", conf, f"{server.address}:{root}/configs/mine", "--yes")
        settings = {"name": "films", "numShards": 1, "collection.configName": "mine"}
        solr.request("admin/collections", action="CREATE", **settings)
        solr.request("films/update", [{"id": "7", "title_t": "a film"}], commit="true")
        found = solr.request("films/select", q="title_t:picture")["response"]["docs"]
        succeed("doctor", f"{server.address}:{root}")
    assert [document["id"] for document in found] == ["7"]
