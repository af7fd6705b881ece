"""The workloads that write whole subtrees: import, copy, mv, deleteall, and the undo of each."""

import re
import struct
from typing import NamedTuple

from tests.faults.anonymous_reader import secrets_kept
from tests.faults.promises import (
    choose_request_limit,
    draw_faults,
    require_restored,
    require_same,
    require_undone,
)
from tests.faults.rival import Rival
from tests.faults.trees import (
    FROZEN,
    NO_CREATE,
    OPEN,
    PRIVATE,
    SECRET,
    Node,
    largest_value,
    moved,
    parent,
    plant,
    random_tree,
    random_value,
    read,
    within,
    write_export,
)
from tests.faults.trial import TARGET, require
from zkui.connections.requests import Opcode

# A delete weighs only its path, so a long one makes several batches of few nodes.
_LONG_NAME = "x" * 400


class Scene(NamedTuple):
    command: tuple
    before: dict
    after: dict
    insists: bool = False
    """Whether it plans afresh when it loses a race, and so replaces what it has read again."""
    move: tuple[str, str] | None = None

    @property
    def nodes(self):
        return [*self.before.items(), *self.after.items()]

    @property
    def changed(self):
        both = self.before.keys() | self.after.keys()
        return sorted(path for path in both if self.before.get(path) != self.after.get(path))


def importing(trial, *flags):
    top, file = f"{trial.root}/dst", trial.folder / "export.yaml"
    source = random_tree(trial.rng, top, trial.max_request, [PRIVATE, SECRET, NO_CREATE, FROZEN])
    write_export(file, source, top)
    before = _older_version(trial, source, top)
    after = source if "--prune" in flags else before | source
    return Scene(("import", file, f"{TARGET}:{top}", "--yes", *flags), before, after)


def pruning(trial):
    return importing(trial, "--prune")


def copying(trial):
    root, top = f"{trial.root}/src", f"{trial.root}/dst"
    source = random_tree(trial.rng, root, trial.max_request, [PRIVATE, SECRET, NO_CREATE, FROZEN])
    copy = moved(source, root, top)
    before = source | _older_version(trial, copy, top)
    return Scene(("copy", f"{TARGET}:{root}", f"{TARGET}:{top}", "--yes"), before, before | copy)


def moving(trial):
    root, top = f"{trial.root}/s c", f"{trial.root}/d'y"
    source = random_tree(trial.rng, root, trial.max_request, [PRIVATE, SECRET, NO_CREATE])
    command = ("shell", "-y", TARGET, "mv", root, top)
    return Scene(command, source, moved(source, root, top), move=(root, top))


def deleting(trial):
    top = f"{trial.root}/{_LONG_NAME}"
    source = random_tree(trial.rng, top, trial.max_request, [PRIVATE, SECRET, NO_CREATE])
    return Scene(("shell", "-y", TARGET, "deleteall", top), source, {}, insists=True)


def under_faults(make_scene):
    """The workload: a run or two with faults, often one without, and then the undo of all."""

    def workload(trial):
        scene, rival = _staged(trial, make_scene)
        with secrets_kept(trial, scene.nodes):
            run = trial.zkui(*scene.command, faults=_faults(trial, scene), rival=rival)
            found = read(trial.other, trial.root)
            if not scene.insists:
                rival.require_standing(found, rival.after_the_plan)
            if run.status and not scene.move and trial.rng.random() < 0.4:
                run = trial.zkui(*scene.command, faults=_faults(trial, scene), rival=rival)
                found = read(trial.other, trial.root)
            if run.status == 0:
                _require_done(found, scene, rival, "exit 0, and the change is not whole")
            elif trial.rng.random() < 0.6:
                _finish(trial, scene, found, run)
                _require_done(read(trial.other, trial.root), scene, rival, "no convergence")
            require_undone(trial, scene.before, rival)

    return workload


def undo_under_faults(trial):
    scene, rival = _staged(trial, trial.rng.choice([pruning, copying, moving, deleting]))
    with secrets_kept(trial, scene.nodes):
        require(trial.zkui(*scene.command).status == 0, "it failed with no fault")
        for _ in range(trial.rng.randint(1, 2)):
            flags = ["--skip-changed"] * bool(rival.wrote) + ["--no-undo"] * (
                trial.rng.random() < 0.2
            )
            run = trial.zkui(
                "undo", TARGET, "--yes", *flags, faults=_faults(trial, scene), rival=rival
            )
            if run.status == 0:
                require_restored(read(trial.other, trial.root), scene.before, rival)
                break
        require_undone(trial, scene.before, rival)


def _staged(trial, make_scene):
    choose_request_limit(trial)
    scene = make_scene(trial)
    plant(trial.other, scene.before)
    # zkui is rightly denied where it must repair a node that its ACL closes.
    closed = {path for path, node in scene.nodes if node.acl in (NO_CREATE, FROZEN)}
    open_paths = [path for path in scene.changed if closed.isdisjoint((path, parent(path)))]
    return scene, Rival(trial, open_paths, {parent(path) for path, _ in scene.nodes})


def _older_version(trial, tree, top):
    """With other values and ACLs, nodes missing, and nodes that `tree` lacks."""
    rng, older = trial.rng, {}
    for path, node in tree.items() if rng.random() < 0.7 else ():
        if path == top or (parent(path) in older and rng.random() < 0.7):
            data = node.data if rng.random() < 0.3 else random_value(rng, trial.max_request)
            if rng.random() < 0.01:
                data = largest_value(rng, path, trial.max_request)
            older[path] = Node(data, rng.choice([OPEN, PRIVATE, SECRET]))
    if older:
        extra = f"{rng.choice(list(older))}/{_LONG_NAME}"
        older |= random_tree(rng, extra, trial.max_request, [PRIVATE, SECRET, NO_CREATE], size=40)
    return older


def _faults(trial, scene):
    """Some aim at the rare steps: the largest values, the counters and the changes of ACLs."""
    largest = [
        node.data[:16] for _, node in scene.nodes if len(node.data or b"") > trial.max_request / 2
    ]
    paths = [path.encode() for path in trial.rng.sample(scene.changed, 3)]
    closed = [
        path.encode()
        for path, node in scene.nodes
        if node.counter and node.acl not in (PRIVATE, SECRET)
    ]
    set_acls = [struct.pack("!ii", Opcode.SET_ACL, len(path)) + path for path in closed[-2:]]
    marks = [*largest[:2], *set_acls, b"zkui-advancing"]
    return draw_faults(trial, paths, requests=40, writes=5, marks=marks)


def _finish(trial, scene, found, run):
    """Do what zkui says will finish the job."""
    top = scene.move[0] if scene.move else scene.command[-1]
    if (scene.move or scene.insists) and top not in found:
        return
    if not (scene.move and "`cp " in run.errors):
        run = trial.zkui(*scene.command)
    if scene.move and run.status:
        remedy = re.findall(r"`((?:cp|deleteall) [^`]*)`", run.errors)
        require(remedy, "a move that stopped names no remedy")
        run = trial.zkui("shell", "-e", "-y", TARGET, input="\n".join(remedy))
    require(run.status == 0, "the second run failed")


def _require_done(found, scene, rival, promise):
    ignored = set(rival.wrote)
    if scene.move:
        root, top = scene.move
        require(not any(within(path, root) for path in found), f"{promise}: {root} is still there")
        for path, value in moved(rival.wrote, root, top).items():
            ignored.add(path)
            if value and path not in rival.wrote:
                arrived = path in found and found[path].data == value
                require(arrived, f"someone else's write did not move to {path}")
    require_same(found, scene.after, promise, ignored)
