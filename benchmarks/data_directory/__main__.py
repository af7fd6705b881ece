"""Times zkui on a data directory beside Apache's toolkits. Exits 1 if zkui failed."""

import argparse
import functools
import json
import sys
import tempfile
from pathlib import Path

from benchmarks import tables
from benchmarks.data_directory import browsing, commands, toolkits
from benchmarks.data_directory.building import DIFFS, FACTS, PLAIN, ROUNDS, build
from benchmarks.data_directory.compressing import COMPRESSIONS, compress
from benchmarks.data_directory.subject import Subject
from benchmarks.timing import FAILURES, failure
from benchmarks.tools import COMMAND, TOOLKIT, Run, compile_sources

KINDS = (PLAIN, *COMPRESSIONS)


def parse():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--folder", type=Path, help="keep the files here, and use those that are there")
    add("--scale", type=float, default=1, help="millions of nodes, and of transactions")
    add("--snapshots", action="append", choices=KINDS, help=f"{PLAIN} by default; repeatable")
    add("--only", action="append", metavar="TEXT", help="rows whose name holds it; repeatable")
    add("--runs", type=int, default=3, help="of each of zkui's rows; a toolkit runs once")
    add("--no-toolkits", action="store_true", help="time only zkui")
    add("--cpu", action="store_true", help="give CPU time too, which a busy machine distorts less")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    if options.folder and (facts := options.folder / FACTS).exists():
        if (scale := json.loads(facts.read_text())["scale"]) != options.scale:
            parser.error(f"{options.folder} was made with --scale {scale:g}")
    elif options.folder and options.folder.exists() and any(options.folder.iterdir()):
        parser.error(f"{options.folder} holds other files")
    return options


def work(subject):
    """Each row's name, its toolkit, and zkui's function with its arguments."""
    far = subject.farthest_round
    yield "`get`, at the last write", toolkits.dump, commands.get, ROUNDS
    yield "`get`, farthest from a snapshot", toolkits.dump, commands.get, far
    yield "The browser's first screen", toolkits.dump, browsing.first_screen, far
    yield "History of one node", toolkits.search_logs, commands.history
    yield "`log --summary`", toolkits.search_logs, commands.summary
    yield "`du`", toolkits.sizes, commands.du, far
    yield "`doctor`", None, commands.doctor
    for index, (old, new) in enumerate(DIFFS):
        count = subject.facts["diffs"][index]["count"]
        name = f"`diff` over {(new - old) / ROUNDS:.0%} of the log: {count:,} changes"
        yield name, toolkits.compare, commands.diff, index
    yield "A step in time in the browser", None, browsing.steps, ROUNDS


def median(name, tool, measure, runs):
    try:
        cells = [measure()]
        if not isinstance(cells[0], Run):
            return cells[0]
        cells += (measure() for _ in range(runs - 1))
    except FAILURES as error:
        return failure(name, tool, error)
    return sorted(cells, key=lambda run: run.seconds)[(runs - 1) // 2]._replace(output="")


def rows(subject, options):
    @functools.cache
    def theirs(toolkit):
        return median(toolkit.__name__, TOOLKIT, functools.partial(toolkit, subject), 1)

    for name, toolkit, ours, *arguments in work(subject):
        if any(text in name for text in options.only or [""]):
            measure = functools.partial(ours, subject, *arguments)
            cells = {COMMAND: median(name, COMMAND, measure, options.runs)}
            if toolkit and not options.no_toolkits:
                cells[TOOLKIT] = theirs(toolkit)
            yield tables.Row(name, cells)


def main():
    options, has_failed = parse(), False
    compile_sources()
    with tempfile.TemporaryDirectory(prefix="zkui-benchmark-") as name:
        scratch = Path(name)
        folder = options.folder or scratch
        if not (folder / FACTS).exists():
            build(folder, options.scale)
        for kind in options.snapshots or [PLAIN]:
            if not (folder / kind).exists():
                compress(folder, kind)
            subject = Subject(folder, kind, scratch)
            size = "{nodes:,} nodes and {writes:,} writes".format_map(subject.facts)
            title = f"{size}, {kind} snapshots"
            tables.print_heading(title, "Work", "zkui", TOOLKIT, "Times as fast")
            for row in rows(subject, options):
                tables.print_row(row, (COMMAND, TOOLKIT), cpu=options.cpu)
                has_failed |= row.cells[COMMAND] == tables.FAILED
    return has_failed


sys.exit(main())
