"""What the best and the tied fits say about the quantiles that were asked for."""

from collections.abc import Iterator
from typing import NamedTuple

from infosift.present.summaries import Field, ResultTable
from infosift.present.wording import number
from infosift.results.fitting import FittedFamily, Fitting, Quantile


class _Row(NamedTuple):
    fit: FittedFamily
    of_all: Quantile
    in_window: Quantile | None


def quantile_table(result: Fitting, listed: list[FittedFamily]) -> ResultTable:
    rows = [
        _Row(fit, fit.quantiles[place], fit.quantiles_in_window[place] if fit.quantiles_in_window else None)
        for place in range(len(result.best.quantiles))
        for fit in result.fits
        if fit.quantiles
    ]
    truncated = bool(result.best.quantiles_in_window)
    fields = (
        Field("p", lambda row: f"{row.of_all.p:.12g}"),
        Field("family", lambda row: row.fit.name),
        Field("of all values" if truncated else "quantile", lambda row: _value(row.of_all), True),
        Field("95% interval", lambda row: _interval(row.of_all)),
        Field("of those seen", lambda row: _value(row.in_window), True),
        Field("95% interval", lambda row: _interval(row.in_window)),
    )
    return ResultTable(fields, rows, brief=[row for row in rows if row.fit in listed])


def on_the_quantiles(result: Fitting) -> Iterator[str]:
    if result.best.quantiles_in_window:
        yield "The quantiles of the values seen rest on the data, and those of all values on the family."
    if result.best.quantiles and result.verdict == "poor":
        yield "These quantiles are those of models that do not fit, and their intervals do not hold."
    elif any(fit.quantiles for fit in result.fits[1:]):
        yield "The best's intervals allow for the choice of family. The others hold if their family is right."


def _value(quantile: Quantile | None) -> str:
    return "" if quantile is None else number(quantile.value)


def _interval(quantile: Quantile | None) -> str:
    if quantile is None:
        return ""
    if quantile.low is None or quantile.high is None:
        return "none found"
    return f"{number(quantile.low)} to {number(quantile.high)}"
