"""The default families, and the names that they answer to."""

from infosift.families import (
    counts,
    extreme,
    flexible,
    mixture,
    positive,
    real,
    shifted,
    trials,
    zero_truncated,
)
from infosift.families.family import Family

FAMILIES: dict[str, type[Family]] = {
    family.key: family
    for family in (
        counts.DiscreteUniform,
        counts.Poisson,
        counts.Geometric,
        trials.Binomial,
        counts.NegativeBinomial,
        trials.BetaBinomial,
        counts.ZeroInflatedPoisson,
        counts.ZeroInflatedNegativeBinomial,
        zero_truncated.ZeroTruncatedPoisson,
        zero_truncated.ZeroTruncatedNegativeBinomial,
        counts.LogSeries,
        counts.Zipf,
        real.Normal,
        real.Logistic,
        real.Laplace,
        real.StudentT,
        real.SkewNormal,
        real.Gumbel,
        real.Uniform,
        mixture.NormalMixture,
        positive.Exponential,
        positive.Gamma,
        positive.Weibull,
        positive.Lognormal,
        positive.LogLogistic,
        positive.InverseGaussian,
        positive.Lomax,
        positive.Pareto,
        positive.Beta,
        extreme.GeneralisedExtreme,
        extreme.GeneralisedPareto,
        flexible.Burr,
        flexible.JohnsonSU,
        shifted.Gamma3,
        shifted.Weibull3,
        shifted.Lognormal3,
        shifted.Beta4,
        mixture.LognormalMixture,
    )
}

BUILT_IN = FAMILIES | {family.key: family for family in (real.HalfNormal, real.MirroredHalfNormal)}
"""With those that are fitted only where another family runs to them."""


def spelled(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))


# "uniform" is the later, continuous one; `fit` swaps it for the discrete one on whole numbers.
BY_NAME: dict[str, type[Family]] = {
    spelled(name): family
    for family in FAMILIES.values()
    for name in (family.key, family.name, *family.aliases)
}
