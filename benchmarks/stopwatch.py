"""`python -S stopwatch.py REPORT CAP COMMAND...` writes down how a process went.

A child's peak memory starts from its parent's, so the parent is this small process.
"""

import os
import signal
import sys
import time

report, cap, *command = sys.argv[1:]
began = time.perf_counter()
child = os.posix_spawnp(command[0], command, os.environ)
signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
signal.setitimer(signal.ITIMER_REAL, float(cap))
_, status, usage = os.wait4(child, 0)
signal.setitimer(signal.ITIMER_REAL, 0)
seconds = time.perf_counter() - began
with open(report, "w") as file:  # noqa: PTH123
    print(status, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024, file=file)
