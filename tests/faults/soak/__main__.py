"""python -m tests.faults.soak [--minutes 30] [--seed 1]"""

import argparse
import sys

from tests.faults.soak.run import soak
from tests.support.servers import Server

parser = argparse.ArgumentParser(prog="python -m tests.faults.soak")
parser.add_argument("--minutes", type=float, default=30)
parser.add_argument("--seed", type=int, default=1)
options = parser.parse_args()

with Server() as server:
    outcome = soak(server, options.minutes * 60, options.seed)
problems = outcome.growth + outcome.differences
print("\n".join(problems) or "Flat after warm-up, and the screen equals the server.")
sys.exit(bool(problems))
