from tests.support.browser import browsing
from tests.support.transfers import export_text
from tests.support.trees import plant


async def test_a_costly_counter_is_waived_by_a_question(client, other, root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nodes = "/locks: {data: '', sequence: 900000000}", "/queue: {data: '', sequence: 4}"
    (tmp_path / "f").write_text(export_text("/", *nodes))
    async with browsing(client, "/", size=(120, 40)) as ui:
        await ui.press("I", "f", "tab", "/", "enter")
        await ui.shows("too far behind", "/locks")
        await ui.press("y")
        await ui.shows("Not restored", "Go ahead?")
        await ui.press("y")
        await ui.shows("Done")
    assert other.create(f"{root}/locks/n-", sequence=True).endswith("0000000000")
    assert other.create(f"{root}/queue/n-", sequence=True).endswith("0000000004")


async def test_a_comparison_names_a_counter_that_differs(client, other, root):
    plant(other, root, {"/a": b"", "/b": b""})
    other.delete(other.create(f"{root}/b/n-", sequence=True))
    async with browsing(client, "/a", size=(120, 40)) as ui:
        await ui.press("D", "tab", *"/b", "enter")
        await ui.shows("0 → 1")
        assert "No differences" not in ui.text()
