"""The browser on the data directories of real servers."""

import threading

import pytest

from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.data_directories import LOGIN
from tests.support.servers import Server
from tests.support.waiting import PATIENCE
from tests.support.witness import witness
from zkui.connections.profiles.file import profiles_path
from zkui.live.past.changes import ChangeIndex
from zkui.screens.past.time_travel import TimeTravel
from zkui.sources.datadir.directory import DataDirectory

WIDE = (150, 44)


@pytest.fixture
def latest(recording_of):
    return recording_of("3.9")


def tree_of(recording, mark="end"):
    return DataDirectory(recording.path).tree(recording.marks[mark])


async def arrives(ui, zxid):
    await ui.until(lambda: f"zxid {zxid:#x} " in ui.text().splitlines()[0])


async def go_to_time(ui, when):
    await ui.press("@")
    await ui.shows("Go to a time")
    await ui.type(when)
    await ui.press("enter")


async def restore_to(ui, place):
    await ui.press("R")
    await ui.shows("As it was at")
    await ui.press("ctrl+u", *place, "enter")


async def test_steps_visit_each_change_and_keep_the_selection(recording):
    marks = recording.marks
    async with browsing(tree_of(recording), "/config/x") as ui:
        await ui.shows("PAST", "again", "Timeline", "R restore", "? help")
        for mark, shown in (
            ("created again", "create /config/x"),
            ("deleted", "as it was when deleted"),
            ("multi", "limit 2 → 3"),
            ("acl", "setAcl /config/x"),
            ("set", "limit 1 → 2"),
        ):
            await ui.press("<")
            await arrives(ui, marks[mark])
            await ui.shows(shown)
            await ui.is_on("/config/x")
        await ui.shows('"limit": 2', panel="data")
        await ui.press("<", "<")
        await ui.shows("does not exist at this moment", panel="data")
        await ui.until(lambda: ui.row("x") == ["…"])
        await ui.press("<")
        await ui.shows("no earlier change")
        await ui.press(*">>>>")
        await arrives(ui, marks["multi"])
        await ui.shows('"limit": 3', panel="data")
        await ui.press(".")
        await ui.shows("delete /config/x/child", panel="timeline")


async def test_the_rows_at_each_moment_are_what_a_client_read_then(recording):
    async with browsing(tree_of(recording), "/members", WIDE) as ui:
        ui.app.screen.live.expand("/config", "/queue")
        await ui.press("home")
        await ui.is_on("/")
        live = ui.app.screen.live
        for zxid, nodes in [*recording.trees.items(), *reversed(recording.trees.items())]:
            ui.app.screen.past.go_to(zxid)
            await arrives(ui, zxid)
            wanted = {
                path: tuple(node.stat)
                for path, node in nodes.items()
                if (path.rpartition("/")[0] or "/") in live.expanded
            }

            def shown():
                known = live.row_stats.known
                return {p: p in known and tuple(known[p].stat or ()) for p in rows_of(ui)}

            await ui.until(lambda: shown() == wanted)  # noqa: B023


def rows_of(ui):
    rows = ui.app.screen.tree_view.rows
    return [rows[row] for row in range(len(rows))]


async def test_deleted_nodes_can_be_shown_with_what_they_held(recording):
    async with browsing(tree_of(recording, "session closed"), "/members") as ui:
        await ui.press("X")
        await ui.until(lambda: ui.row("a") == ui.row("b") == ["✗"])
        await ui.press("j")
        await ui.shows("host-a", "as it was when deleted", panel="data")
        await ui.shows(f"{recording.sessions['member']:#x}", "session from", " to ", panel="stat")
        await ui.press("R")
        await ui.shows("is ephemeral")
        await ui.press("k", "X")
        await ui.until(lambda: ui.row("a") is None)


