"""A source that never changes is browsed like a server, but read only once."""

import pytest

from tests.support.trees import logged, shown
from tests.support.waiting import eventually
from zkui.connections.errors import NoNode, Unsupported
from zkui.job import Job
from zkui.live import row_stats, worker
from zkui.live.listing import WIDE, Arrangement, Order
from zkui.live.tree import LiveTree
from zkui.sources.export.file_source import FileSource
from zkui.sources.export.reader import read_file


@pytest.fixture
def tree(tmp_path):
    file, crashes = tmp_path / "config.yaml", []
    wide = "".join(f"  n{number:05}: x\n" for number in range(WIDE + 1))
    file.write_text(f"app:\n  pool: '20'\n  url: jdbc:h2\nwide:\n{wide}")
    tree = LiveTree(FileSource(read_file(file, Job())), lambda: None, crashes.append)
    yield tree
    tree.stop()
    assert not crashes


def test_it_opens_sorts_filters_and_shows_values(tree):
    tree.start()
    tree.expand("/app", "/wide")
    tree.arrange("/app", Arrangement(Order.LARGEST))
    eventually(lambda: len(tree.rows()) == WIDE + 6)
    tree.arrange("/wide", Arrangement(filter="04999"))
    expected = ["/", "/app", "/app/url", "/app/pool", "/wide", "/wide/n04999"]
    eventually(lambda: shown(tree) == expected)
    tree.set_view("/app/url", expected)
    assert eventually(lambda: tree.values.known.get("/app/url")).data == b"jdbc:h2"
    assert not eventually(lambda: tree.row_stats.known.get("/app/pool")).is_unreadable
    with pytest.raises(NoNode):
        tree.reveal("/app/absent")
    with pytest.raises(Unsupported, match="never changes"):
        tree.pin_subtree("/app", True)
    assert logged(tree) == []


def test_nothing_is_read_twice(tree, monkeypatch):
    for module in (worker, row_stats):
        monkeypatch.setattr(module, "POLL_SECONDS", 0)
    reads, node = [], tree.source.node
    monkeypatch.setattr(
        tree.source, "node", lambda path, **how: reads.append(path) or node(path, **how)
    )
    tree.expand("/app")
    tree.set_view("/app/url", ["/app/pool"])
    tree.start()
    eventually(lambda: "/app/url" in shown(tree) and len(tree.row_stats.known) == 2)
    reads.clear()
    # Each step wakes every worker, and would show a read of what is already in view.
    for path in ("/absent", "/gone"):
        tree.expand(path)
        eventually(lambda path=path: path in tree.children.listings)
        tree.pin_node(path, True)
        eventually(lambda path=path: path in tree.values.known)
    assert set(reads) == {"/absent", "/gone"}
