"""Real Patroni lags, switches over and stops. `patronictl list` and PostgreSQL are the judges."""

import pytest

from tests.support.applications import json_of, parts_under
from tests.support.patroni import IS_UNPACKED, SCOPE, PatroniCluster

pytestmark = [
    pytest.mark.skipif(not IS_UNPACKED, reason="Patroni is not unpacked."),
    pytest.mark.zookeeper("Patroni is run on ZooKeeper only."),
]


def as_patronictl_would_say(part):
    lag = None if part["lagBytes"] is None else round(part["lagBytes"] / 2**20)
    return part["role"].title(), part["reportedState"], part["timeline"], part["address"], lag


def as_patronictl_says(row):
    lag = None if row.get("Replay Lag", "") == "" else row["Replay Lag"]
    return row["Role"], row["State"], row.get("TL") or None, row["Host"], lag


def test_a_lagging_replica_a_switchover_and_a_stop(server, client, root):
    namespace = f"{root}/service"

    def agreed(**states):
        """Wait until the members are in these states, and patronictl says the same of them."""

        def agree():
            parts = parts_under(client, root)
            if {name: part["state"] for name, part in parts.items()} != states:
                return None
            ours = {name: as_patronictl_would_say(part) for name, part in parts.items()}
            theirs = {name: as_patronictl_says(row) for name, row in cluster.members().items()}
            return ours == theirs and parts

        return cluster.wait_for(agree)

    with PatroniCluster(server, namespace) as cluster:
        cluster.start("pg-1")
        cluster.wait_for(lambda: parts_under(client, root).get("pg-1", {}).get("role") == "leader")
        cluster.start("pg-2")
        parts = agreed(**{"pg-1": "running", "pg-2": "streaming"})
        assert [part["role"] for part in parts.values()] == ["leader", "replica"]

        services = json_of(server, "services", root)
        assert {(one["system"], one["service"], one["address"]) for one in services} == {
            ("Patroni", SCOPE, part["address"]) for part in parts.values()
        }
        (lock,) = json_of(server, "locks", root)
        assert (lock["library"], lock["contenders"][0]["identifier"]) == ("Patroni", "pg-1")

        cluster.sql("pg-2", "SELECT pg_wal_replay_pause()")
        cluster.wait_for(
            lambda: cluster.sql("pg-2", "SELECT pg_get_wal_replay_pause_state()") == "paused"
        )
        cluster.sql("pg-1", "CREATE TABLE numbers AS SELECT generate_series(1, 60000)")
        assert next(iter(agreed(**{"pg-1": "running", "pg-2": "behind"}))) == "pg-2"

        def lag_by_postgresql():
            replayed = cluster.sql("pg-2", "SELECT pg_last_wal_replay_lsn()")
            return int(cluster.sql("pg-1", f"SELECT pg_current_wal_flush_lsn() - '{replayed}'"))

        cluster.wait_for(
            lambda: parts_under(client, root)["pg-2"]["lagBytes"] == lag_by_postgresql()
        )
        cluster.sql("pg-2", "SELECT pg_wal_replay_resume()")
        agreed(**{"pg-1": "running", "pg-2": "streaming"})

        def has_switched():
            """Patroni declines while the candidate is slow to answer, or still catching up."""
            words = "switchover", "--leader", "pg-1", "--candidate", "pg-2", "--force"
            cluster.patronictl(*words, may_fail=True)
            return cluster.members()["pg-2"]["Role"] == "Leader"

        cluster.wait_for(has_switched)
        cluster.wait_for(lambda: min(row.get("TL") or 0 for row in cluster.members().values()) > 1)
        parts = agreed(**{"pg-1": "streaming", "pg-2": "running"})
        assert [(name, part["role"]) for name, part in parts.items()] == [
            ("pg-2", "leader"),
            ("pg-1", "replica"),
        ]

        cluster.stop("pg-1")

        def worst():
            first = json_of(server, "apps", root)[0]["parts"][0]
            return first["name"], first["state"], first["condition"]

        # Its member says so until its session expires, and then only its slot is left.
        endings = ("pg-1", "stopped", "trouble"), ("pg_1", "gone", "trouble")
        cluster.wait_for(lambda: worst() in endings)
