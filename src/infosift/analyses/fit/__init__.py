"""Which distribution a column follows, and how well."""

import math
from dataclasses import replace
from functools import cache, partial
from itertools import compress
from numbers import Real
from typing import Any, Unpack

import numpy as np

from infosift.analyses.assumptions import assumed
from infosift.analyses.fit.attempts import Masses, fit_all
from infosift.analyses.fit.candidates import Request, request
from infosift.analyses.fit.cautions import cautions, reach_of_the_data
from infosift.analyses.fit.describing import Describer
from infosift.analyses.fit.diagnosis import causes
from infosift.analyses.fit.drawing import Drawing
from infosift.analyses.fit.lifetimes import without_negative_values
from infosift.analyses.fit.quantiles import Quantiler, levels_of
from infosift.analyses.fit.ranking import ORDERS, in_order
from infosift.analyses.fit.reading import read_column
from infosift.analyses.fit.refusals import nothing_applies
from infosift.analyses.fit.scheme import UNTIL, Scheme, ends_of, is_censored_data, scheme_of
from infosift.analyses.fit.slices import fit_each
from infosift.errors import InputError, check_choice, check_whole
from infosift.families.entropy import entropy_of, uneven_entropy
from infosift.families.strata.uneven import UnevenStrata
from infosift.families.verdict import judge
from infosift.pipeline.count_series import refuse_value_counts
from infosift.pipeline.dataset import Dataset, open_dataset
from infosift.pipeline.options import Options
from infosift.results.fitting import Fitting
from infosift.results.slices import Slices
from infosift.table.cells import is_frequency_table
from infosift.units import Unit, unit_of


@np.errstate(all="ignore")  # far from an optimum, overflow is expected
def fit(
    data: Any,
    *,
    column: str | int | None = None,
    counts: Any = None,
    families: Any = None,
    event: Any = None,
    truncated_below: Any = None,
    truncated_above: Any = None,
    trials: Any = None,
    quantiles: Any = None,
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
            as 0-5, 10+ and <0.01 are intervals. `scipy.stats.CensoredData` is taken too.
        column: The column to fit. By default each numeric one is, and `result[name]` is its own result.
        counts: A column's name, or a sequence: how many rows each row stands for.
        families: Names, scipy families, frozen distributions or tables of probabilities. By default, every
            built-in family that can describe the data.
        event: A column's name, or a sequence: true or 1 where the value was seen, and false or 0 where it is
            only a lower bound. "status=2" says which value of a column means seen.
        truncated_below: A number, a column's name or a sequence: only values from there on could be seen.
        truncated_above: The same, for values up to there. Rows outside are left out, and counted.
        trials: The binomial's and the beta-binomial's n: a number, a column's name or a sequence.
        quantiles: Shares, such as [0.5, 0.99]. The best and the tied fits give them with 95% intervals.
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
    scheme, observed = scheme_of(event, truncated_below, truncated_above, trials)
    trials = trials if observed["trials"] is None else None
    check_whole("trials", trials, 1, 10**9)
    levels = levels_of(quantiles)
    _check_resolution(resolution)
    wanted = request(families, None if trials is None else int(trials))
    if column is not None and not isinstance(column, str | int | np.integer):
        raise InputError(f"column is a {type(column).__name__}, but must be the name of one column.")
    if is_censored_data(data):
        evidence = {"weights": options.get("weights"), "groups": options.get("groups")}
        data, observed[UNTIL] = ends_of(data, {"counts": counts, "by": by, **observed, **evidence})
    elif counts is None and is_frequency_table(data):
        data, counts = {"x0": list(data)}, list(data.values())
    elif counts is None:
        refuse_value_counts("data", data, "pass data.to_dict()")

    roles = {"counts": counts, "by": by, **observed}
    with open_dataset(data, options, roles=roles, only=column, every=every, text_dates=False) as dataset:
        fit_one = partial(
            _fit_column,
            wanted=wanted,
            scheme=scheme,
            levels=levels,
            resolution=None if resolution is None else float(resolution),
            order_by=order_by,
            unit=unit,
            options=options,
        )
        return fit_each(dataset, fit_one)


def _fit_column(
    dataset: Dataset,
    *,
    wanted: Request,
    scheme: Scheme,
    levels: tuple[float, ...],
    resolution: float | None,
    order_by: str,
    unit: Unit,
    options: Options,
) -> Fitting:
    read = read_column(dataset, wanted, scheme, resolution, options)
    recording, name, strata, variation = read.recording, read.name, read.strata, read.variation
    sample, candidates = recording.sample, read.candidates
    if levels and sample.labels:
        raise InputError(f'"{name}" holds labels, which have no quantiles. Leave out quantiles=.')

    estimates, skipped = fit_all(candidates, sample, variation, asked_for=wanted.entries is not None)
    judged = cache(partial(judge, sample=sample, strata=strata, variation=variation))
    if wanted.entries is None:
        estimates, skipped = without_negative_values(estimates, skipped, sample, judged)
    if not estimates:
        raise nothing_applies(name, skipped)
    verdicts = {each: judged(each) for each in estimates}
    ranked, ties, preference = in_order(verdicts, sample, order_by, variation)
    if isinstance(strata, UnevenStrata):
        entropy = uneven_entropy(ranked[0], sample, strata)
    else:
        entropy = entropy_of(sample, Masses.shared_by(candidates, sample).values)
    # No cross-entropy is below the entropy, so an estimate that is above one is too high.
    least = min(-each.log_likelihood / sample.rows for each in ranked)
    entropy = replace(entropy, nats=float(min(entropy.nats, least)))
    describe = Describer(sample, strata, entropy, unit)
    fits = [describe(each, verdicts[each], tied) for each, tied in zip(ranked, ties, strict=True)]
    fits = Quantiler(levels, sample, variation).added_to(fits, ranked)
    assumption: dict[str, Any] = assumed(dataset, read.rows, read.dependence)
    assumption["effective_rows"] = sample.rows
    notices = [
        *recording.notices,
        *cautions(recording, name, fits, order_by, preference, variation),
        *causes(name, sample, () if "counts" in dataset.roles else recording.drawn, fits[0]),
        *reach_of_the_data(list(compress(ranked, ties)), recording),
    ]

    return Fitting(
        **dataset.provenance(*notices),
        **assumption,
        unit=unit.name,
        column=name,
        rows=read.observations,
        missing=recording.missing,
        censored=recording.censored,
        outside=read.outside,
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
