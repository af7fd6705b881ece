"""With $ZKUI_NO_SKIPS set, as in CI, a test that is skipped for a missing prerequisite fails."""

import os

OTHER_SERVER = "The server under test is not one that this test is for."


def fail_if_skipped(report):
    """Takes the report of a test or of a module. An expected failure counts as a skip too."""
    if os.environ.get("ZKUI_NO_SKIPS") and report.skipped:
        reason = vars(report).pop("wasxfail", None)
        if reason is None:
            reason = report.longrepr[-1]
        if OTHER_SERVER not in reason:
            report.outcome = "failed"
            report.longrepr = f"ZKUI_NO_SKIPS is set, so this may not be skipped. {reason}"
    return report
