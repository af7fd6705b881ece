import json

import pytest

from tests.support.commands import run_zkui
from tests.support.releases import since
from tests.support.servers import Server
from zkui.connections.four_letter import four_letter
from zkui.demo.ports import Port


def test_on_all_members_or_one(ensemble):
    first, second = ensemble.members[1].address, ensemble.members[2].address
    # Before 3.5, no server names the others.
    target = first if since("3.5") else ",".join(map(str, ensemble.profile.hosts))
    done = run_zkui("shell", target, "-c", "sync /", "-c", "4lw ruok --json")
    assert [item["reply"] for item in json.loads(done.stdout.splitlines()[1])] == ["imok"] * 4
    done = run_zkui("shell", f"{first},{second}", "4lw", "conf", "--member", second)
    assert "serverId=2" in done.stdout and "serverId=1" not in done.stdout


@pytest.mark.zookeeper("The Keeper under test answers no four-letter word.")
def test_a_dead_member_fails_the_command_and_hides_no_reply(server):
    port = Port()
    done = run_zkui("shell", f"{server.address},127.0.0.1:{port.number}", "4lw", "ruok")
    port.release()
    assert (done.returncode, done.stdout) == (1, f"# {server.address}\nimok\n")
    assert "connection refused" in done.stderr


@pytest.mark.parametrize("words", ["kill", "stmk", "stmk x", "ruok 1"])
def test_what_is_no_word_is_not_sent(server, words):
    done = run_zkui("shell", server.address, "4lw", *words.split())
    assert (done.returncode, done.stdout) == (1, "")
    assert "stmk" in done.stderr or "takes nothing" in done.stderr


@pytest.mark.zookeeper("The Keeper under test answers no four-letter word.")
def test_words_that_change_state_are_guarded(config_file):
    with Server() as server:
        config_file.write_text(
            f"profiles:\n  ro: {{hosts: '{server.address}', read_only: true}}\n"
            f"  prod: {{hosts: '{server.address}', protected: true}}\n"
        )
        for words in ["crst"], ["SRST"], ["stmk", "2"]:
            assert "read-only" in run_zkui("shell", "ro", "4lw", *words, "--yes").stderr
            assert "--yes" in run_zkui("shell", "prod", "4lw", *words).stderr
        assert four_letter(server.endpoint, "gtmk", via=None) != "2"
        assert run_zkui("shell", "prod", "4lw", "stmk", "0x2", "--yes").returncode == 0
        assert run_zkui("shell", "ro", "4lw", "gtmk").stdout == "2\n"


def test_it_says_when_the_server_is_too_old_to_name_the_others(server_34):
    lines = "-c", "sync /", "-c", "4lw ruok", "-c", f"4lw ruok --member {server_34.address}"
    done = run_zkui("shell", server_34.address, *lines)
    assert (done.returncode, done.stdout) == (0, "Sync is OK\nimok\nimok\n")
    assert done.stderr == "Before ZooKeeper 3.5, only the profile's hosts can be asked.\n"
