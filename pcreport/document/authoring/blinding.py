"""Whom a blind report must not name."""

import re

from pcreport.config.report import ReportSpec

PEOPLE = ("author", "owner", "reviewer")


def roles_named(text: str, report: ReportSpec) -> list[str]:
    """The roles whose holder's name stands in the text, as whole words."""
    names = {role: r"\s+".join(map(re.escape, (getattr(report, role) or "").split())) for role in PEOPLE}
    return [role for role, name in names.items() if name and re.search(rf"(?<!\w){name}(?!\w)", text)]
