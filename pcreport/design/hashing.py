"""Folds and samples from seeded hashes of the rows, so that row order and block size change nothing."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from pcreport.arrays import Array, Hashes, Indices, stable_order
from pcreport.blocks.block import Block
from pcreport.blocks.rows import Rows
from pcreport.design.design import GROUPINGS, Design

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_COPIES_HASHED_SINGLY = 500
_MIN_SLOTS = 20
_HASHED_CELLS = 400_000
"""At a time. Threads that make many short calls to NumPy mostly wait for one another."""


def mix(values: Hashes) -> Hashes:
    """The SplitMix64 finaliser."""
    values = values + _GOLDEN
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def _salt(seed: int) -> Hashes:
    return mix(np.array([seed], dtype=np.uint64))


def label_hashes(column: pd.Categorical) -> Hashes:
    present, codes = np.unique(column.codes, return_inverse=True)
    labels = np.asarray(column.categories[present], dtype=object)
    hashes: Hashes = pd.util.hash_array(labels, categorize=False)[codes]
    return hashes


def to_ten_digits(values: Array) -> Hashes:
    """In place, so that parsers which differ in the last bit agree."""
    bits = values.view(np.uint64)
    bits += np.uint64(1 << 19)
    bits >>= np.uint64(20)
    return bits


def _row_hashes(design: Design, seed: int, block: Block) -> Hashes:
    roles = [v for role, v in design.roles.items() if role not in ("frequency", *GROUPINGS)]
    variables = {v.name: v for v in (*design.predictors.values(), *roles)}
    ordered = sorted(variables.values(), key=lambda variable: (variable.name.casefold(), variable.name))
    multipliers = mix(np.arange(len(ordered), dtype=np.uint64)) | np.uint64(1)
    total = np.zeros(len(block), dtype=np.uint64) if block.cluster is None else block.cluster.copy()
    step = max(1, _HASHED_CELLS // max(len(block), 1))
    for start in range(0, len(ordered), step):
        columns = [
            block.categories[v.name].codes if v.levels else block.column(v.name)
            for v in ordered[start : start + step]
        ]
        values = np.array(columns, dtype=np.float64)
        values += 0.0  # Or -0 would differ from 0.
        if block.has_gaps:
            values[np.isnan(values)] = np.inf
        bits = to_ten_digits(values)
        bits ^= bits >> np.uint64(31)
        total += np.einsum("j,ji->i", multipliers[start : start + step], bits)
    return mix(mix(total) ^ _salt(seed))


def _hashes_and_counts(design: Design, seed: int, block: Block) -> tuple[Hashes, Array | None]:
    return _row_hashes(design, seed, block), block.count if design.frequency else None


def number_copies(hashes: Hashes, counts: Array | None) -> None:
    """Adds to each hash the number of identical rows before it. Identical rows are interchangeable,
    so the result is the same in any order, and yet they do not all land in one fold."""
    if np.diff(np.sort(hashes)).all():  # A sort takes a fifth of the time of finding the order.
        return
    order = np.argsort(hashes)
    repeats = np.diff(hashes[order]) == 0
    involved = np.append(repeats, False) | np.insert(repeats, 0, False)
    rows, starts = order[involved], ~np.insert(repeats, 0, False)[involved]
    sizes = np.ones(len(rows)) if counts is None else counts[rows]
    before = np.cumsum(sizes) - sizes
    hashes[rows] += (before - np.maximum.accumulate(np.where(starts, before, 0))).astype(np.uint64)


def slot_count(folds: int) -> int:
    return folds * -(-_MIN_SLOTS // folds)


def with_slots(rows: Rows, design: Design, seed: int, folds: int) -> Rows:
    """Gives each row its hash and slot, and brings each cluster's rows together."""
    pieces = list(rows.each(partial(_hashes_and_counts, design, seed)))
    edges = np.cumsum([len(piece[0]) for piece in pieces])[:-1]
    hashes = np.concatenate([piece[0] for piece in pieces])
    counts = np.concatenate([c for _, c in pieces if c is not None]) if design.frequency else None
    del pieces
    number_copies(hashes, counts)
    rows = rows.map(partial(_assign_slots, seed, slot_count(folds)), np.split(hashes, edges))
    return rows.by_cluster() if design.cluster else rows


def _slots(hashes: Hashes, slots: int) -> Indices:
    return (mix(hashes) % np.uint64(slots)).astype(np.intp)


def _assign_slots(seed: int, slots: int, block: Block, hashes: Hashes) -> Block:
    if block.cluster is not None:
        return replace(block, copy=mix(hashes), slot=_slots(block.cluster ^ _salt(seed), slots))
    if (block.count == 1).all():
        return replace(block, copy=mix(hashes), slot=_slots(mix(hashes), slots))
    return _spread_copies(block, hashes, slots)


def _spread_copies(block: Block, hashes: Hashes, slots: int) -> Block:
    """Splits a row with a frequency among the slots, as its copies would fall if they were repeated rows."""
    singly = np.where(block.count <= _COPIES_HASHED_SINGLY, block.count, 0).astype(np.intp)
    row = np.repeat(np.arange(len(block)), singly)
    nth = np.arange(len(row)) - np.repeat(np.cumsum(singly) - singly, singly)
    cell = row * slots + _slots(mix(hashes[row] + nth.astype(np.uint64)), slots)
    copies = np.bincount(cell, minlength=len(block) * slots).reshape(len(block), slots)
    for i in np.flatnonzero(singly == 0):
        copies[i] = np.random.default_rng(int(hashes[i])).multinomial(
            int(block.count[i]), [1 / slots] * slots
        )
    row, slot = np.nonzero(copies)
    copy = mix(mix(hashes[row]) + slot.astype(np.uint64))
    return replace(block.take(row), count=copies[row, slot].astype(np.float64), copy=copy, slot=slot)


def _sampled(share: float, block: Block) -> Block:
    assert block.copy is not None
    return block if share >= 1 else block.take(block.copy < np.uint64(share * 2.0**64))


def sample(rows: Rows, size: int) -> Block:
    """All rows, or about `size` of them, in an order that depends on their values alone."""
    chosen = rows.gather(partial(_sampled, size / len(rows)))
    assert chosen.copy is not None
    return chosen.take(stable_order(chosen.copy))
