"""Which distribution a column follows, and how well."""

import math
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any, Unpack

import numpy as np

from infosift.analyses.assumptions import assumed
from infosift.analyses.fit.candidates import Request, request
from infosift.analyses.fit.cautions import cautions, check_sample, check_weighted, nothing_applies
from infosift.analyses.fit.dependence import dependence_in, rows_with_values, variation_of
from infosift.analyses.fit.describing import Describer
from infosift.analyses.fit.drawing import Drawing
from infosift.analyses.fit.frequencies import Column
from infosift.analyses.fit.ranking import ORDERS, fit_all, in_order, shares_zeros
from infosift.analyses.fit.sampling import Reading, record
from infosift.analyses.fit.slices import fit_each
from infosift.errors import InputError, check_choice, check_whole
from infosift.families.entropy import entropy_of
from infosift.families.strata import stratify
from infosift.families.verdict import judge_all
from infosift.pipeline.count_series import refuse_value_counts
from infosift.pipeline.dataset import Dataset, listed, open_dataset
from infosift.pipeline.options import Options
from infosift.pipeline.rows import UsedRows, rows_that_count
from infosift.results.fitting import Fitting
from infosift.results.slices import Slices
from infosift.table.cells import is_frequency_table
from infosift.table.likeness import caseless
from infosift.units import Unit, unit_of


@np.errstate(all="ignore")  # far from an optimum, overflow is expected
def fit(
    data: Any,
    *,
    column: str | int | None = None,
    counts: Any = None,
    families: Any = None,
    trials: int | None = None,
    resolution: float | None = None,
    order_by: str = "aic",
    by: Any = None,
    every: str | None = None,
    base: float | None = None,
    **options: Unpack[Options],
) -> Fitting | Slices:
    """Fit distributions to one column by minimum KL(data || model), rank them, and test each.

    Args:
        data: A sequence of values, a dict from each value to its count, a table, or its path. Labels such
            as 0-5, 10+ and <0.01 are intervals.
        column: The column to fit. By default each numeric one is, and `result[name]` is its own result.
        counts: A column's name, or a sequence: how many rows each row stands for.
        families: Names, scipy families, frozen distributions or tables of probabilities. By default, every
            built-in family that can describe the data.
        trials: The binomial's and the beta-binomial's n, if it is known.
        resolution: The step that values were rounded to. By default it is detected; 0 fits densities.
        order_by: "aic", "bic" or "kl".
        by: A column's name, or a sequence. `result[label]` is then the fit to the rows with one value.
        every: If `by` holds dates, a fit for each "day", "week", "month", "quarter" or "year".
        base: 2 gives bits. Log-likelihood, AIC and BIC always use natural logs.

    >>> kicks = fit([0, 1, 2, 3, 4], counts=[109, 65, 22, 3, 1])
    >>> kicks.best.code, kicks.verdict
    ('scipy.stats.poisson(mu=0.61)', 'consistent')
    """
    unit = unit_of(base)
    check_choice("order_by", order_by, ORDERS)
    check_whole("trials", trials, 1, 10**9)
    _check_resolution(resolution)
    wanted = request(families, None if trials is None else int(trials))
    if column is not None and not isinstance(column, str | int | np.integer):
        raise InputError(f"column is a {type(column).__name__}, but must be the name of one column.")
    if counts is None and is_frequency_table(data):
        data, counts = {"x0": list(data)}, list(data.values())
    elif counts is None:
        refuse_value_counts("data", data, "pass data.to_dict()")

    roles = {"counts": counts, "by": by}
    with open_dataset(data, options, roles=roles, only=column, every=every) as dataset:
        fit_one = partial(
            _fit_column,
            wanted=wanted,
            trials=trials,
            resolution=resolution,
            order_by=order_by,
            unit=unit,
            options=options,
        )
        return fit_each(dataset, fit_one)


def _fit_column(
    dataset: Dataset,
    *,
    wanted: Request,
    trials: int | None,
    resolution: float | None,
    order_by: str,
    unit: Unit,
    options: Options,
) -> Fitting:
    chosen, rows = _column_and_rows(dataset)
    as_labels = caseless(chosen.name) in {caseless(str(name)) for name in listed(options.get("categorical"))}
    step = None if resolution is None else float(resolution)
    reading = Reading(step, wanted.wants_counts, as_labels, options.get("decimal"))
    recording, name = record(chosen, reading), chosen.name
    recording.missing += rows.without_target
    candidates, observations = wanted.families(recording.sample), round(recording.sample.rows)
    check_sample(recording, name, candidates, trials)
    if rows.weighting:  # The notices stay those of the rows themselves.
        chosen = chosen.weighted(rows.weighting)
        recording.sample = record(chosen, reading).sample
        check_weighted(recording, name)
    sample, strata = recording.sample, stratify(recording.sample)
    dependence = dependence_in(dataset, chosen, recording.drawn)
    variation = variation_of(dataset, chosen, dependence, recording, strata)

    estimates, skipped = fit_all(candidates, sample, variation)
    if not estimates:
        raise nothing_applies(name, skipped)
    ranked, ties = in_order(estimates, sample, order_by, variation)
    entropy = entropy_of(sample, shares_zeros(candidates, sample))
    # No cross-entropy is below the entropy, so an estimate that is above one is too high.
    least = min(-each.log_likelihood / sample.rows for each in ranked)
    entropy = replace(entropy, nats=float(min(entropy.nats, least)))
    by_aic = ranked if order_by == "aic" else in_order(estimates, sample, "aic", variation)[0]
    verdicts = judge_all(by_aic, sample, strata, variation)
    describe = Describer(sample, strata, entropy, unit)
    fits = [describe(each, verdicts[each], tied) for each, tied in zip(ranked, ties, strict=True)]
    assumption: dict[str, Any] = assumed(dataset, rows, dependence) | {"effective_rows": sample.rows}

    return Fitting(
        **dataset.provenance(*recording.notices, *cautions(recording, name, fits, order_by, variation)),
        **assumption,
        unit=unit.name,
        column=name,
        rows=observations,
        missing=recording.missing,
        kind=recording.kind,
        resolution=None if sample.labels else sample.step,
        minimum=recording.extent[0],
        maximum=recording.extent[1],
        entropy=entropy.nats / unit.nats,
        order_by=order_by,
        fits=tuple(fits),
        skipped=tuple(skipped),
        picture=Drawing(tuple(fits), replace(sample), unit.nats),  # the copy has no cached arrays
    )


def _check_resolution(resolution: Any) -> None:
    number = isinstance(resolution, Real) and not isinstance(resolution, bool)
    if resolution is not None and not (number and 0 <= resolution < math.inf):
        raise InputError(f"resolution is {resolution!r}, but must be a step above 0, or 0 for densities.")


def _column_and_rows(dataset: Dataset) -> tuple[Column, UsedRows]:
    """Only weights need a pass of their own to check the rows."""
    table, position = dataset.table, int(dataset.features[0])
    if "weights" not in dataset.roles:
        return Column.of(table, position, dataset.roles.get("counts")), rows_that_count(table)
    rows = rows_with_values(dataset, position)
    return Column(table, position, rows.parts, rows.stored), rows
