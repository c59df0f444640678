"""The default families, and the names that they answer to."""

from infosift.families import counts, extreme, mixture, positive, real, trials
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
    )
}


def spelled(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))


# "uniform" is the later, continuous one; `fit` swaps it for the discrete one on whole numbers.
BY_NAME: dict[str, type[Family]] = {
    spelled(name): family
    for family in FAMILIES.values()
    for name in (family.key, family.name, *family.aliases)
}
