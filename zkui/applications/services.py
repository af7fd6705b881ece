"""Finds the service instances that are registered under a path."""

from collections import defaultdict
from types import ModuleType

from zkui.applications import registries
from zkui.applications.instances import Instance
from zkui.applications.module_discovery import modules_of
from zkui.applications.scan import Scan
from zkui.job import Job
from zkui.znodes import paths

_REGISTRIES = modules_of(registries)


def find_instances(scan: Scan, job: Job) -> list[Instance]:
    candidates: dict[str, list[ModuleType]] = defaultdict(list)
    for parent, names in scan.listings(job):
        for registry in _REGISTRIES:
            for name in registry.candidates(parent, names):
                candidates[paths.join(parent, name)].append(registry)
    instances: list[Instance] = []
    for path, node in scan.read(candidates, job).items():
        if readings := [found for each in candidates[path] if (found := each.describe(node))]:
            instances.append(max(readings, key=lambda found: found.address is not None))
    scan.follow(paths.parent(instance.node.path) for instance in instances)
    return sorted(instances, key=lambda i: (i.system, i.service, i.address or "", i.node.path))
