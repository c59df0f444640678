"""From a dataset to codes that know their rows' weights and folds."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from infosift.errors import InputError
from infosift.estimators.methods import Method
from infosift.pipeline.coding import Coding, code
from infosift.pipeline.dataset import Dataset
from infosift.pipeline.dependence import Dependence, declared, detected
from infosift.pipeline.dependence.excerpt import Excerpt
from infosift.pipeline.weights import Scale
from infosift.table.blocks import starts_of
from infosift.table.codes import GROUPED, SCATTERED
from infosift.table.folds import FOLDS, Folds, Scattered
from infosift.table.survey import Weighted


def code_dataset(dataset: Dataset, method: Method) -> Coding:
    target = dataset.roles.get("target")
    coding = code(dataset.rows_that_count(), method, target)
    if method.counted:
        return in_folds(coding, dependence_of(dataset, coding))
    if dataset.declares_groups or coding.rows.weighting:
        raise InputError(f'method="{method.name}" takes neither groups= nor weights=. Use method="auto".')
    return coding


def dependence_of(dataset: Dataset, coding: Coding) -> Dependence | None:
    """Rows with `counts=` are a table of frequencies, whose order says nothing."""
    excerpt = Excerpt(coding.rows, coding.schema, coding.draws)
    if dataset.declares_groups:
        return declared(excerpt, dataset.roles.get("groups"), dataset.features)
    if dataset.groups is False or "counts" in dataset.roles:
        return None
    return detected(excerpt, coding.rows.target, dataset.features)


def in_folds(coding: Coding, dependence: Dependence | None, *, scatter: bool = False) -> Coding:
    """Weighted rows are also scattered over folds one by one, and with `scatter` any rows are."""
    rows, weighting = coding.rows, coding.rows.weighting
    if dependence is None and weighting is None and not scatter:
        return coding
    step = partial(
        _with_folds, dependence.folds if dependence else None, weighting.scale if weighting else None, scatter
    )
    parts = rows.parts.zip(step, starts_of(rows.stored)[:-1].tolist())
    codes = replace(coding.codes, codes=parts.map(coding.encoder), dependence=dependence, is_kept=False)
    if weighting:
        codes = replace(codes, sizes=weighting.sizes, unit=weighting.unit)
    return replace(coding, parts=parts, codes=codes.kept() if parts.is_at_hand else codes)


def _with_folds(
    groups: Folds | None, scale: Scale | None, scatter: bool, part: Weighted, start: int
) -> Weighted:
    folds = np.zeros((2, part.batch.rows), np.uint8)
    if groups is not None:
        folds[GROUPED] = groups(part, start)
    if scatter or scale is not None:
        folds[SCATTERED] = Scattered(FOLDS)(part, start)
    return Weighted(part.batch, part.weights if scale is None else scale.of(part), folds)
