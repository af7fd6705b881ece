"""How each tool is started, and the timing of a whole process."""

import compileall
import functools
import os
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

import platformdirs

from zkui.demo.installation import DEBIAN_JARS, find_classpath, find_java

COMMAND, SHELL, BROWSER, ZKCLI, ZK_SHELL = TOOLS = (
    "command",
    "shell",
    "browser",
    "zkCli",
    "zk-shell",
)
TOOLKIT = "Apache's toolkit"
"""The classes in ZooKeeper's jar that read a data directory."""
PEERS = (ZKCLI, ZK_SHELL, TOOLKIT)
ZKUI = str(Path(sys.executable).with_name("zkui"))
LONGEST = 300
"""Seconds after which zkui counts as hung."""

_ZK_SHELL_RELEASE = "zk-shell==1.3.4"


class Run(NamedTuple):
    tool: str
    seconds: float
    cpu_seconds: float = 0
    megabytes: int = 0
    output: str = ""
    capped: bool = False


def compile_sources():
    """As after `pip install`, whatever PYTHONDONTWRITEBYTECODE says."""
    for folder in ("zkui", sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)


def run(stage, tool, line, cap=LONGEST, exit_status=0):
    """A line that ends with a newline is a script, and goes to stdin."""
    script = line.endswith("\n")
    command = _command(stage, tool, "" if script else line)
    return time_process(
        tool, command, stage.folder, cap, script=line * script, exit_status=exit_status
    )


def time_process(tool, command, folder, cap=LONGEST, *, script="", exit_status=0):
    source, sink, report = (folder / name for name in ("stdin", "stdout", "report"))
    source.write_text(script)
    stopwatch = [sys.executable, "-S", Path(__file__).with_name("stopwatch.py"), report, str(cap)]
    with source.open() as stdin, sink.open("w") as stdout:
        subprocess.run([*stopwatch, *command], stdin=stdin, stdout=stdout, stderr=stdout)
    status, seconds, cpu_seconds, megabytes = map(float, report.read_text().split())
    output, capped = sink.read_text(errors="replace"), seconds >= cap
    ended = os.waitstatus_to_exitcode(int(status))
    assert ended == exit_status or (capped and tool in PEERS), f"status {ended}: {output[-500:]}"
    return Run(tool, seconds, cpu_seconds, int(megabytes), output, capped)


def _command(stage, tool, line):
    words = shlex.split(line)
    if tool == COMMAND:
        return [ZKUI, *words]
    if tool == SHELL:
        return [ZKUI, "shell", stage.target, *words]
    if tool == ZKCLI:
        # Debian's build needs this jar for TLS, and does not name it.
        classpath = f"{find_classpath()}:{DEBIAN_JARS / 'netty-resolver.jar'}"
        java = [find_java(), *stage.java_options, "-cp", classpath]
        return [*java, "org.apache.zookeeper.ZooKeeperMain", "-server", stage.address, *words]
    return [_zk_shell(), stage.address, *(["--run-once", line] if line else ["--run-from-stdin"])]


@functools.cache
def _zk_shell():
    """In a virtualenv of its own, since it pins another kazoo."""
    home = platformdirs.user_cache_path("zkui-benchmarks") / _ZK_SHELL_RELEASE
    if not (home / "bin" / "zk-shell").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        pip = [home / "bin" / "pip", "install", "--quiet", _ZK_SHELL_RELEASE, "setuptools<80"]
        subprocess.run(pip, check=True)
    return home / "bin" / "zk-shell"
