"""Runs seeded schedules of faults against a three-server ensemble, and prints a summary."""

import argparse
import sys
import time
from collections import Counter

from tests.faults.injection import Kind
from tests.faults.rig import Rig
from tests.faults.workloads import WORKLOADS, run_schedule


def main():
    parser = argparse.ArgumentParser("python -m tests.faults", description=__doc__)
    parser.add_argument("--schedules", type=int, help="how many; 200, or 1 with --seed")
    parser.add_argument("--seed", type=int, help="of the first schedule")
    parser.add_argument("--workload", choices=WORKLOADS, help="in place of each seed's own")
    options = parser.parse_args()
    first = options.seed or 0
    count = options.schedules or (200 if options.seed is None else 1)
    began, outcomes = time.monotonic(), []
    with Rig() as rig:
        for seed in range(first, first + count):
            outcomes.append(outcome := run_schedule(rig, seed, options.workload))
            report(outcome, in_full=count == 1)
    summarise(outcomes, time.monotonic() - began)
    return int(any(outcome.violation for outcome in outcomes))


def report(outcome, *, in_full):
    kinds = ", ".join(fault.kind for fault in outcome.fired) or "no fault fired"
    lines = [f"seed {outcome.seed}, {outcome.workload}, {outcome.seconds:.1f} s: {kinds}"]
    lines += outcome.log if in_full or outcome.violation else ()
    lines += [f"VIOLATION: {outcome.violation}"] if outcome.violation else ()
    print(*lines, sep="\n    ", file=sys.stderr, flush=True)


def summarise(outcomes, seconds):
    print(f"\n{'Workload':18}{'Schedules':>10}{'Faults':>8}{'Violations':>12}{'Seconds':>9}")
    groups = {name: [each for each in outcomes if each.workload == name] for name in WORKLOADS}
    for name, group in (groups | {"all": outcomes}).items():
        faults = sum(len(each.fired) for each in group)
        broken = sum(bool(each.violation) for each in group)
        spent = seconds if name == "all" else sum(each.seconds for each in group)
        if group:
            print(f"{name:18}{len(group):>10}{faults:>8}{broken:>12}{spent:>9.0f}")
    print(f"\n{'Fault':18}{'Fired':>10}")
    fired = Counter(fault.kind for each in outcomes for fault in each.fired)
    for kind in Kind:
        print(f"{kind:18}{fired[kind]:>10}")
    if seeds := [str(each.seed) for each in outcomes if each.violation]:
        print(f"\nViolations at seeds {', '.join(seeds)}. --seed N runs one again.")


if __name__ == "__main__":
    sys.exit(main())
