"""What the checks found, with like cases gathered into one finding."""

import bisect
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from zkui.doctor.checks import DoctorCheck


class DoctorCase(NamedTuple):
    """One node, session or member that fails a check. It never holds any of a node's value."""

    path: str | None
    detail: str
    rank: float = 0
    """How bad it is among the cases of its check, such as the share of a limit."""
    is_problem: bool = False
    """Whether it is past its limit already."""
    command: Sequence[str] = ()
    """The words of a shell command that cures it, or shows what to cure."""


@dataclass
class DoctorFinding:
    check: DoctorCheck
    count: int = 0
    cases: list[DoctorCase] = field(default_factory=list)
    """The worst few, worst first."""

    @property
    def is_problem(self) -> bool:
        return self.cases[0].is_problem


class Diagnosis:
    """The findings, and what could not be checked. Its size does not grow with the tree."""

    def __init__(self, top: str, skipped: Collection[DoctorCheck], most_cases: int) -> None:
        self.top, self.skipped, self._most_cases = top, skipped, most_cases
        self.nodes = 0
        self.notes: list[str] = []
        self.unchecked: dict[str, list[DoctorCheck]] = {}
        """The checks that were left out, in whole or in part, by the reason."""
        self._findings: dict[DoctorCheck, DoctorFinding] = {}

    def wants(self, check: DoctorCheck) -> bool:
        return check not in self.skipped

    def add(self, check: DoctorCheck, case: DoctorCase) -> None:
        if self.wants(check):
            finding = self._findings.setdefault(check, DoctorFinding(check))
            finding.count += 1
            bisect.insort(finding.cases, case, key=lambda each: (not each.is_problem, -each.rank))
            del finding.cases[self._most_cases :]

    def cannot_check(self, reason: str, *checks: DoctorCheck) -> None:
        for check in filter(self.wants, checks):
            self.unchecked.setdefault(reason, []).append(check)

    @property
    def findings(self) -> list[DoctorFinding]:
        """Problems before warnings."""
        found = (self._findings[check] for check in DoctorCheck if check in self._findings)
        return sorted(found, key=lambda finding: not finding.is_problem)
