"""Runs a script through the real zkCli and through zkui, and gives what each did."""

import functools
import re
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.support.commands import ZKUI, run_zkui
from tests.support.terminal import spawn
from tests.support.witness import witness
from zkui.demo.installation import find_java
from zkui.znodes.acl import digest_id

SUPERUSER = "super:secret"
SUPERUSER_OPTION = (
    f"-Dzookeeper.DigestAuthenticationProvider.superDigest={digest_id('super', 'secret')}"
)

_BANNER = re.compile(r"^(Connecting to |Welcome to ZooKeeper!|JLine support is ).*\n", re.MULTILINE)
_EVENT = re.compile(r"\nWATCHER::\n|\n(WatchedEvent .*)\n")
_VARYING = re.compile(r"((?:[cmp]Zxid|[cm]time) = |ephemeralOwner = (?!0x0\n)|zxid: (?!-1))(.*)")
# After some errors zkCli lists a command's flags, or every command. zkui gives a hint.
_HELP = re.compile(r"^(\t| -\w|ZooKeeper -server |`help` lists|Did you mean |$)")


class Run(NamedTuple):
    out: list[str]
    events: list[str]
    """Apart, since zkCli prints them from another thread, wherever that falls."""
    errors: list[str]
    tree: dict


def _zkcli_command(classpath, target, jvm_flags=()):
    java = [find_java(), "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", classpath]
    options = [f"-D{name}.encoding=UTF-8" for name in ("file", "stdout", "stderr")]
    quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=off"
    main = ["org.apache.zookeeper.ZooKeeperMain", "-server", target, "-waitforconnection"]
    return [*java, *options, quiet, *jvm_flags, *main]


def run_zkcli(classpath, target, script, jvm_flags=()):
    return subprocess.run(
        _zkcli_command(classpath, target, jvm_flags),
        input=script,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )


def through_both(server, classpath, script, chroot="", on_pty=False):
    """zkCli's run and zkui's, each from an empty server."""
    # zkCli hears the answer to a sync on the thread that prints events, after them.
    # Without a quit it leaves its session, and its ephemerals, to time out. With one, it
    # may or may not hear them go.
    script, target = f"{script.strip()}\nsync /\nprintwatches off\nquit\n", server.address + chroot
    runners = (
        lambda: run_zkcli(classpath, target, script),
        lambda: run_zkui("shell", "-server", target, input=script, timeout=120),
    )
    if on_pty:
        commands = _zkcli_command(classpath, target), [*ZKUI, "shell", "-server", target]
        runners = [functools.partial(_with_stdout_on_pty, each, script) for each in commands]
    runs = []
    with witness(server, auth_data=[("digest", SUPERUSER)]) as kazoo:
        for run in runners:
            if chroot:
                kazoo.create(chroot)
            result = run()
            runs.append(_digested(result, _take_tree(kazoo, "/")))
    return runs


def _with_stdout_on_pty(command, script):
    with tempfile.TemporaryDirectory() as folder:
        source, errors = Path(folder, "in"), Path(folder, "errors")
        source.write_text(script)
        line = f"exec {shlex.join(command)} <{source} 2>{errors}"
        with spawn("-c", line, program=["sh"], encoding="utf-8") as child:
            out = child.read().replace("\r\n", "\n")
        return subprocess.CompletedProcess(command, child.exitstatus, out, errors.read_text())


def _digested(result, tree):
    out = _BANNER.sub("", result.stdout)
    events = [_steady(line) for line in _EVENT.findall(out) if line and "type:None" not in line]
    errors = [line for line in result.stderr.split("\n") if not _HELP.match(line)]
    return Run(_steady(_EVENT.sub("", out)).split("\n"), events, errors, tree)


def _steady(text):
    """The shape of a time or an id is still compared."""

    def shape(match):
        return match[1] + re.sub(r"\b(0x[0-9a-f]+|\d+)\b|\b[A-Z][a-z]{2}\b", "_", match[2])

    return _VARYING.sub(shape, text)


def _take_tree(kazoo, path):
    """Reads it, and deletes it for the next run."""
    data, stat = kazoo.get(path)
    found = {}
    for name in sorted(set(kazoo.get_children(path))):
        found |= _take_tree(kazoo, f"{path.rstrip('/')}/{name}")
    if path not in ("/", "/zookeeper", "/zookeeper/quota", "/zookeeper/config"):
        found[path] = (data, kazoo.get_acls(path)[0], stat.version, stat.aversion, stat.cversion)
        kazoo.delete(path)
    return found
