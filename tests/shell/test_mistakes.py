"""What people mistype in the shell, and the answer that leads them on."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.commands import run_zkui
from tests.support.shells import run_lines
from zkui.connections.locations import resolve_target
from zkui.errors import InputError
from zkui.shell import runner, table
from zkui.shell.console import StandardStreams
from zkui.shell.context import Shell
from zkui.shell.error_lines import ZKCLI_COMMANDS
from zkui.shell.hints import commands
from zkui.shell.hints.lines import with_hint


@pytest.fixture
def shell(server, other, root, config_file, capsys):
    """A shell as the prompt has it, on a chroot that holds /a/b."""
    other.create(f"{root}/a/b", b"kept", makepath=True)
    config_file.write_text(f"profiles:\n  prod:\n    hosts: {server.address}\n    chroot: {root}\n")
    shell = Shell(resolve_target("prod"), StandardStreams())
    shell.console.interactive = True
    yield shell
    shell.close()


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("rm /a", "delete"),
        ("rm -f /a", "delete"),
        ("rmdir /a", "delete"),
        ("del /a", "delete"),
        ("delet /a", "delete"),
        ("rm -rf /a", "deleteall"),
        ("deletall /a", "deleteall"),
        ("deleteacl /a", "setAcl"),
        ("cat /a", "get"),
        ("gte /a", "get"),
        ("sl", "ls"),
        ("LS /", "ls"),
        ("ll", "ls -l"),
        ("mkdir /a", "create -p"),
        ("put /a x", "set"),
        ("get_acls /a", "getAcl"),
        ("add_auth digest a:b", "addauth"),
        ("tail -f /a", "watch"),
        ("ruok", "4lw ruok"),
        ("quit;", "quit"),
        ("rmm /a", None),
        ("sed /a", None),
        ("echo x", None),
    ],
)
def test_the_command_that_was_meant(line, meant):
    assert commands.meant_command(line.split(), table.by_name()) == meant


def test_every_suggestion_is_a_command_with_its_flags():
    for meant in set(commands._MEANINGS.values()):
        name, *rest = meant.split()
        table.require(name).split(rest)


@given(st.text("rmdelta", max_size=8))
def test_no_guess_is_a_recursive_delete(word):
    meant = commands.meant_command([word, "/a"], table.by_name())
    assert meant not in ("rmr", "deleteall") or word == "rmr" or "al" in word or "ll" in word


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("cat /a", "Did you mean `get`?"),
        ("help rm", "Did you mean `delete`?"),
        ("clear", "Ctrl+L"),
        ("sed s/a/b/ /a", "`replace OLD NEW PATH`"),
        ("verify data", "`zkui verify DIR`"),
        ("ls/a", "Put a space after ls"),
        ("/a", "A command goes before the path"),
        ("zkui ls /", "Type the command alone"),
        ("ls /a | head", "`zkui shell prod ls /a | PROGRAM`"),
        ("ls a|head", "`zkui shell prod ls /a | PROGRAM`"),
        ("ls | grep -i x", "`zkui shell prod ls | PROGRAM`"),
        ("get /a >out", "`zkui shell prod get /a > FILE`"),
        ("export /a > f", "-o FILE"),
        ("set /a/b < f", "--file FILE"),
        ("set /a/b x | y", "put quotes around"),
        ("delete /a/b && ls", "a line of its own"),
        ("delete /a/b; ls", "a line of its own"),
        ("set /a/b x; ls", "a line of its own"),
        ("delete /a/*", "find PATH --name GLOB"),
        ("get /a /b", "get takes one path"),
        ("stat /a /b", "stat takes one path"),
        ("ls2 /a /b", "ls2 takes one path"),
        ("delete /a/b /a", "delete takes one path"),
        ("set /a/b two words", "Put quotes around data"),
        ("create /c two words", "Put quotes around data"),
        ("create /c x true", "-e makes it ephemeral"),
        ("set /a/b \u201ctwo words\u201d", "Curly quotes"),
        ("create \u2013e /c", "long dash"),
        ("ls -r /a", "Did you mean -R?"),
        ("ls -la", "Did you mean -l?"),
        ("find / -name b", "Did you mean --name?"),
        ("export -output f", "Did you mean --output?"),
        ("import --no-prune f", "Usage: import"),
        ("delete -r /a", "`deleteall` deletes"),
        ("cp -r /a /c", "always takes the whole subtree"),
        ("tree / 2", "--depth N"),
        ("grep /a x", "`grep PATTERN PATH`"),
        ("set x /a", "`set PATH DATA`"),
        ("create /n/m", "`create -p`"),
        ("ls prod", "`connect prod`"),
        ("undo 3", "undo --id N"),
        ("addauth bob:hunter2", "addauth digest user:password"),
        ("addauth digest bob hunter2", "addauth digest user:password"),
        ("addauth digest bob:hunter2 | cat", "no `|`"),
        ("setAcl /a digest:bob:hunter2:r | cat", "no `|`"),
        ("setAcl /a --id=digest:bob:hunter2", "Unrecognized option: --id=…"),
        ("get", "The path argument is missing"),
    ],
)
def test_a_mistake_changes_nothing_and_is_answered(shell, other, root, capsys, line, answer):
    assert runner.run_line(shell, line).failed
    said = capsys.readouterr().err
    assert answer in said
    assert "hunter2" not in said
    assert (other.get_children(root), other.get(f"{root}/a/b")[0]) == (["a"], b"kept")


def test_the_line_for_a_pipe_names_the_current_node(shell, capsys):
    runner.run_line(shell, "cd /a")
    runner.run_line(shell, "ls | wc")
    assert "`zkui shell prod ls /a | PROGRAM`" in capsys.readouterr().err


@given(st.data(), st.lists(st.text("/a|>;&-*\u2013", max_size=3), max_size=4))
def test_any_failed_line_has_an_answer(data, words):
    command = data.draw(st.sampled_from(table.everything()))
    assert with_hint(Shell(None, StandardStreams()), command, words, InputError("No."))


@pytest.mark.parametrize("data", ["x|y", "|", ">", "<a/>", "a;", "&&", "*", "\u2013"])
def test_what_zkcli_takes_for_data_stays_data(shell, other, root, data):
    assert not runner.run_line(shell, f"set /a {data}").failed
    assert other.get(f"{root}/a")[0] == data.encode()


@pytest.mark.parametrize("flag", ["--help", "-h"])
def test_every_command_has_help_and_needs_no_server_for_it(capsys, flag):
    shell = Shell(None, StandardStreams())
    for command in table.everything():
        assert not runner.run_words(shell, [command.name, flag]).failed
        assert capsys.readouterr().out.startswith(command.usage)
    assert not shell.finished


def test_help_is_never_taken_for_a_write_that_succeeded(server, other, root):
    result = run_lines(server.address, f"set {root} --help", f"deleteall {root} --help")
    assert (result.returncode, result.stdout.split()[0]) == (1, "deleteall")
    assert other.get(root)[0] == b""
    assert run_lines(server.address, f"set {root} -- --help").returncode == 0
    assert other.get(root)[0] == b"--help"


def test_only_zkclis_commands_name_javas_exceptions(capsys):
    shell = Shell(None, StandardStreams())
    for name in table.COMMANDS:
        assert runner.run_words(shell, [name, "--nonsense"]).failed
        assert ("Exception" in capsys.readouterr().err) == (name in ZKCLI_COMMANDS)
    assert ZKCLI_COMMANDS.isdisjoint({"tree", "find", "export", "undo"})


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("ls prod", "`zkui shell prod ls`"),
        ("cat prod:/a", "`zkui shell prod get /a`"),
        ("set prod /a hunter2", "`zkui shell prod set /a …`"),
        ("addauth digest hunter2:1", "`zkui shell TARGET addauth …`"),
        ("rm /a", "`zkui shell TARGET delete /a`"),
        ("prod", "`zkui connect prod`"),
        ("prod ls /a", "`zkui shell prod ls /a`"),
        ("prod status", "`zkui status prod`"),
        ("zk://bob:hunter2@prod", "no scheme://"),
        ("-server prod", "Put `shell` before it"),
        ("cp prod:/a prod:/c", "`zkui copy`"),
        ("profile ls", "`zkui profile list`"),
        ("export prod /a", "prod:/app"),
        ("export prod out.yaml", "-o FILE"),
        ("shell cat /a", "Did you mean `get`?"),
        ("shell ls / prod", "`zkui shell prod ls …`"),
    ],
)
def test_at_the_command_line(shell, line, answer):
    result = run_zkui(*line.split(), env={"ZKUI_PROFILE": "prod"})
    assert result.returncode
    assert answer in result.stderr
    assert "hunter2" not in result.stderr


def test_help_is_a_word_at_the_command_line_too():
    assert run_zkui("help", "profile", "add").stdout.startswith("Usage: zkui profile add")
