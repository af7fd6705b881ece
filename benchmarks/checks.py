"""Whether a tool did the job. A check takes the stage and the run."""

import json

from benchmarks.stage import COPY, SCRATCH, TREE
from benchmarks.tools import BROWSER, PEERS, ZK_SHELL


def prints(holds):
    return lambda stage, run: run.tool == BROWSER or holds(stage, run.output)


def says(*texts):
    return prints(lambda stage, output: any(stage.fill(text) in output for text in texts))


def lists(number):
    """That many nodes below the top, as paths or as the lines of a drawing."""

    def holds(stage, output):
        return (output.count("── ") or output.count(f"{TREE}/")) == number(stage)

    return prints(holds)


def sums_up(stage, output):
    """zk-shell rounds the bytes to a tenth of a unit."""
    rounded = (f"{stage.bytes / 1024**power:.1f}{unit}B" for power, unit in enumerate("KMG", 1))
    first = next(line for line in output.splitlines() if line.strip() and not line.startswith("#"))
    return first.split()[0] in (str(stage.bytes), *rounded)


def copied(stage, _=None, top=COPY):
    last = stage.last_in(top)
    same = stage.size_of(top) == stage.count
    return same and stage.client.get(last)[0] == stage.client.get(stage.last)[0]


def exported(stage, run):
    if run.tool == ZK_SHELL:
        return len(json.loads(stage.dump.read_text())) == stage.count
    said = run.tool == BROWSER or stage.fill("Exported {count:,} nodes") in run.output
    return said and stage.file.read_bytes().endswith(b"complete: true\n")


def imported(stage, run):
    if run.tool not in PEERS:
        stage.imported = stage.client.exists(COPY).czxid
    return copied(stage)


def gone(stage, _):
    return not stage.client.exists(COPY)


def has_new_acl(stage, _):
    return have_new_acl(stage, COPY, stage.last_in(COPY))


def have_new_acl(stage, *ends):
    wanted = stage.fill("{ip}")
    return all(any(e.id == wanted for e in stage.client.get_acl(path)[0]) for path in ends)


def was_set(stage, number):
    return stage.client.get(f"{SCRATCH}/n{number}")[0] == stage.fill("new{serial}").encode()
