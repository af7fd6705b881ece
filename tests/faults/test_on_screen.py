from tests.faults.on_screen import differences
from tests.support.browser import browsing
from tests.support.clients import client_of
from tests.support.trees import plant


async def test_a_stale_screen_is_told_from_a_current_one(relay, other, root):
    plant(other, root, {"/a": b"old", "/a/x": b""})
    with client_of(relay.endpoint, chroot=root, timeout=60) as client:
        async with browsing(client, "/a") as ui:
            await ui.until(lambda: not differences(ui.text().splitlines(), other, root))
            relay.stall()
            other.set(f"{root}/a", b"new")
            other.create(f"{root}/a/y")
            assert differences(ui.text().splitlines(), other, root) == [
                "/a shows 1 children, and has 2",
                "/a lists ['x'], and has ['x', 'y']",
                "/a shows 'old', and holds 'new'",
            ]
            relay.resume()
