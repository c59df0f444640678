"""What each column of a table holds, and how the columns depend on one another."""

from typing import NamedTuple

import numpy as np

from infosift.analyses.profile.candidates import Traits
from infosift.analyses.profile.commonest import commonest_places, spell
from infosift.analyses.profile.dependencies import find_dependencies
from infosift.analyses.profile.frequencies import Frequencies, count_values
from infosift.analyses.profile.notes import Facts, copy_notes, order_of, own_notes
from infosift.analyses.profile.sample import sample_of
from infosift.pipeline.coding import Coding
from infosift.pipeline.dataset import Dataset
from infosift.pipeline.rows import UsedRows
from infosift.results.profile import CommonValue, Dependency, ProfiledColumn
from infosift.units import Unit


class Description(NamedTuple):
    columns: tuple[ProfiledColumn, ...]
    dependencies: tuple[Dependency, ...]
    notices: list[str]


def describe(dataset: Dataset, coding: Coding, unit: Unit) -> Description:
    """At most four passes, over the rows and not their codes, since bins would hide which values repeat."""
    # The coding's rows may have turned durations and short floats into long floats.
    rows = dataset.rows_that_count()
    schema, columns = coding.schema, dataset.features.tolist()
    sample = sample_of(rows, columns)
    counted = count_values(rows, columns, sample.keys)
    facts = [_facts(at, found, schema.rows) for at, found in zip(columns, counted, strict=True)]
    distinct, present = np.array([(each.distinct, each.present) for each in facts]).T
    measured: np.ndarray = np.any(np.array(schema.ends) > np.floor(schema.ends), axis=0)
    traits = Traits(distinct, present, schema.identifier[columns], measured[columns])
    dependencies, notices = find_dependencies(rows, columns, sample, traits)
    copies = copy_notes(
        [schema.names[at] for at in columns],
        (found.fingerprint if many > 1 else None for found, many in zip(counted, distinct, strict=True)),
        (
            order_of(own) if schema.ordered[at] else None
            for at, own in zip(columns, sample.ranks, strict=True)
        ),
        dependencies,
        present,
    )
    total, group_key = _total_weight(coding), coding.codes.group_key
    described = []
    for own, found, commonest in zip(facts, counted, _commonest(rows, coding, facts, counted), strict=True):
        name = schema.names[own.position]
        notes = list(own_notes(own, schema, is_group_key=own.position == group_key))
        described.append(
            ProfiledColumn(
                name=name,
                kind=str(schema.kinds[own.position]),
                missing=found.missing(found.weights) / total,
                distinct=own.distinct,
                entropy=found.entropy(total) / unit.nats,
                commonest=commonest,
                notes=(*notes, copies[name]) if name in copies else tuple(notes),
            )
        )
    return Description(tuple(described), dependencies, notices)


def _facts(position: int, found: Frequencies, rows: int) -> Facts:
    missing = found.missing(found.rows)
    commonest = int(found.rows[missing > 0 :].max(initial=0))
    return Facts(position, rows - missing, found.distinct(rows), commonest, found.thinned)


def _total_weight(coding: Coding) -> int:
    return sum((coding.rows.weighting or coding.rows).sizes)


def _commonest(
    rows: UsedRows, coding: Coding, facts: list[Facts], counted: list[Frequencies]
) -> list[tuple[CommonValue, ...]]:
    schema, total, shown = coding.schema, _total_weight(coding), {}
    for own, found in zip(facts, counted, strict=True):
        at, places = own.position, commonest_places(found, own.present, own.distinct)
        places = places[:0] if schema.identifier[at] or at == coding.codes.group_key else places
        shown[at] = found.keys[places], found.weights[places] / total
    texts = spell(rows, {at: keys for at, (keys, _) in shown.items()})
    described = []
    for at, (keys, shares) in shown.items():
        values = map(CommonValue, (texts[at, key] for key in keys.tolist()), shares.tolist())
        by_text = not schema.ordered[at]
        described.append(tuple(sorted(values, key=lambda each: (-each.share, each.value * by_text))))
    return described
