import pytest

from tests.faults.anonymous_reader import secrets_kept
from tests.faults.rig import Rig
from tests.faults.trees import SECRET, Node
from tests.faults.trial import PASSWORD, USER, Trial, Violation
from tests.faults.workloads import WORKLOADS, run_schedule
from tests.support.witness import witness

# With the usual one, a loaded machine could end a run before its fault, or fail its last undo.
_TIMEOUT = 10


@pytest.fixture(scope="module")
def rig():
    with Rig() as rig:
        yield rig


@pytest.mark.parametrize(("seed", "workload"), list(enumerate(WORKLOADS)))
def test_the_promises_hold_under_faults(rig, seed, workload):
    # A schedule with an outage keeps its short timeouts, so zkui may give up before the outage.
    for _ in range(3):
        outcome = run_schedule(rig, seed, workload, _TIMEOUT)
        assert not outcome.violation, "\n".join([*outcome.log, outcome.violation])
        if outcome.fired:
            return
    pytest.fail("No fault fired.")


def test_the_anonymous_reader_sees_a_secret_that_is_open_between_two_writes(rig, tmp_path):
    with (
        pytest.raises(Violation, match="anyone could read"),
        secrets_kept(Trial(rig, 0, tmp_path, _TIMEOUT), [("/db", Node(b"secret", SECRET))]),
        witness(rig.relays[0], auth_data=[("digest", f"{USER}:{PASSWORD}")]) as kazoo,
    ):
        kazoo.create("/db", b"secret")
        kazoo.set_acls("/db", list(SECRET))
