"""The workload of a shell script: long runs of set, create, create -s and delete."""

import re
from collections import Counter

from tests.faults.injection import Kind
from tests.faults.promises import KINDS, draw_faults, require_same, require_undone
from tests.faults.rival import Rival
from tests.faults.trees import Node, parent, plant, read
from tests.faults.trial import TARGET, require

_LINES = 120
_NAMES = 12


def script_under_faults(trial):
    rng, top = trial.rng, f"{trial.root}/app"
    queue, names = f"{top}/queue", [f"{top}/n{number}" for number in range(_NAMES)]
    before = {top: Node(b""), queue: Node(b"")}
    before |= {name: Node(rng.choice([None, b"", b"old"])) for name in rng.sample(names, 8)}
    plant(trial.other, before)
    lines, states = _script(rng, before, names, queue)

    stops = rng.random() < 0.5
    # Each line has a deadline of its own, so a script that goes on would wait out every one.
    kinds = [kind for kind in KINDS if stops or kind is not Kind.OUTAGE]
    marks = [value.encode() for value in rng.sample(re.findall(r"v\d{3}", "".join(lines)), 5)]
    faults = draw_faults(trial, marks, kinds, requests=10, writes=4, marks=marks)
    rival = Rival(trial, names)
    run = trial.zkui(
        "shell", *["-e"] * stops, TARGET, input="".join(lines), faults=faults, rival=rival
    )

    found = read(trial.other, trial.root)
    items = {path: node.data for path, node in found.items() if parent(path) == queue}
    twice = [data for data, count in Counter(items.values()).items() if count > 1]
    require(not twice, f"a sequential node was made twice, holding {twice}")
    reported = set(re.findall(rf"^Created ({queue}/.*)", run.errors, re.MULTILINE))
    require(reported <= items.keys(), "a sequential node was reported, and is not there")
    if run.status == 0:
        require_same(found, states[-1], "exit 0, and the script is not whole", rival.wrote)
    elif stops and not rival.wrote:
        values = {path: node.data for path, node in found.items()}
        prefixes = ({path: node.data for path, node in state.items()} for state in states)
        require(values in prefixes, "what was written is not the script's first lines")
    # One whose reply never came has a name that zkui cannot know.
    require_undone(trial, before, rival, leftovers=items.keys() - reported)


def _script(rng, before, names, queue):
    """The lines, and the tree before the first and after each."""
    lines, states, items = [], [before], 0
    for number in range(_LINES):
        tree, path, value, choice = (
            dict(states[-1]),
            rng.choice(names),
            f"v{number:03}",
            rng.random(),
        )
        if choice < 0.04:
            line = f"ls {queue}"
        elif choice < 0.3:
            line = f"create -s {queue}/job- {value}"
            tree[f"{queue}/job-{items:010}"] = Node(value.encode())
            items += 1
        elif path in tree and choice < 0.45:
            line = f"delete {path}"
            del tree[path]
        else:
            if path in tree and tree[path].data and choice > 0.9:
                value = tree[path].data.decode()
            line = f"{'set' if path in tree else 'create'} {path} {value}"
            tree[path] = Node(value.encode())
        lines.append(f"{line}\n")
        states.append(tree)
    return lines, states
