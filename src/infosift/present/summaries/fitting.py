"""What a set of fits says."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from infosift.phrases import counted, listing
from infosift.present.summaries import Field, ResultTable, Summary, Tone
from infosift.present.summaries.quantiles import on_the_quantiles, quantile_table
from infosift.present.wording import information, number
from infosift.results.fitting import FittedFamily, Fitting

# Beside the winner go the simpler families that it extends, to show what its extra parameter buys.
_SPECIAL_CASES = {
    "betabinom": ("randint", "binom"),
    "nbinom": ("poisson",),
    "zi_poisson": ("poisson",),
    "zi_nbinom": ("nbinom",),
    "norm_mixture": ("norm",),
    "skewnorm": ("norm",),
    "t": ("norm",),
    "genextreme": ("gumbel_r",),
    "gamma3": ("gamma",),
    "weibull3": ("weibull_min",),
    "lognorm3": ("lognorm",),
    "lognorm_mixture": ("lognorm",),
}
_LEADERS_LISTED = 8
_REASONS_LISTED = 2

_ANSWERS: dict[str, tuple[str, Tone]] = {
    "consistent": ("Best: {}, consistent with the data", "good"),
    "close": ("Best: {}, close to the data, but detectably off", "wary"),
    "poor": ("Nothing fits well. The least poor: {}", "bad"),
}


def summarize(result: Fitting) -> Summary:
    answer, tone = _ANSWERS[result.verdict]
    listed = [result.fits[place] for place in leading(result, _LEADERS_LISTED)]
    fields = (
        Field("#", lambda fit: str(result.fits.index(fit) + 1), True),
        Field("family", lambda fit: fit.name),
        Field("parameters", parameters),
        Field("KL", lambda fit: information(fit.kl), True),
        Field("chance", lambda fit: information(fit.chance), True),
        Field("AIC", lambda fit: f"{fit.aic:.1f}", True),
        Field("BIC", lambda fit: f"{fit.bic:.1f}" if result.order_by == "bic" else "", True),
        Field("verdict", lambda fit: fit.verdict + (", tied" if fit.tied and fit is not result.best else "")),
    )
    table = ResultTable(
        fields,
        result.fits,
        faint=lambda fit: fit.verdict == "poor" and fit is not result.best,
        brief=listed,
    )
    return Summary(
        _subject(result),
        answer.format(result.best.name),
        tone,
        [table, quantile_table(result, listed)],
        remarks=[*_on_the_best(result), *on_the_quantiles(result), *_notes(listed), *_skipped(result)],
        details=_notes([fit for fit in result.fits if fit not in listed]),
        code=result.best.code,
        key=f"KL: of the data from the model, in {result.unit}. chance: the KL that sampling would give. "
        "AIC: the misfit plus a charge for each parameter. tied: the data cannot tell it from the best.",
    )


def leading(result: Fitting, most: int) -> list[int]:
    """The places of the fits to show: the best, its special cases, the fixed candidates, the runners-up."""
    fits, simpler = result.fits, _SPECIAL_CASES.get(result.best.family, ())
    places = sorted(
        range(len(fits)), key=lambda at: at > 0 and fits[at].family not in simpler and fits[at].estimated > 0
    )
    return sorted(places if len(fits) <= most + most // 2 else places[:most])


def _subject(result: Fitting) -> str:
    subject = f"{result.column}: {counted(result.rows, 'observation')}"
    if result.minimum is not None and result.maximum is not None:
        subject += f" from {number(result.minimum, 7)} to {number(result.maximum, 7)}"
    if result.kind == "rounded" and result.resolution:
        subject += f" in steps of {number(result.resolution)}"
    aside = {"censored": result.censored, "missing": result.missing, "outside the bounds": result.outside}
    if any(aside.values()):
        subject += f" ({', '.join(f'{rows:,} {what}' for what, rows in aside.items() if rows)})"
    return f"{subject}, entropy {result.entropy:.3f} {result.unit}"


def parameters(fit: FittedFamily) -> str:
    if fit.family == "randint" and "high" in fit.params:  # scipy's `high` is one past the end.
        return f"{fit.params['low']:.0f} to {fit.params['high'] - 1:.0f}"
    return ", ".join(f"{each.name}={number(each.value)}" for each in fit.parameters if not each.implied)


def _on_the_best(result: Fitting) -> Iterator[str]:
    best, seen = result.best, "estimated" if result.censored else "seen"
    errors = [
        f"{each.name} {number(each.standard_error, 2)}" for each in best.parameters if each.standard_error
    ]
    if errors:
        yield f"Standard errors of the best: {', '.join(errors)}."
    if best.misfits:
        places = (
            f'"{misfit.label}" ({misfit.observed:,.0f} {seen}, {number(misfit.expected, 3)} expected)'
            for misfit in best.misfits
        )
        yield f"It misses most at {listing(list(places), len(best.misfits))}."


def _notes(fits: list[FittedFamily]) -> list[str]:
    return _grouped((note, fit.name) for fit in fits for note in fit.notes)


def _skipped(result: Fitting) -> list[str]:
    """Among many families, only the commonest reasons are given."""
    reasons = Counter(each.reason for each in result.skipped)
    told = dict(reasons.most_common(_REASONS_LISTED if len(result.fits) > _LEADERS_LISTED else None))
    lines = _grouped((each.reason, each.name) for each in result.skipped if each.reason in told)
    if others := [each.name for each in result.skipped if each.reason not in told]:
        lines.append(f"{listing(others, len(others))}: to_dict() says why.")
    return [f"Skipped {line}" for line in lines]


def _grouped(said: Iterator[tuple[str, str]]) -> list[str]:
    """Each thing that is said, once, with all the families that it is said of."""
    families = defaultdict(list)
    for text, name in said:
        families[text].append(name)
    return [f"{listing(names, len(names))}: {text.removesuffix('.')}." for text, names in families.items()]
