"""Seeded schedules of faults, against a real ensemble. `python -m tests.faults --help` runs them."""
