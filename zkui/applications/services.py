"""Finds the service instances that are registered under a path."""

from collections import defaultdict

from zkui.applications.instances import Instance
from zkui.applications.known_systems import SYSTEMS
from zkui.applications.scan import Scan
from zkui.applications.system import Registry
from zkui.job import Job
from zkui.znodes import paths

_REGISTRIES = [system.registry for system in SYSTEMS if system.registry]


def find_instances(scan: Scan, job: Job) -> list[Instance]:
    candidates: dict[str, list[Registry]] = defaultdict(list)
    for parent, names in scan.listings(job):
        for registry in _REGISTRIES:
            for name in registry.candidates(parent, names):
                candidates[paths.join(parent, name)].append(registry)
    instances: list[Instance] = []
    for path, node in scan.read(candidates, job).items():
        if readings := [found for each in candidates[path] if (found := each.describe(node))]:
            instances.append(max(readings, key=lambda found: found.address is not None))
    instances = _with_evidence(instances)
    for registry in _REGISTRIES:
        if registry.refine:
            instances = registry.refine(scan, instances, job)
    scan.follow(paths.parent(instance.node.path) for instance in instances)
    return sorted(instances, key=lambda i: (i.system, i.service, i.address or "", i.node.path))


def _with_evidence(instances: list[Instance]) -> list[Instance]:
    """Keep a guess only beside a registration that was understood."""
    proven = {paths.parent(one.node.path) for one in instances if not one.is_guess}
    return [one for one in instances if paths.parent(one.node.path) in proven]
