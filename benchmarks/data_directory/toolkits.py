"""Apache's nearest way to each answer. Each function times one run, and checks its output."""

import base64
import os
import shlex

from benchmarks.data_directory.workload import WATCHED, value
from benchmarks.tools import TOOLKIT
from zkui.demo.installation import DEBIAN_JARS, find_classpath, find_java


def _java(subject, name, *arguments):
    jars = [str(DEBIAN_JARS / jar) for jar in ("commons-cli.jar", "snappy-java.jar")]
    # By default Java takes a quarter of the memory, which a larger tree does not fit.
    heap = ["-XX:MaxRAMPercentage=75"] if subject.facts["scale"] > 1 else []
    classpath = os.pathsep.join([find_classpath(), *jars])
    main = f"org.apache.zookeeper.server.{name}"
    return [find_java(), *heap, "-cp", classpath, main, *map(str, arguments)]


def _grep(subject, commands, *pattern):
    line = (
        f"{{ {'; '.join(map(shlex.join, commands))}; }} | {shlex.join(['grep', '-aF', *pattern])}"
    )
    return subject.time(TOOLKIT, "sh", "-c", line)


def dump(subject):
    command = _java(subject, "SnapshotFormatter", "-d", subject.snapshots[0])
    run = _grep(subject, [command], "-x", "-A12", WATCHED)
    assert base64.b64encode(value(WATCHED, 0)).decode() in run.output, run.output[-500:]
    return run


def search_logs(subject):
    commands = [_java(subject, "persistence.TxnLogToolkit", log) for log in subject.logs]
    run = _grep(subject, commands, f"{WATCHED},")
    assert run.output.count(WATCHED) == subject.rounds[-1]["version"], run.output[-500:]
    return run


def sizes(subject):
    run = subject.time(TOOLKIT, *_java(subject, "SnapshotFormatter", "-json", subject.snapshots[0]))
    assert run.output.count('"asize"') >= subject.facts["nodes"], run.output[-500:]
    return run


def compare(subject):
    left, right = subject.snapshots[:2]
    options = "-l", left, "-r", right, "-b", 1, "-n", 1
    run = subject.time(TOOLKIT, *_java(subject, "SnapshotComparer", *options))
    assert "All layers compared." in run.output, run.output[-500:]
    return run
