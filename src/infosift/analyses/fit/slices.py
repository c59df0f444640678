"""One fit, or one for each slice of the rows, or one for each numeric column."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from infosift.analyses.slices import analysed, by_slice, combined
from infosift.errors import InputError
from infosift.phrases import listing
from infosift.pipeline.dataset import Dataset
from infosift.pipeline.slicing import MOST_SLICES
from infosift.results.fitting import Fitting
from infosift.results.slices import Slices
from infosift.table.batch import Kind

Fitter = Callable[[Dataset], Fitting]

_NAMES_LISTED = 20
_LARGE_SAMPLE = 10_000
"""Rows. Until it is drawn, a fit's picture holds its sample."""


def fit_each(dataset: Dataset, fit_one: Fitter) -> Fitting | Slices:
    """`fit_one` takes a dataset that has one column to fit."""
    columns = _candidates(dataset)
    if len(columns) > 1 and "by" not in dataset.roles:
        return _by_column(dataset, columns, partial(_without_sample, fit_one))
    if len(columns) > 1:
        raise _choose_one(dataset, columns, "by= slices one column, and there are {} numeric ones")
    dataset = _only(dataset, columns[0])
    return by_slice(dataset, partial(_without_sample, fit_one)) if "by" in dataset.roles else fit_one(dataset)


def _candidates(dataset: Dataset) -> list[int]:
    """The numeric columns, or else the only one."""
    features = dataset.features.tolist()
    if not features:
        role = next(iter(dataset.roles))
        raise InputError(f"The only column is that of {role}=. Name the values to fit with column=.")
    features = [at for at in features if at != dataset.roles.get("groups")] or features
    numeric = [at for at in features if dataset.table.kinds[at] == Kind.NUMERIC]
    if not numeric and len(features) > 1:
        raise _choose_one(dataset, features, "There are {} columns, and none is numeric")
    return numeric or features


def _choose_one(dataset: Dataset, columns: list[int], found: str) -> InputError:
    return InputError(
        f"{found.format(f'{len(columns):,}')}. Choose one with column=: {_names(dataset, columns)}."
    )


def _names(dataset: Dataset, columns: list[int]) -> str:
    return listing([f'"{dataset.table.names[at]}"' for at in columns], _NAMES_LISTED)


def _by_column(dataset: Dataset, columns: list[int], fit_one: Fitter) -> Slices:
    table = dataset.table
    if len(columns) > MOST_SLICES:
        raise InputError(
            f"There are {len(columns):,} numeric columns, and the limit is {MOST_SLICES:,}. "
            "Choose some with columns=."
        )
    kept = replace(dataset, table=replace(table, batches=table.batches.keep(spill=True)))
    found = analysed(((table.names[at], _only(kept, at)) for at in columns), fit_one)
    notices = []
    if len(table.names) == 2:
        notices.append(
            "Each column was fitted on its own. If one of them counts the rows, name it with counts=."
        )
    return combined(*found, by=None, notices=notices)


def _only(dataset: Dataset, column: int) -> Dataset:
    """With the columns that have a role."""
    if len(dataset.features) == 1:
        return dataset
    return replace(dataset, ranks_groups=False).picked(np.unique([column, *dataset.roles.values()]))


def _without_sample(fit_one: Fitter, dataset: Dataset) -> Fitting:
    """So that many results together do not hold the table."""
    result = fit_one(dataset)
    return replace(result, picture=result.picture) if dataset.table.rows > _LARGE_SAMPLE else result
