"""Times the matrix, and prints a Markdown table for each shape. Exits 1 if zkui failed."""

import argparse
import sys
import time

from benchmarks import tables, timing
from benchmarks.declaring import Feature
from benchmarks.features import named
from benchmarks.matrix import SHAPES, Shape
from benchmarks.shapes import bushy
from benchmarks.stage import Servers, Stage
from benchmarks.tools import COMMAND, PEERS, SHELL, TOOLS, compile_sources


def parse():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    names = [shape.name for shape in SHAPES]
    add("shapes", nargs="*", metavar="SHAPE", help=f"of {names}; all by default")
    add("--only", action="append", metavar="TEXT", help="features whose name holds it; repeatable")
    add("--tool", action="append", choices=TOOLS, help="only this tool; repeatable")
    add("--scale", type=float, default=1, help="multiplies the size of trees and scripts")
    add("--minutes", type=float, default=23.5, help="start nothing new after this long")
    add("--cpu", action="store_true", help="give CPU time too, which a busy machine distorts less")
    options = parser.parse_args()
    if unknown := set(options.shapes) - set(names):
        parser.error(f"no such shape: {', '.join(unknown)}")
    return options


def warm_up(servers, tls, scale):
    """Until Java has compiled the server, whichever tool comes first would pay for that."""
    with Stage(servers, Shape("", 200, lambda top, n: bushy(top, n, 99), (), tls=tls), scale) as it:
        for feature in named("copy", "deleteall"):
            timing.measure(it, feature, (COMMAND, SHELL))


def rows_of(stage, feature, tools):
    run = timing.measure if isinstance(feature, Feature) else timing.watch
    return run(stage, feature, tools)


def name_of(feature):
    return feature.name if isinstance(feature, Feature) else feature.__name__


def main():
    options, began = parse(), time.monotonic()
    compile_sources()
    results, warm, left_out = [], set(), []

    def minutes():
        return (time.monotonic() - began) / 60

    with Servers() as servers:
        for shape in SHAPES:
            texts = options.only or [""]
            features = [each for each in shape.features if any(t in name_of(each) for t in texts)]
            if not features or shape.name not in (options.shapes or [shape.name]):
                continue
            if minutes() > options.minutes:
                left_out.append(shape.name)
                continue
            if shape.tls not in warm:
                warm.add(shape.tls)
                warm_up(servers, shape.tls, options.scale)
            tools = [tool for tool in shape.tools if tool in (options.tool or TOOLS)]
            ratio = ["Times as fast"] * any(tool in PEERS for tool in tools)
            with Stage(servers, shape, options.scale) as stage:
                title = f"{shape.name[0].upper()}{shape.name[1:]}: {stage.count:,} nodes"
                tables.print_heading(title, "Work", *tools, *ratio)
                for feature in features:
                    if minutes() > options.minutes:
                        left_out.append(f"{stage.fill(name_of(feature))} on {shape.name}")
                        continue
                    for row in rows_of(stage, feature, tools):
                        tables.print_row(row, tools, cpu=options.cpu)
                        results.append((shape.name, row))
            print(f"({minutes():.1f} minutes so far)", file=sys.stderr)
    tables.print_worst(results)
    if left_out:
        print(f"\nLeft out for lack of time: {'; '.join(left_out)}.")
    return any(tables.FAILED in row.cells.values() for _, row in results)


sys.exit(main())
