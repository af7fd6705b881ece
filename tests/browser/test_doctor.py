from tests.support.browser import browsing
from tests.support.transfers import export_text
from zkui.job import Job
from zkui.sources.location import parse_source
from zkui.sources.opening import open_side


async def test_it_shows_a_cure_reads_again_and_jumps(client, other, root):
    async with browsing(client, size=(120, 40)) as driver:
        await driver.press("!")
        await driver.shows("Nothing found", "unchecked")
        path = "/[b]/password"
        other.create(root + path, b"hunter2", makepath=True)
        await driver.press("r")
        await driver.shows("1 warning")
        await driver.press("home")
        await driver.shows("1 warning", path, "Secrets that anyone can read", "setAcl")
        assert "hunter2" not in driver.text()
        await driver.press("enter")
        await driver.is_on(path)


async def test_on_a_file_it_checks_what_the_file_holds(tmp_path):
    file = tmp_path / "app.yaml"
    file.write_text(export_text("/apps/pay", "/: ''", "/token: hunter2"))
    source = open_side(parse_source(str(file)), Job()).source
    async with browsing(source) as driver:
        await driver.press("!")
        await driver.shows("1 warning in app.yaml:/apps/pay", "/apps/pay/token", "unchecked")
