"""The result of `fit`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from infosift.results.deferred import DeferredField
from infosift.results.migration import stand_in_for_old_names
from infosift.results.pickling import record
from infosift.results.result import Result

stand_in_for_old_names()


@record
class Parameter(NamedTuple):
    name: str
    """As scipy calls it."""
    value: float
    """An int where only whole numbers make sense."""
    standard_error: float | None
    """None where the usual theory fails: at a limit of the family, or at an end of its support."""
    implied: bool
    """True where the family's name says it already, as with a gamma's loc of 0. Tables leave it out."""


@record
class Misfit(NamedTuple):
    """A value, or a range of them, that a model expects far too often or too seldom."""

    label: str
    observed: float
    expected: float
    """Both in rows."""


@record
class Quantile(NamedTuple):
    """The value that a share `p` of all values does not exceed, and its 95% interval."""

    p: float
    value: float
    low: float | None
    high: float | None
    """None where the likelihood has no smooth peak to take an interval from."""


@record
class Skipped(NamedTuple):
    family: str
    name: str
    reason: str


@record
@dataclass(frozen=True)
class FittedFamily:
    """One model. Information is in the result's unit; the likelihood, AIC and BIC use natural logs."""

    family: str
    """scipy's name, where it has one."""
    name: str
    """The plain name."""
    parameters: tuple[Parameter, ...]
    estimated: int
    """How many parameters came from the data: what AIC charges for. 0 for a fixed candidate."""
    kl: float
    """KL(data || model)."""
    chance: float
    """The KL that sampling alone would give if the model were true."""
    cross_entropy: float
    log_likelihood: float
    aic: float
    bic: float
    tied: bool
    """Whether the data cannot tell it from the best. True for the best itself."""
    verdict: str
    """"consistent", "close" or "poor"."""
    p_value: float
    """Of the hypothesis that the data came from this family."""
    effect: float
    """The KL beyond chance over the cells of that test, which divides "close" from "poor"."""
    misfits: tuple[Misfit, ...]
    """The worst first; none for a consistent fit."""
    notes: tuple[str, ...]
    code: str = field(repr=False, compare=False)
    """A Python expression that rebuilds the model, given `import scipy.stats, infosift.families`."""
    definition: dict[str, Any] = field(repr=False, compare=False)
    """The family as plain data: see `families.definitions`."""
    quantiles: tuple[Quantile, ...] = ()
    """Those that were asked for, if the fit is the best or tied with it."""
    quantiles_in_window: tuple[Quantile, ...] = ()
    """Under truncation, but for delayed entry, the same of only the values that could be seen."""

    @property
    def params(self) -> dict[str, float]:
        return {parameter.name: parameter.value for parameter in self.parameters}

    @property
    def standard_errors(self) -> dict[str, float | None]:
        return {parameter.name: parameter.standard_error for parameter in self.parameters}

    @property
    def distribution(self) -> Any:
        """A frozen scipy distribution, or an object with the same methods."""
        from infosift.families.definitions import model_of
        from infosift.families.expressions import distribution_of

        return distribution_of(model_of(self.definition, self.params))

    def scores(self) -> dict[str, Any]:
        keys = ("kl", "chance", "cross_entropy", "log_likelihood", "aic", "bic", "tied", "verdict")
        return {key: getattr(self, key) for key in (*keys, "p_value", "effect")}


@record
@dataclass(frozen=True)
class Overlay:
    """One model, laid over the bars."""

    expected: tuple[float, ...]
    """The model's height for each bar."""
    contributions: tuple[float, ...]
    """Each bar's p log(p / q), in the result's unit. With a bar for each value, they sum to the KL."""
    curve: tuple[float, ...]
    """The density at each point of `Picture.grid`."""
    quantiles: tuple[float, ...]
    """The model's side of the Q-Q plot."""
    survival: tuple[float, ...] = ()
    """The share above each point of `Survival.grid`."""


@record
@dataclass(frozen=True)
class Survival:
    """The share of the values above each, as the data alone has it."""

    name: str
    """Of the estimate, such as "Kaplan-Meier"."""
    x: tuple[float, ...]
    """Where the curve drops."""
    reaching: tuple[float, ...]
    shares: tuple[float, ...]
    """Just before each drop, and just after."""
    low: tuple[float, ...]
    high: tuple[float, ...]
    """A 95% interval for each share, if rows are independent. Empty for Turnbull's estimate."""
    censored: tuple[float, ...]
    """Where rows were censored, if they are few."""
    grid: tuple[float, ...]
    """Where the models are drawn."""
    start: float
    stop: float
    """The shares are of the values between these."""
    leads: bool
    """Whether it is the main view, as no histogram can show censored rows. The bars then follow from it."""
    heavy: bool
    """Whether the tail calls for logarithmic axes."""