async def test_it_opens_on_a_deleted_node_and_commands_read_the_true_moment(latest):
    async with browsing(tree_of(latest, "deleted"), "/config/x/child", WIDE) as ui:
        await ui.until(lambda: (ui.row("x") or [""])[0] == "deleted")
        await ui.shows("child", panel="data")
        await ui.press(":")
        await ui.type("get /config/x")
        await ui.press("enter")
        await ui.shows("/config/x does not exist.")
        await ui.press("escape")
        await go_to_time(ui, hex(latest.marks["set"]))
        await arrives(ui, latest.marks["set"])
        await ui.press(":")
        await ui.type("get /config/x")
        await ui.press("enter")
        await ui.shows('"limit": 2')


async def test_going_to_a_time(latest):
    async with browsing(tree_of(latest)) as ui:
        await go_to_time(ui, "soon")
        await ui.shows("is not a time")
        await ui.press("escape")
        await go_to_time(ui, "2001-01-01")
        await ui.hides("Go to a time")
        await ui.shows("2001-01-01", "holds")
        ui.app.clear_notifications()
        await ui.hides("2001-01-01")
        await go_to_time(ui, "start")
        await ui.until(lambda: ui.names() == ["/", "zookeeper"])
        await go_to_time(ui, hex(latest.marks["set"]))
        await ui.shows("set /config/x", panel="timeline")
        await ui.press("=")
        await ui.is_on("/config/x")
        await ui.pilot.click("#timeline", offset=(76, 2))
        await arrives(ui, latest.marks["end"])
        await ui.press("{")
        await ui.until(lambda: ui.app.screen.source.moment.zxid < latest.marks["end"])
        await ui.press(*"}" * 25)
        await arrives(ui, latest.marks["end"])


async def test_keys_typed_during_a_step_read_the_moment_at_which_it_ends(latest, monkeypatch):
    is_awaited, step, wait = threading.Event(), ChangeIndex.step, TimeTravel.wait

    def held_step(*arguments, **options):
        is_awaited.wait(PATIENCE)
        return step(*arguments, **options)

    def releasing_wait(travel):
        is_awaited.set()
        wait(travel)

    monkeypatch.setattr(ChangeIndex, "step", held_step)
    monkeypatch.setattr(TimeTravel, "wait", releasing_wait)
    async with browsing(tree_of(latest, "acl"), "/config/x", WIDE) as ui:
        # Both at once, as from a terminal. The pilot would pause between them.
        ui.app.simulate_key("less_than_sign")
        ui.app.simulate_key("R")
        await ui.shows(f"As it was at {latest.marks['set']:#x} ")


async def test_the_stat_panel_names_containers_and_ttl_nodes(latest):
    async with browsing(tree_of(latest), "/container") as ui:
        await ui.shows("none  container", panel="stat")
        await ui.go_to("/ttl")
        await ui.shows("TTL 3,600,000,000 ms", panel="stat")


async def test_a_history_lists_versions_with_diffs_and_goes_to_one(recording):
    async with browsing(tree_of(recording), "/config/x") as ui:
        await ui.press("H")
        await ui.shows("History of /config/x · 6 changes", "limit 1 → 2", "again")
        await ui.press("down", "down")
        await ui.shows('"limit": 2', '"limit": 3', panel="values")
        await ui.press("enter")
        await arrives(ui, recording.marks["multi"])
        await ui.press("H")
        await ui.shows("History of")
        await ui.press("s")
        await ui.shows("and below · 8 changes", "child")


async def test_a_long_history_is_read_as_the_cursor_needs_it(latest, monkeypatch):
    monkeypatch.setattr("zkui.screens.past.node_history._PAGE", 20)
    async with browsing(tree_of(latest), "/busy") as ui:
        await ui.press("H")
        await ui.shows("same value")
        versions = ui.app.screen.query_one("#versions")
        await ui.until(lambda: versions.action_last() or "create" in ui.text("versions"))


async def test_steps_pass_over_a_gap(latest, tmp_path):
    copy = latest.copy(tmp_path / "data")
    copy.files("log")[1].unlink()
    spans = DataDirectory(copy.path).moments()
    async with browsing(DataDirectory(copy.path).tree(spans[0].last.zxid)) as ui:
        await ui.press(".")
        await ui.until(lambda: ui.app.screen.source.moment.zxid >= spans[1].first.zxid)
        await go_to_time(ui, "end")
        await ui.shows("╌", panel="timeline")


