"""Tab in the real bash, zsh and fish. What is completed is then run, by a stand-in for zkui."""

import os
import shlex
import shutil
import sys

import pexpect
import pytest

from tests.support.terminal import spawn
from tests.support.trees import plant
from tests.support.waiting import eventually

HOSTILE = "a $(touch pwned) 'b';*"
# Tab gives up after a moment, which a loaded machine can spend on imports.
PATIENT_ZKUI = """
from zkui.__main__ import main
from zkui.cli.commands import completion as command
assert command._SECONDS
command._SECONDS = 30
main()
"""
SHELLS = {
    "bash": (["--norc"], 'eval "$(zkui completion bash)"'),
    "zsh": (["-f"], 'eval "$(zkui completion zsh)"'),
    "fish": (["--no-config"], "zkui completion fish | source"),
}


@pytest.mark.parametrize("name", SHELLS)
def test_tab_completes_commands_profiles_and_paths(
    name, server, other, root, config_file, tmp_path
):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    plant(other, root, {"/config/orders": b"", f"/odd/{HOSTILE}": b""})
    config_file.write_text(f"profiles:\n  staging:\n    hosts: {server.address}{root}\n")
    real, stand_in = shlex.join([sys.executable, "-c", PATIENT_ZKUI]), tmp_path / "bin" / "zkui"
    stand_in.parent.mkdir()
    stand_in.write_text(
        f'#!/bin/sh\n[ "$1" = completion ] && exec {real} "$@"\n'
        'printf "%s|" "$@" >part && mv part ran\n'
    )
    stand_in.chmod(0o755)
    (tmp_path / "backup one.yaml").touch()
    path = f"{stand_in.parent}{os.pathsep}{os.environ['PATH']}"
    environment = {"PATH": path, "HOME": str(tmp_path)}
    flags, setup = SHELLS[name]
    shell = spawn(*flags, program=[name], columns=200, rows=40, variables=environment, cwd=tmp_path)

    def ran():
        shell.expect([".+", pexpect.TIMEOUT], timeout=0.05)
        return (tmp_path / "ran").exists()

    try:
        shell.sendline(setup)
        for typed, words in {
            "exp\tstaging:/con\t": "export|staging:/config|",
            "undo sta\t--lis\t": "undo|staging|--list|",
            "profile sh\tsta\t": "profile|show|staging|",
            "import back\t staging:/odd/a\t": f"import|backup one.yaml|staging:/odd/{HOSTILE}|",
            "shell stag\tgetAc\t/config/o\t": "shell|staging|getAcl|/config/orders|",
        }.items():
            shell.send(f"zkui {typed}\r")
            eventually(ran)
            assert (tmp_path / "ran").read_text() == words
            (tmp_path / "ran").unlink()
        assert not (tmp_path / "pwned").exists()
    finally:
        shell.close(force=True)
