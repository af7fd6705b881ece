"""The top-level commands: what they load, their help and their usage errors."""

import pytest

from tests.support.transfers import fail, succeed
from zkui.cli.table import ZKUI


def test_the_subtree_commands_load_no_user_interface_library(server, here, tmp_path):
    file = tmp_path / "tree.yaml"
    for line in (
        ("export", here, f"-o{file}", "--depth=1"),
        ("diff", file, here),
        ("import", "-y", file, f"{here}/imported"),
        ("copy", f"{here}/imported", f"{here}/copied", "--yes"),
        ("undo", server.address, "-y"),
        ("status", server.address),
    ):
        report = succeed(*line, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        loaded = {row.rpartition("|")[2].strip() for row in report.splitlines()}
        assert "kazoo" in loaded
        assert not loaded & {"rich", "textual", "prompt_toolkit", "typer"}, line


@pytest.mark.parametrize("name", ZKUI.commands())
def test_the_help_names_every_argument_and_flag(name):
    command, shown = ZKUI.find(name), succeed(name, "--help").stdout
    flags = [spelling for spelling, flag in command.spellings.items() if flag.help]
    words = [parameter.name for parameter in command.parameters]
    assert [word for word in (*words, *flags) if word not in shown] == []


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--nonsense"], "No such option: --nonsense"),
        (["--depth"], "--depth needs its N"),
        (["--depth", "-1"], "--depth takes a whole number of at least 0"),
        (["--rate", "0"], "--rate takes a whole number of at least 1"),
        (["--rate", "0.5"], "--rate takes a whole number"),
        (["--no-acl=yes"], "does not take a value"),
        (["extra"], "unexpected extra argument"),
    ],
)
def test_bad_usage_exits_2(here, flags, cause):
    assert cause in fail("export", here, *flags, status=2)


def test_bad_usage_comes_before_other_mistakes(server, here):
    assert "--rate" in fail("copy", here, here, "--acl", "bad", "--rate", "0", status=2)
    assert "--rate" in fail("undo", server.address, "--json", "--rate", "0", status=2)


def test_two_dashes_may_come_before_the_command(here):
    assert "depth: 0" in succeed("--", "export", here, "--depth", "0", "--no-acl").stdout


@pytest.mark.parametrize(("typed", "depth"), [("   7", 7), ("1_000", 1000), ("+0", 0)])
def test_a_number_may_be_padded_or_grouped(here, typed, depth):
    shown = succeed("export", here, "--depth", typed, "--exclude", "a", "--exclude=b").stdout
    assert shown == succeed("export", here, f"--depth={depth}", "--exclude=a", "--exclude=b").stdout
    assert f"depth: {depth}\n" in shown
