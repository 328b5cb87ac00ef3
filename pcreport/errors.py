"""The errors that users are meant to see, and the exit status of each."""

from collections.abc import Iterable
from difflib import get_close_matches


class ReportError(Exception):
    """One or more messages, each with a cause, a place and a remedy."""

    exit_status = 1

    def __str__(self) -> str:
        return "\n".join(map(str, self.args))


class InputError(ReportError):
    """The config or the data is wrong."""

    exit_status = 2


class CheckFailedError(ReportError):
    """The work ran, and a check on it failed."""

    exit_status = 3


def suggestion(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or lists the first few."""
    by_lower_case = {option.lower(): option for option in valid}
    if nearest := get_close_matches(name.lower()[:100], by_lower_case, n=1):
        return f"Did you mean '{by_lower_case[nearest[0]]}'?"
    options = list(by_lower_case.values())
    return f"Choose from: {listing(options, most=12)}." if options else "Remove it."


def listing(names: Iterable[str], most: int = 6) -> str:
    every = list(names)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(every[:most]) + rest
