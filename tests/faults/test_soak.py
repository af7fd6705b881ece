"""The soak's machinery, on a run too short to say anything about growth."""

import pytest

from tests.faults.soak.run import INTERVALS, Sample, growth, soak
from tests.support.servers import Server


@pytest.mark.since("3.6")
def test_a_short_soak_ends_with_the_screen_equal_to_the_server():
    with Server() as server:
        outcome = soak(server, seconds=5, seed=1)
    assert not outcome.differences, "\n".join(outcome.differences)
    assert len(outcome.intervals) == INTERVALS
    assert all(min(sample) > 0 for sample in outcome.intervals)


def test_growth_counts_only_after_the_warm_up():
    warming = [Sample(50 + 10 * min(n, 4), 8, 9, 30) for n in range(INTERVALS)]
    assert growth(warming) == []
    leaking = [sample._replace(threads=8 + n) for n, sample in enumerate(warming)]
    assert growth(leaking) == ["threads grew from 15.0 to 20.0"]
