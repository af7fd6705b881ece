"""The command in $ZKUI_INSTALLED, used as after an install. scripts/check-install runs this."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support.keytool import PASSWORD, stores_of
from tests.support.prompt import CTRL_D, Prompt
from tests.support.terminal import Terminal
from tests.support.transfers import tree_of

PROJECT = Path(__file__).parents[2]
ZKUI = (os.environ["ZKUI_INSTALLED"],)


@pytest.fixture(autouse=True)
def away_from_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)


def zkui(*arguments):
    result = subprocess.run([*ZKUI, *arguments], input="", capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_version_is_the_projects_and_is_in_the_changelog():
    version = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert zkui("--version") == f"zkui {version}\n"
    assert f"\n## {version}\n" in (PROJECT / "CHANGELOG.md").read_text("utf-8")


def test_it_browses_and_follows_a_change(server, other, root):
    other.create(f"{root}/app", b'{"colour":"teal"}')
    browser = Terminal("connect", f"{server.address}:{root}/app", program=ZKUI)
    browser.sees('"colour": "teal"')
    other.set(f"{root}/app", b'{"colour":"plum"}')
    browser.sees('"colour": "plum"')
    browser.type("q")
    assert browser.status() == 0


def test_it_runs_the_demo():
    demo = Terminal("demo", program=ZKUI)
    demo.sees("rate-limit")
    demo.sees("connected")
    demo.type("q")
    assert demo.status() == 0


@pytest.mark.skipif(sys.platform == "darwin", reason="Homebrew's Java is found off the PATH")
def test_the_demo_says_what_to_install(tmp_path):
    demo = Terminal("demo", program=ZKUI, PATH=str(tmp_path), JAVA_HOME="")
    assert demo.status() == 1
    assert b"apt-get install zookeeper" in demo.output
    assert b"brew install zookeeper" in demo.output


def test_it_exports_imports_and_undoes(server, other, root):
    other.create(f"{root}/a/text", "Grüße".encode(), makepath=True)
    other.create(f"{root}/a/bytes", b"\x00\xff")
    zkui("profile", "add", "lab", server.address)
    zkui("export", f"lab:{root}/a", "-o", "a.yaml.gz")
    zkui("import", "a.yaml.gz", f"lab:{root}/b", "--yes")
    assert tree_of(other, f"{root}/b") == tree_of(other, f"{root}/a")
    zkui("undo", "lab", "--yes")
    assert other.get_children(root) == ["a"]


def test_the_shell_runs_commands_and_a_prompt(server, root):
    zkui("shell", server.address, "create", f"{root}/app", "turquoise")
    assert f"{root}/app" in zkui("shell", server.address, "grep", "tur.*se", root)
    prompt = Prompt(server.address, program=ZKUI).ready()
    prompt.run(f"get {root}/app")
    prompt.sees("turquoise")
    prompt.type(CTRL_D)
    assert prompt.status() == 0


def test_it_reads_javas_settings_and_stores(mutual_tls_server, certificates):
    """No other check here loads the libraries that read them."""
    stores = stores_of(certificates)
    Path("client.properties").write_text(
        "zookeeper.client.secure=true\n"
        f"zookeeper.ssl.keyStore.location={stores.key('JKS')}\n"
        f"zookeeper.ssl.keyStore.password={PASSWORD}\n"
        f"zookeeper.ssl.trustStore.location={stores.trust('PKCS12')}\n"
        f"zookeeper.ssl.trustStore.password={PASSWORD}\n"
    )
    target = mutual_tls_server.secure_address
    assert "zookeeper" in zkui(
        "shell", target, "-client-configuration", "client.properties", "ls", "/"
    )


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_it_prints_completion_scripts(shell):
    assert f"completion {shell} --answer" in zkui("completion", shell)
