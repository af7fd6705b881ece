"""Seeded schedules of faults against a real ensemble. `python -m tests.faults` runs them."""
