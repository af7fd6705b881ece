import pytest

from tests.faults.rig import Rig
from tests.faults.workloads import WORKLOADS, run_schedule


@pytest.fixture(scope="module")
def rig():
    with Rig() as rig:
        yield rig


@pytest.mark.parametrize(("seed", "workload"), list(enumerate(WORKLOADS)))
def test_the_promises_hold_under_faults(rig, seed, workload):
    outcome = run_schedule(rig, seed, workload)
    assert not outcome.violation, "\n".join([*outcome.log, outcome.violation])
    assert outcome.fired
