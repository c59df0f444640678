"""From a dataset with one column to fit, to all that the fits need of its rows."""

from dataclasses import dataclass, replace

from infosift.analyses.fit.candidates import Request
from infosift.analyses.fit.censoring import record_observed
from infosift.analyses.fit.column import Column
from infosift.analyses.fit.dependence import dependence_in, variation_of
from infosift.analyses.fit.fold_counts import Stratifier
from infosift.analyses.fit.observation import Observation
from infosift.analyses.fit.refusals import check_sample, check_weighted
from infosift.analyses.fit.sampling import Reading, Recording
from infosift.analyses.fit.scheme import Scheme
from infosift.analyses.fit.screening import notices_of, screened
from infosift.families.family import Family
from infosift.families.folds import Variation
from infosift.families.strata import strata_of
from infosift.families.strata.base import Strata
from infosift.pipeline.dataset import Dataset
from infosift.pipeline.dependence import Dependence
from infosift.pipeline.options import Options, listed
from infosift.pipeline.rows import UsedRows, rows_that_count
from infosift.table.likeness import caseless


@dataclass(frozen=True)
class Read:
    name: str
    recording: Recording
    """With weights, its sample is in effective rows."""
    observations: int
    outside: int
    """The rows that truncation left out."""
    candidates: list[Family]
    strata: Strata
    rows: UsedRows
    dependence: Dependence | None
    variation: Variation | None


def read_column(
    dataset: Dataset, wanted: Request, scheme: Scheme, resolution: float | None, options: Options
) -> Read:
    position, decimal = int(dataset.features[0]), options.get("decimal")
    observation = Observation(scheme, position, dataset.roles, dataset.table.names, decimal)
    name, left_out = observation.name, None
    if not observation.is_plain:
        dataset, left_out = screened(dataset, observation)
    column, rows = _column_and_rows(dataset, position)
    as_labels = caseless(name) in {caseless(str(each)) for each in listed(options.get("categorical"))}
    reading = Reading(resolution, wanted.wants_counts, as_labels, decimal)
    recording = record_observed(column, observation, reading)
    recording.missing = left_out.missing if left_out else recording.missing + rows.without_target
    recording.notices += notices_of(left_out, observation) if left_out else []

    candidates = replace(wanted, trials=recording.trials or wanted.trials).families(recording.sample)
    check_sample(recording, name, candidates, wanted.trials)
    observations = round(recording.sample.rows)
    if rows.weighting:  # The notices stay those of the rows themselves.
        column = column.weighted(rows.weighting)
        recording.sample = record_observed(column, observation, reading).sample
        check_weighted(recording, name)

    strata = strata_of(recording.sample)
    dependence = dependence_in(dataset, column, recording.drawn)
    variation = variation_of(dataset, column, dependence, Stratifier(strata, observation, recording.places))
    outside = left_out.outside if left_out else 0
    return Read(name, recording, observations, outside, candidates, strata, rows, dependence, variation)


def _column_and_rows(dataset: Dataset, position: int) -> tuple[Column, UsedRows]:
    """Only weights need a pass of their own to check the rows."""
    table = dataset.table
    if "weights" not in dataset.roles:
        return Column.of(table, position, dataset.roles.get("counts")), rows_that_count(table)
    rows = dataset.rows_that_count(position)
    return Column(table, position, rows.parts, rows.stored), rows
