"""Runs `zkui doctor` as a user does."""

import json

from tests.support.commands import run_zkui


def doctor(source, *flags, **options):
    """Its JSON report, with the findings by their checks. The exit status must agree."""
    result = run_zkui("doctor", source, "--json", *flags, **options)
    assert result.returncode in (0, 1), result.stderr
    report = json.loads(result.stdout)
    assert result.returncode == bool(report["findings"]) == (not report["ok"])
    report["findings"] = {finding["check"]: finding for finding in report["findings"]}
    return report


def cases(report, check):
    """The severity of each named case, by its path."""
    found = report["findings"].get(check, {"cases": []})
    return {case["path"]: case["severity"] for case in found["cases"]}


def unchecked(report):
    return {check for each in report["unchecked"] for check in each["checks"]}
