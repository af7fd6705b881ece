"""zkui's commands on a directory. Each function times one run, and checks its output."""

import re

from benchmarks.data_directory.building import DIFFS
from benchmarks.data_directory.workload import VALUE_BYTES, WATCHED, fingerprint, value


def watched_value(subject, number):
    return value(WATCHED, subject.rounds[number]["version"]).decode().strip()


def get(subject, number):
    run = subject.zkui("shell", subject.at(number), "get", WATCHED)
    assert run.output.strip() == watched_value(subject, number), run.output[-500:]
    return run


def history(subject):
    run = subject.zkui("log", f"{subject.path}:{WATCHED}")
    values = [value(WATCHED, n).decode().strip() for n in range(subject.rounds[-1]["version"] + 1)]
    assert re.findall(r"- (\{.*\})", run.output) == values[:-1], run.output[-500:]
    assert re.findall(r"\+ (\{.*\})", run.output) == values[1:], run.output[-500:]
    return run


def summary(subject):
    run = subject.zkui("log", f"{subject.path}@{subject.rounds[-1]['zxid']:#x}", "--summary")
    assert f"# {subject.facts['writes']:,} writes" in run.output, run.output[:500]
    return run


def du(subject, number):
    run = subject.zkui("shell", subject.at(number), "du", "/")
    for top, nodes in subject.rounds[number]["tops"].items():
        assert f"{nodes * VALUE_BYTES}\t{nodes}\t{top}\n" in run.output, run.output[-500:]
    return run


def doctor(subject):
    run = subject.zkui("doctor", subject.at(len(subject.rounds) - 1))
    nodes = 1 + sum(subject.rounds[-1]["tops"].values())
    assert f"({nodes:,} nodes)." in run.output, run.output[-500:]
    return run


def diff(subject, index):
    run = subject.zkui("diff", *map(subject.at, DIFFS[index]), exit_status=1)
    found = []
    for path, lines in re.findall(r"^[-+~] (/\S*).*\n((?:    .*\n)*)", run.output, re.M):
        # The values end in a space, which a diff shows as a dot.
        sides = {line[4]: line[6:].replace("·", " ") for line in lines.splitlines()}
        found.append((path, sides.get("-"), sides.get("+")))
    assert fingerprint(found) == subject.facts["diffs"][index]["fingerprint"], run.output[:500]
    return run