@record
@dataclass(frozen=True)
class Picture:
    """What a plot of the fits shows."""

    labels: tuple[str, ...]
    """One for each bar: a value, a range or a category."""
    edges: tuple[float, ...]
    """A histogram's edges, one more than its bars. Empty where the bars stand side by side, by label."""
    logarithmic: bool
    """Whether a long tail calls for a logarithmic axis. Densities are then per unit of log10(value)."""
    observed: tuple[float, ...]
    """The height of each bar: a density if there are edges, and otherwise a share of the rows."""
    grid: tuple[float, ...]
    """Where the curves are drawn. Empty if there are no edges."""
    quantiles: tuple[float, ...]
    """The data's side of the Q-Q plot. Empty if there are no edges."""
    overlays: tuple[Overlay, ...]
    """One for each of the result's fits, in their order."""
    caption: str | None
    """What the bars leave out, such as a mass at zero."""
    survival: Survival | None = None
    """For censored data, and for a heavy tail."""


@record
@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Fitting(Result):
    column: str
    rows: int
    missing: int
    """The rows left out for having no value."""
    censored: int = 0
    """Of the rows, those whose value has only bounds, by `event=`, `CensoredData` or labels such as 6+."""
    outside: int = 0
    """The rows left out for lying where, by `truncated_below=` or `truncated_above=`, none could be seen."""
    kind: str
    """"counts", "rounded", "continuous", "intervals" or "labels"."""
    resolution: float | None
    """The step that the values are recorded in; 0 where the models are densities; None for labels."""
    minimum: float | None
    maximum: float | None
    """None for labels; infinite for an open interval such as 10+."""
    entropy: float
    """Exact for discrete data, and otherwise one estimate that all the fits share."""
    order_by: str
    fits: tuple[FittedFamily, ...]
    """Best first, and never empty."""
    skipped: tuple[Skipped, ...]
    picture: DeferredField[Picture] = DeferredField()

    @property
    def best(self) -> FittedFamily:
        return self.fits[0]

    @property
    def verdict(self) -> str:
        return self.best.verdict

    def content(self) -> dict[str, Any]:
        keys = ("column", "rows", "missing", "kind", "resolution", "minimum", "maximum", "entropy")
        return {
            **{key: getattr(self, key) for key in (*keys, "censored", "outside", "order_by", "verdict")},
            "fits": [
                {
                    "family": fit.family,
                    "name": fit.name,
                    "params": fit.params,
                    "standard_errors": fit.standard_errors,
                    "estimated": fit.estimated,
                    **fit.scores(),
                    "misfits": [misfit._asdict() for misfit in fit.misfits],
                    "quantiles": [quantile._asdict() for quantile in fit.quantiles],
                    "quantiles_in_window": [quantile._asdict() for quantile in fit.quantiles_in_window],
                    "notes": fit.notes,
                    "code": fit.code,
                }
                for fit in self.fits
            ],
            "skipped": [family._asdict() for family in self.skipped],
        }

    def records(self) -> list[dict[str, Any]]:
        return [
            {
                "family": fit.family,
                "name": fit.name,
                "params": ", ".join(f"{name}={value!r}" for name, value in fit.params.items()),
                **fit.scores(),
                **self._quantile_fields(fit),
                "notes": "; ".join(fit.notes),
            }
            for fit in self.fits
        ]

    def _quantile_fields(self, fit: FittedFamily) -> dict[str, float | None]:
        """Such as q0.99, q0.99_low and q0.99_high; None for a fit that is not tied."""
        return {
            f"q{asked.p:.12g}{suffix}": getattr(fit.quantiles[place], part) if fit.quantiles else None
            for place, asked in enumerate(self.best.quantiles)
            for part, suffix in (("value", ""), ("low", "_low"), ("high", "_high"))
        }

    def slice_records(self) -> list[dict[str, Any]]:
        """The best fit alone, with the names of those that tie with it."""
        ties = "; ".join(fit.family for fit in self.fits[1:] if fit.tied)
        return [{"rows": self.rows, "missing": self.missing, **self.records()[0], "tied": ties}]
