"""Lets many iterative computations share each pass over the rows.

A task is a generator. It yields a request, which is a function of one block, and is sent the sum of that
function over all blocks. Ten folds then cost as many passes as one, and a block's matrix is built once.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, TypeVar, cast

import numpy as np

from pcreport.arrays import Array
from pcreport.blocks.block import Block
from pcreport.blocks.rows import Rows
from pcreport.design.design import Design
from pcreport.design.features import FeatureColumns
from pcreport.design.matrix import Matrix
from pcreport.design.sampling import Fold, LeftOut
from pcreport.design.units import Removed

T = TypeVar("T")


@dataclass
class View:
    """A block, and what was last worked out from it, which the next request of a pass may need too."""

    block: Block
    _features: tuple[Design, FeatureColumns] | None = field(default=None, repr=False)
    _scored: tuple[Design, Array, bool, Matrix] | None = field(default=None, repr=False)
    _pieces: tuple[Design, Sequence[LeftOut | None], list[Matrix]] | None = field(default=None, repr=False)
    _folds: dict[Fold, Removed] = field(default_factory=dict, repr=False)

    def features(self, design: Design) -> FeatureColumns:
        if self._features is None or self._features[0] is not design:
            self._features = (design, FeatureColumns.of(design, self.block))
        return self._features[1]

    def projected(self, design: Design, projection: Array, with_covariates: bool) -> Matrix:
        last = self._scored
        if not (last and last[0] is design and last[1] is projection and last[2] == with_covariates):
            matrix = self.features(design).projected(projection, with_covariates)
            last = self._scored = (design, projection, with_covariates, matrix)
        return last[3]

    def pieces(self, design: Design, subsets: Sequence[LeftOut | None]) -> Iterable[Matrix]:
        """The features of the rows that each leaves out. Folds are picked in one go, which is far quicker."""
        if not (self._pieces and self._pieces[0] is design and self._pieces[1] == subsets):
            whole = self.features(design).whole
            if not all(isinstance(subset, Fold) for subset in subsets):
                return (whole.take(self.removed(subset)[0]) for subset in subsets)
            rows = [self.removed(subset)[0] for subset in subsets]
            picked, edges = whole.take(np.concatenate(rows)), accumulate(map(len, rows), initial=0)
            self._pieces = (design, subsets, [picked.take(slice(*ends)) for ends in pairwise(edges)])
        return self._pieces[2]

    def removed(self, left_out: LeftOut | None) -> Removed:
        if left_out is None:
            return np.empty(0, np.intp), np.empty(0)
        if not isinstance(left_out, Fold):  # Windows overlap, and would fill the memory.
            return left_out.removed(self.block)
        if left_out not in self._folds:
            self._folds[left_out] = left_out.removed(self.block)
        return self._folds[left_out]


Request = Callable[[View], Any]
Task = Generator[Request, Any, T]


def together(tasks: Sequence[Task[T]]) -> Task[list[T]]:
    results: dict[int, T] = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(tasks)))
    while answers:
        requests = {}
        for i, answer in answers.items():
            try:
                requests[i] = tasks[i].send(answer)
            except StopIteration as finished:
                results[i] = finished.value
        answers = (yield partial(_answers, requests)) if requests else {}
    return [results[i] for i in range(len(tasks))]


def run(rows: Rows, task: Task[T]) -> T:
    answer = None
    while True:
        try:
            request = task.send(answer)
        except StopIteration as finished:
            return cast(T, finished.value)
        answer = rows.sum(partial(_answer, request))


def _answers(requests: dict[int, Request], view: View) -> dict[int, Any]:
    return {i: request(view) for i, request in requests.items()}


def _answer(request: Request, block: Block) -> Any:
    with np.errstate(all="ignore"):
        return request(View(block))


class NotEstimableError(Exception):
    """A fit has no usable estimate."""


def or_none(task: Task[T]) -> Task[T | None]:
    """For a side fit, whose failure is a cell in a table and not the end of the build."""
    with suppress(NotEstimableError):
        return (yield from task)
    return None