@pytest.mark.parametrize("size", [(40, 10), (60, 16), (80, 24), (200, 60)])
async def test_every_size_says_that_it_is_the_past(latest, size):
    async with browsing(tree_of(latest), size=size) as ui:
        await ui.shows("PAST", "▲", "? help")


async def test_keys_that_do_not_apply_say_why(latest, client):
    async with browsing(tree_of(latest), size=WIDE) as ui:
        await ui.press("e")
        await ui.shows("Edit the value: that needs")
    async with browsing(client, size=WIDE) as ui:
        await ui.press("X")
        await ui.shows("Show or hide deleted nodes: that needs")


async def test_a_deleted_subtree_is_restored_whole_to_a_protected_profile(
    latest, server, other, root
):
    profiles_path().write_text(
        f"profiles:\n  prod:\n    hosts: {server.address}\n    protected: true\n"
    )
    async with browsing(tree_of(latest, "deleted"), "/queue", WIDE) as ui:
        await ui.go_to("/config/x")
        await ui.press("R")
        await ui.shows("just before it was deleted")
        await ui.type(f"prod:{root}/x")
        await ui.press("enter")
        await ui.shows(f"{root}/x/child")
        assert not other.exists(f"{root}/x")
        await ui.type("prod")
        await ui.press("enter")
        await ui.shows("Done: 2 nodes created.")
    assert other.get(f"{root}/x")[0] == b'{"limit": 3}'
    assert other.get(f"{root}/x/child")[0] == b"child"
    with witness(server, auth_data=LOGIN) as alice:
        alice.delete(f"{root}/x", recursive=True)


async def test_a_restore_obeys_the_profile_and_says_how_to_undo_it(latest, server, other, root):
    hosts = f"    hosts: {server.address}\n"
    profiles_path().write_text(f"profiles:\n  ro:\n{hosts}    read_only: true\n  rw:\n{hosts}")
    async with browsing(tree_of(latest), "/config/y", WIDE) as ui:
        await restore_to(ui, f"ro:{root}/y")
        await ui.shows("read-only")
        assert not other.exists(f"{root}/y")
        await restore_to(ui, f"rw:{root}/y")
        await ui.shows("1 node to create", "Go ahead?")
        await ui.press("y")
        await ui.shows("`zkui undo rw`")
    assert other.get(f"{root}/y")[0] == b"y"


@pytest.mark.zookeeper("Keeper's files have another format")
async def test_a_running_servers_own_past_is_one_key_away():
    with (
        Server() as server,
        witness(server) as other,
        client_of(server.endpoint, connect_timeout=PATIENCE) as client,
    ):
        other.create("/x", b"first")
        other.set("/x", b"second")
        async with browsing(client, "/x", WIDE, server.folder / "data") as ui:
            await ui.shows("T time travel")
            await ui.press("T")
            await ui.shows("PAST", "second")
            other.set("/x", b"third")
            await ui.press("r")
            await ui.shows("third", panel="data")
            await ui.press("H")
            await ui.shows("3 changes")
            await ui.press("end", "R")
            await ui.shows("Restore", client.name)
            await ui.press("enter")
            await ui.shows("first", "third", "Go ahead?")
            await ui.press("y")
            await ui.shows("T, then u")
            assert other.get("/x")[0] == b"first"
            await ui.press("T")
            await ui.shows("connected")
            await ui.shows("first", panel="data")


async def test_any_browser_opens_a_directory(latest, client):
    async with browsing(client, size=WIDE) as ui:
        await ui.press("T")
        await ui.type("./missing")
        await ui.shows("./missing is not a server's")
        await ui.press("ctrl+u")
        await ui.type(f"{latest.path}@{latest.marks['set']:#x}:/config/x")
        await ui.press("enter")
        await arrives(ui, latest.marks["set"])
        await ui.shows('"limit": 2', panel="data")
