"""What a verification found."""

from dataclasses import dataclass, field
from typing import Literal

Cause = Literal["altered files", "other data", "other numbers"]
Status = Literal["ok", "failed", "not checked", "note"]


@dataclass(frozen=True)
class Check:
    status: Status
    message: str
    cause: Cause | None = None


@dataclass
class Verification:
    checks: list[Check] = field(default_factory=list)
    recomputed: bool = False
    other_versions: bool = False

    def add(self, status: Status, message: str) -> None:
        self.checks.append(Check(status, message))

    def fail(self, cause: Cause, message: str) -> None:
        self.checks.append(Check("failed", message, cause))

    @property
    def causes(self) -> list[Cause]:
        return list(dict.fromkeys(check.cause for check in self.checks if check.cause))

    @property
    def passed(self) -> bool:
        """Nothing failed. `recomputed` says whether the data took part."""
        return not self.causes

    @property
    def conclusion(self) -> str:
        if self.causes:
            doubt = self.other_versions and "other numbers" in self.causes
            remedy = " Other library versions may be why: try again with those of requirements.txt." * doubt
            return f"Verification failed: {' and '.join(self.causes)}.{remedy}"
        if not self.recomputed:
            return "Checked in part: nothing was recomputed from data. Name the author's file with --data."
        if any(check.status == "not checked" for check in self.checks):
            return "The numbers are verified; some files could not be checked on this machine."
        return "Verified: the package is what its config and data give."

    def __str__(self) -> str:
        lines = (
            f"{'FAILED' if check.cause else check.status:<12}{f'{check.cause}: ' if check.cause else ''}"
            f"{check.message}"
            for check in self.checks
        )
        return "\n".join([*lines, "", self.conclusion])
