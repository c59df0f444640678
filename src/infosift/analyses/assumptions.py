"""What an analysis assumed about its rows, as every result reports it."""

from typing import Any

from infosift.pipeline.arguments import ROW_ORDER
from infosift.pipeline.dataset import Dataset
from infosift.pipeline.dependence import Dependence
from infosift.pipeline.rows import UsedRows


def assumed(dataset: Dataset, rows: UsedRows, dependence: Dependence | None) -> dict[str, Any]:
    """Call it last: the order of the rows counts only once it has affected a result."""
    dependence = dependence if dependence and dependence.matters else None
    effective = rows.weighting.effective_rows if rows.weighting else float(sum(rows.sizes))
    sentences = [_about_groups(dataset, dependence)]
    if rows.weighting:
        sentences.append(f'Weighted by "{rows.weighting.scale.name}", they count as {effective:,.0f}.')
    return {
        "groups": dependence and dependence.name,
        "group_kind": dependence and _group_kind(dependence),
        "effective_rows": effective,
        "assumption": " ".join(sentences),
    }


def _group_kind(dependence: Dependence) -> str:
    if not dependence.in_blocks:
        return "group"
    return "stretch" if dependence.name == ROW_ORDER else "period"


def _about_groups(dataset: Dataset, dependence: Dependence | None) -> str:
    if dependence is None:
        overrule = " If some belong together, say which with groups=." * (dataset.groups is None)
        return f"Rows are taken as independent.{overrule}"
    if dependence.of_copies:
        assumption = "Many rows are copies of others, so evidence must hold across distinct rows."
    elif dependence.name == ROW_ORDER and dependence.key is None:
        assumption = "Neighbouring rows belong together, so evidence must repeat in many stretches of rows."
    elif dependence.in_blocks:
        assumption = (
            f'Rows near in "{dependence.name}" belong together, so evidence must repeat in many periods.'
        )
    else:
        assumption = (
            f'Rows with the same "{dependence.name}" belong together, so evidence must hold across groups.'
        )
    return assumption + " If rows are independent, pass groups=False." * (not dataset.declares_groups)
