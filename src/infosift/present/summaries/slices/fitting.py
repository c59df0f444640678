"""The best fit to each slice, on one line."""

from collections import Counter

from infosift.phrases import counted, listing
from infosift.present.summaries import Field, ResultTable, Summary, Tone
from infosift.present.summaries.fitting import parameters
from infosift.present.summaries.slices import described, label_field, noun
from infosift.present.wording import information, number
from infosift.results.slices import Slice, Slices

_VERDICTS = {"consistent": "consistent with the data", "close": "close to it", "poor": "poor"}


def summarize(result: Slices) -> Summary:
    fields = (
        label_field(result),
        Field("rows", lambda each: f"{each.rows:,}", True),
        Field("best", lambda each: each.best.name),
        Field("parameters", lambda each: parameters(each.best)),
        Field("KL", lambda each: information(each.best.kl), True),
        Field("verdict", lambda each: each.verdict),
        Field("ties", lambda each: str(sum(fit.tied for fit in each.fits[1:]) or ""), True),
    )
    verdicts = Counter(each.verdict for each in result.slices)
    tally = [
        f"{meaning} in {verdicts[verdict]:,}" for verdict, meaning in _VERDICTS.items() if verdicts[verdict]
    ]
    tone: Tone = "good" if verdicts["consistent"] == len(result) and not result.skipped else "wary"
    first = result.slices[0]
    observations = counted(sum(each.rows for each in result.slices), "observation")
    return Summary(
        f"{first.column}: {observations} in {described(result)}" if result.by else described(result),
        f"{_shared_family(result)}The best fit is {listing(tally)}",
        "bad" if verdicts["poor"] == len(result) else tone,
        [ResultTable(fields, result.slices, faint=lambda each: each.verdict == "poor"), _quantiles(result)],
        key=f"KL: of the data from the model, in {result.unit}. "
        "ties: the families that the data cannot tell from the best.",
    )


def _quantiles(result: Slices) -> ResultTable:
    """Of each slice's best fit, if any were asked for."""

    def field(place: int, share: float) -> Field:
        def text(each: Slice) -> str:
            own = each.best.quantiles[place]
            return f"{number(own.value)} ({number(own.low)} to {number(own.high)})"

        return Field(f"quantile {share:g} (95% interval)", text)

    slices = [each for each in result.slices if each.best.quantiles]
    asked = slices[0].best.quantiles if slices else ()
    caution = Field(
        "caution", lambda each: "the fit is poor, so these do not hold" * (each.verdict == "poor")
    )
    quantiles = (field(place, each.p) for place, each in enumerate(asked))
    return ResultTable([label_field(result), *quantiles, caution], slices)


def _shared_family(result: Slices) -> str:
    """The one that would serve for the most slices of a column. Of several, that with the least total AIC."""
    serves: Counter[str] = Counter()
    excess: Counter[str] = Counter()
    for each in result.slices if result.by else ():
        for fit in each.fits:
            if fit.tied and fit.verdict != "poor":
                serves[fit.name] += 1
                excess[fit.name] += fit.aic - each.best.aic
    name = min(serves, key=lambda name: (-serves[name], excess[name]), default=None)
    if name is None or serves[name] < 2:
        return ""
    return f"Best or tied in {serves[name]:,} of {counted(len(result), noun(result))}: {name}. "
