import contextlib

from textual.app import App

from tests.support.profiles import load_profiles
from tests.support.releases import SYSTEM_NAME
from tests.support.waiting import eventually_async
from zkui.screens.dialogs.password import PasswordPrompt
from zkui.screens.profiles.form import ProfileForm
from zkui.screens.profiles.picker import ProfilePicker


class Host(App):
    client = None

    def on_mount(self):
        self.push_screen(ProfilePicker(), lambda client: setattr(self, "client", client))

    def text(self):
        return "\n".join(strip.text for strip in self.screen._compositor.render_strips())

    async def shows(self, text):
        await eventually_async(lambda: text in self.text())


@contextlib.asynccontextmanager
async def picker():
    app = Host()
    try:
        async with app.run_test(size=(80, 24)) as pilot:
            yield app, pilot
    finally:
        if app.client:
            app.client.close()


async def test_a_failure_shows_in_place_and_another_profile_connects(config_file, server):
    config_file.write_text(
        "profiles:\n"
        f"  first: {{hosts: '{server.address}', chroot: '/[/x]:smile:', protected: true}}\n"
        "  second: {hosts: a, tsl: true}\n"
        f"  third: {{hosts: '{server.address}', read_only: true}}\n"
    )
    async with picker() as (app, pilot):
        for text in "first  protected", "/[/x]:smile:", "second  broken", "third  read-only":
            await app.shows(text)
        await pilot.press("enter")
        await app.shows("The chroot /[/x]:smile: does not exist")
        await pilot.press("j", "enter")
        await app.shows("'tsl'")
        await pilot.press("down", "enter")
        client = await eventually_async(lambda: app.client)
        assert client.profile.name == "third"
        assert SYSTEM_NAME in client.children("/")


async def test_the_password_is_asked_for_and_can_be_refused(config_file, server):
    config_file.write_text(f"profiles:\n  p: {{hosts: '{server.address}', digest: {{user: ops}}}}")
    async with picker() as (app, pilot):
        await pilot.press("enter")
        await app.shows("Password for ops on p")
        await pilot.press("escape")
        await app.shows("Cancelled")
        await pilot.press("enter")
        await eventually_async(lambda: isinstance(app.screen, PasswordPrompt) and app.focused)
        await pilot.press(*"nq7")
        assert "nq7" not in app.text()
        await pilot.press("enter")
        client = await eventually_async(lambda: app.client)
        assert client.credentials.digest_password == "nq7"


async def test_a_silent_host_can_be_abandoned(config_file, relay):
    config_file.write_text(f"profiles:\n  p: {{hosts: '{relay.address}', connect_timeout: 60}}")
    relay.stall()
    async with picker() as (app, pilot):
        await pilot.press("enter")
        await eventually_async(lambda: relay.connections)
        await pilot.press("escape")
        await app.shows("Cancelled")
        relay.resume()
        await eventually_async(lambda: not relay._links)
        assert app.client is None


async def test_the_first_run_saves_a_profile_and_connects(server):
    async with picker() as (app, pilot):
        await eventually_async(lambda: isinstance(app.screen, ProfileForm) and app.focused)
        await pilot.press(*"ls")
        await app.shows("shell command")
        await pilot.press("1", "enter")
        app.screen.inputs[1].value = server.address
        await app.shows("Enter saves")
        await pilot.press("enter")
        client = await eventually_async(lambda: app.client)
        assert load_profiles() == {"ls1": client.profile}


async def test_a_password_typed_as_the_variable_is_not_saved(config_file, server):
    async with picker() as (app, pilot):
        await eventually_async(lambda: isinstance(app.screen, ProfileForm) and app.focused)
        for entry, value in zip(
            app.screen.inputs, ("p", server.address, "u", "hunter2"), strict=False
        ):
            entry.value = value
        await pilot.press("ctrl+s")
        await app.shows("No variable of that name")
        assert not config_file.exists()


async def test_a_broken_file_is_explained_and_can_be_reloaded(config_file):
    config_file.write_text("profiles: [")
    async with picker() as (app, pilot):
        await app.shows("YAML")
        config_file.write_text("profiles:\n  fixed: {hosts: a}")
        await pilot.press("r")
        await app.shows("a:2181")


async def test_a_ca_turns_tls_on_visibly_without_colour(certificates):
    async with picker() as (app, _):
        await app.shows("▐ ▌ TLS")
        app.screen.inputs[4].value = str(certificates.ca)
        await app.shows("▐X▌ TLS")
