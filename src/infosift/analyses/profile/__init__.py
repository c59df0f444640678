"""What is in this table?"""

from typing import Any, Unpack

from infosift.analyses.assumptions import assumed
from infosift.analyses.compare.reference.saving import counts_of
from infosift.analyses.profile.description import describe
from infosift.errors import InputError
from infosift.estimators.methods import AUTO
from infosift.pipeline.dataset import open_dataset
from infosift.pipeline.folding import code_dataset
from infosift.pipeline.options import Options
from infosift.results.profile import Profile
from infosift.units import unit_of


def profile(
    data: Any, *, target: str | None = None, base: float | None = None, **options: Unpack[Options]
) -> Profile:
    """Describe each column of a table, and find its keys, its copies, and which column determines which.

    `data` is a path, a frame, an array or a dict of columns. The result, or the file that its `save` writes,
    can be the reference of `compare`. Of a wide table it keeps all relations only for a `target`.

    >>> outlook = profile("examples/weather.csv", base=2).columns[0]
    >>> outlook.name, outlook.distinct, round(outlook.entropy, 3)
    ('outlook', 3, 1.577)
    """
    unit = unit_of(base)
    with open_dataset(data, options) as dataset:
        if not len(dataset.features):
            raise InputError("No column is left to describe. Check the table, columns= and ignore=.")
        coding = code_dataset(dataset, AUTO)
        description = describe(dataset, coding, unit)
        counts = counts_of(dataset, options, target)
        provenance = dataset.provenance(*coding.notices(), *description.notices)
    return Profile(
        **provenance,
        **assumed(dataset, coding.rows, coding.codes.dependence),
        unit=unit.name,
        counts=counts,
        rows=coding.schema.rows,
        columns=description.columns,
        dependencies=description.dependencies,
    )
