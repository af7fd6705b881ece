"""A real Secret Service, on a D-Bus of the test's own."""

import subprocess
import sys

import pytest

from tests.support.unpacked import PATH, missing_programs
from tests.support.waiting import eventually

BUS = """<busconfig><type>session</type><listen>unix:path={socket}</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
</policy></busconfig>"""


def python(code, **options):
    imports = "from zkui.connections.profiles.keyrings import *"
    command = [sys.executable, "-c", f"{imports}; print({code})"]
    return subprocess.run(command, capture_output=True, text=True, **options).stdout.strip()


@pytest.fixture
def secret_service(tmp_path_factory, monkeypatch):
    if missing := missing_programs("dbus-daemon", "gnome-keyring-daemon"):
        pytest.skip(f"Not installed: {missing}")
    home = tmp_path_factory.mktemp("bus")
    (home / "bus.conf").write_text(BUS.format(socket=home / "s"))
    address = {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/s"}
    env = {"PATH": PATH, "HOME": home, "XDG_RUNTIME_DIR": home, **address}
    daemons = [subprocess.Popen(["dbus-daemon", f"--config-file={home}/bus.conf"], env=env)]
    try:
        eventually((home / "s").exists)
        command = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
        daemons.append(subprocess.Popen(command, env=env, stdin=subprocess.PIPE))
        daemons[-1].stdin.write(b"throwaway")
        daemons[-1].stdin.close()
        monkeypatch.setenv(*address.popitem())
        monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.SecretService.Keyring")
        eventually(lambda: python("store('probe', 'key', 'x')") == "True")
        yield home
    finally:
        for daemon in daemons:
            daemon.kill()
            daemon.wait()
