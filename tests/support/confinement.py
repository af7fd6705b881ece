"""zkui with little memory, time or disk."""

import resource
import subprocess

from tests.support.commands import ZKUI

MIB = 2**20


def run_confined(*args, memory=None, seconds=None, file_size=None, program=ZKUI, **streams):
    """`seconds` are the CPU's. No file may grow past `file_size`, as on a disk that is full."""
    caps = {resource.RLIMIT_AS: memory, resource.RLIMIT_CPU: seconds}
    caps[resource.RLIMIT_FSIZE] = file_size

    def confine():
        for kind, cap in caps.items():
            if cap is not None:
                resource.setrlimit(kind, (cap, cap))

    usual = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    done = subprocess.run(
        [program[0], "-B", *program[1:], *map(str, args)],
        **usual | streams,
        preexec_fn=confine,
        start_new_session=True,
        text=True,
        timeout=150,
    )
    assert "Traceback" not in (done.stderr or "")
    assert "bug in zkui" not in (done.stderr or "")
    return done
