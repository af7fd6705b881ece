import pytest

from tests.support.browser import browsing
from tests.support.transfers import export_text


@pytest.mark.parametrize(("is_export", "parent"), [(True, "home"), (False, "selected")])
async def test_only_a_file_with_no_root_goes_to_the_selected_node(
    client, other, root, tmp_path, monkeypatch, is_export, parent
):
    monkeypatch.chdir(tmp_path)
    other.create(f"{root}/selected")
    text = export_text(f"{root}/home", "/a: b")
    (tmp_path / "f").write_text(text if is_export else "a: b\n")
    async with browsing(client, "/selected") as ui:
        await ui.press("I", "f", "enter")
        await ui.shows("Go ahead?")
        await ui.press("y")
        await ui.until(lambda: other.exists(f"{root}/{parent}/a"))
    assert bool(other.get_children(f"{root}/selected")) is not is_export
