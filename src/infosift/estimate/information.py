"""How much one variable tells about another, from paired observations."""

from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from infosift.dispatch import entropy
from infosift.dispatch.information import information
from infosift.engines import running
from infosift.errors import check_choice
from infosift.estimate.interrupting import interruptible
from infosift.estimators.entropy import ENTROPY_METHODS
from infosift.estimators.methods import METHODS, method_named
from infosift.pipeline.coding import code
from infosift.pipeline.observations import observed, refuse_continuous, table_of
from infosift.pipeline.rows import rows_that_count
from infosift.pipeline.text_dates import with_text_dates
from infosift.sources import Request
from infosift.units import unit_of


@interruptible
def mutual_information(
    x: Any,
    y: Any,
    *,
    given: Any = None,
    method: str = "auto",
    bins: int | None = None,
    base: float | None = None,
) -> float:
    """Estimate I(X;Y), or I(X;Y | given). Each is one column or several, of labels or numbers.

    For one column against one, this is the score that `rank` gives x with y as the target. But here a
    missing y is a value like any other, where `rank` leaves such rows out.

    Args:
        method: "auto" takes off what shuffling would give. With more than two columns in all, it gives
            the greatest of what single columns, a joint model, and neighbours or cells find.
            "plugin" is the textbook value. "mdl" cuts numbers where that best tells classes apart.
        bins: Equal-frequency bins for each column of numbers, for "auto" and "plugin".
        base: 2 for bits. The default is nats.

    >>> mutual_information(list("aabb"), [0, 0, 1, 1], method="plugin", base=2)
    1.0
    """
    nats = unit_of(base).nats
    chosen = method_named(method, METHODS, bins)
    with running() as engine:
        read = partial(observed, engine, local=True, x=x, y=y)
        sides = [*read(), []] if given is None else read(given=given)
        xs, ys, conditions = (list(range(*span)) for span in pairwise([0, *accumulate(map(len, sides))]))
        table = table_of([column for side in sides for column in side], engine)
        rows = rows_that_count(with_text_dates(table, Request(range(len(table.names))), kept=ys, local=True))
        return information(code(rows, chosen, ys[0]), xs, ys, conditions, chosen) / nats


@interruptible
def conditional_entropy(y: Any, given: Any, *, method: str = "auto", base: float | None = None) -> float:
    """Estimate H(Y | given), the uncertainty left in a discrete y.

    "auto" scales the entropy of y by the share that `given` leaves unexplained, corrected for chance: all of
    it for an ID or noise, and none if `given` determines y. The methods of `estimate.entropy` give
    H(given, Y) - H(given), and "knn" and "mdl" take their mutual information off the entropy.

    >>> conditional_entropy([0, 1, 1, 1], given=list("aabb"), method="plugin", base=2)
    0.5
    """
    nats = unit_of(base).nats
    check_choice("method", method, {**ENTROPY_METHODS, **METHODS})
    with running() as engine:
        outcomes, conditions = observed(engine, y=y, given=given)
        refuse_continuous(
            "y",
            outcomes,
            "it has no finite entropy. "
            "Take estimate.mutual_information off estimate.differential_entropy instead.",
        )
        return entropy.conditional_entropy(outcomes, conditions, method, engine) / nats
