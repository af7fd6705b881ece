"""What the tests of export, import, diff, copy and undo share."""

import pexpect

from tests.support.commands import ZKUI, run_zkui
from tests.support.terminal import spawn
from zkui.sources.export.writer import export_file, write_export


def succeed(*args, **options):
    result = run_zkui(*args, **options)
    assert result.returncode == 0, result.stderr
    return result


def fail(*args, status=1, **options):
    """Gives what it said on stderr."""
    result = run_zkui(*args, **options)
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    assert "bug in zkui" not in result.stderr
    return result.stderr


def on_terminal(*args, script='exec "$@"', env=None):
    """zkui on a pty. In `script`, "$@" stands for it."""
    program = ["sh", "-c", script, "sh", *ZKUI]
    return spawn(*args, program=program, columns=80, variables=env, encoding="utf-8")


def finish(child):
    """Its exit status, and what it wrote since the last match."""
    child.expect(pexpect.EOF)
    child.close()
    return child.exitstatus, child.before


def tree_of(kazoo, top, part=lambda kazoo, path: kazoo.get(path)[0]):
    """The data, or another part, of every node, by its path from `top`, which is ''."""
    found, pending = {}, [""]
    while pending:
        path = pending.pop()
        found[path] = part(kazoo, top + path)
        pending += (f"{path}/{name}" for name in kazoo.get_children(top + path))
    return found


def data_and_acl(kazoo, path):
    return kazoo.get(path)[0], kazoo.get_acls(path)[0]


def stat(kazoo, path):
    return kazoo.exists(path)


def export_text(root, *nodes):
    body = "".join(f"  {node}\n" for node in nodes)
    return f"zkui: 2\nroot: {root}\nacl: ['world:anyone:cdrwa']\nnodes:\n{body}complete: true\n"


def save_export(file, *args, **options):
    with export_file(file) as stream:
        write_export(stream, *args, **options)


def save_profiles(file, server, **profiles):
    """Each keyword names a profile of `server`, and gives its other settings."""
    lines = (
        f"  {name}: {{hosts: '{server.address}', {rest}}}\n" for name, rest in profiles.items()
    )
    file.write_text("profiles:\n" + "".join(lines))
