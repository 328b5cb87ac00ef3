"""Fingerprints of a period's data, which tell outcomes that came late from data that changed."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from pcreport.analysis.snapshot import cell_hashes
from pcreport.arrays import Hashes
from pcreport.blocks.block import Block
from pcreport.blocks.rows import Rows
from pcreport.design.hashing import mix
from pcreport.design.reading import missing_masks
from pcreport.jobs.review.intake.reading import Intake
from pcreport.jobs.review.intake.screening import OUTCOME_ROLES

FEWEST_TO_REPEAT = 10
_WITNESSES = 200
_SKETCH = 128
_FEWEST_TO_COMPARE = 50
_NEARLY_ALL = 0.95


@dataclass(frozen=True)
class Delivery:
    """Each fingerprint is of values alone, whatever the file's format, order and other rows."""

    rows: str
    """Of the model's columns."""
    inputs: str
    """Of those that are known before the outcomes."""
    unanswered: str
    """What `rows` would be without the response."""
    labels: str
    """Of the inputs with the segments and production's predictions."""
    count: int
    outcomes: int
    """The rows that have one."""
    witnesses: str
    """While some outcomes are to come: the hashes of a sample of the rows that have one."""
    sketch: str = ""
    """The smallest hashes of the distinct inputs with their counts, which tell what two periods share."""

    @classmethod
    def of(cls, intake: Intake, period: str) -> "Delivery":
        design, rows, every = intake.design, intake.rows_of(period), _columns(intake)
        late = {v.name for role, v in design.roles.items() if role in (*OUTCOME_ROLES, "trials")}
        inputs = [name for name in every if name not in late or name in design.predictors]
        unanswered = [name for name in every if not design.response or name != design.response.name]
        labels = list(dict.fromkeys([*inputs, *intake.segments, *filter(None, [intake.predictions])]))
        lists = [tuple(names) for names in (every, inputs, unanswered, labels)]
        prints = {names: _fingerprint(rows, names) for names in set(lists)}
        known = _with_outcome(intake, period)
        witnesses = np.unique(known)[: _WITNESSES * (len(known) < len(rows))]
        hashes = np.concatenate(list(rows.each(partial(cell_hashes, inputs))))
        distinct, counts = np.unique(hashes, return_counts=True)
        sketch = np.sort(mix(distinct + counts.astype(np.uint64)))[:_SKETCH]
        samples = (own.astype(">u8").tobytes().hex() for own in (witnesses, sketch))
        return cls(*(prints[names] for names in lists), len(rows), len(known), *samples)  # type: ignore[call-arg, arg-type]

    def is_kept_in(self, intake: Intake, period: str) -> bool:
        """Whether the outcomes of this delivery are among those of the data."""
        return bool(np.isin(_hashes(self.witnesses), _with_outcome(intake, period)).all())

    def repeats(self, other: "Delivery", earlier: list["Delivery"], was_caught: bool) -> bool:
        """Whether this is almost surely `other`, resent. `earlier` has the book's periods, oldest first."""
        if len(earlier) >= 3 and all(a._is_mostly_new(b) for a, b in pairwise(earlier[-3:])):
            shared, *sizes = self._overlap(other)
            if min(sizes) >= _FEWEST_TO_COMPARE and shared >= _NEARLY_ALL * max(sizes):
                return True
        # The same policies may recur, so only the very same inputs tell.
        if self.inputs != other.inputs:
            return False
        if self.rows == other.rows and self.outcomes:
            return True
        is_fixed = any(a.inputs == self.inputs and a._reruns(b) for a, b in pairwise(earlier))
        return not is_fixed and (was_caught or not self._reruns(other))

    def share_of(self, other: "Delivery") -> float:
        """The share of the smaller one's inputs that both have."""
        shared, *sizes = self._overlap(other)
        return shared / min(sizes) if min(sizes) >= FEWEST_TO_REPEAT else 0.0

    def _reruns(self, other: "Delivery") -> bool:
        """The same inputs with other outcomes in full are a design that was run again, not a file resent."""
        is_whole = self.outcomes == other.outcomes == self.count
        return self.inputs == other.inputs and self.rows != other.rows and is_whole

    def _is_mostly_new(self, other: "Delivery") -> bool:
        shared, *sizes = self._overlap(other)
        return shared < min(sizes) / 2

    def _overlap(self, other: "Delivery") -> tuple[int, int, int]:
        """In the range of hashes that both sketches cover: the number that they share, and that each has."""
        both = [_hashes(own.sketch) for own in (self, other)]
        ends = [own[-1] for own in both if len(own) == _SKETCH]
        ours, theirs = (own[own <= min(ends)] if ends else own for own in both)
        return len(np.intersect1d(ours, theirs)), len(ours), len(theirs)


def _hashes(text: str) -> Hashes:
    return np.frombuffer(bytes.fromhex(text), ">u8").astype(np.uint64)


def _columns(intake: Intake) -> list[str]:
    design = intake.design
    return list(dict.fromkeys([*design.predictors, *(variable.name for variable in design.roles.values())]))


def _fingerprint(rows: Rows, names: tuple[str, ...]) -> str:
    return f"{len(rows)}-{rows.sum(partial(_hash_sum, names)) % 2**64:016x}"


def _hash_sum(names: tuple[str, ...], block: Block) -> int:
    return int(cell_hashes(names, block).sum())


def _with_outcome(intake: Intake, period: str) -> Hashes:
    if (response := intake.design.response) is None:
        return np.empty(0, dtype=np.uint64)
    return np.concatenate(list(intake.rows_of(period).each(partial(_known, _columns(intake), response.name))))


def _known(names: list[str], response: str, block: Block) -> Hashes:
    hashes, gaps = cell_hashes(names, block), missing_masks(block)
    return hashes[~gaps[response]] if response in gaps else hashes
