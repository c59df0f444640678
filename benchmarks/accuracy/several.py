"""Divergence and information of several columns against known values, over shapes, kinds and sizes."""

import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import entr, expit, logsumexp

from infosift import InputError, estimate

SIZES = ((200, 3), (2_000, 2), (2_000, 5), (2_000, 15), (20_000, 5))
"""Rows and columns."""
REPEATS = 3
FOR_TRUTH = 100_000


class Source(NamedTuple):
    draw: Callable
    log_density: Callable


def normal(columns, mean=0.0, variance=1.0, correlation=0.0):
    covariance = variance * ((1 - correlation) * np.eye(columns) + correlation)
    return joint(stats.multivariate_normal(np.zeros(columns) + mean, covariance))


def joint(frozen):
    return Source(lambda random, rows: frozen.rvs(rows, random_state=random), frozen.logpdf)


def independent(frozen, columns):
    log_density = getattr(frozen, "logpmf", None) or frozen.logpdf
    return Source(
        lambda random, rows: frozen.rvs((rows, columns), random_state=random),
        lambda x: log_density(x).sum(axis=1),
    )


def clusters(columns, seed):
    centres = 2.5 * np.random.default_rng(seed).normal(size=(8, columns)) / columns**0.5
    noise = stats.multivariate_normal(np.zeros(columns), 0.5)
    return Source(
        lambda random, rows: random.choice(centres, rows) + noise.rvs(rows, random_state=random),
        lambda x: logsumexp([noise.logpdf(x - centre) for centre in centres], axis=0) - np.log(8),
    )


def parity(columns):
    """Normal, but the signs of the first three columns multiply to 1 in nine rows of ten."""

    def draw(random, rows):
        x = random.normal(size=(rows, columns))
        x[:, 0] *= np.sign(x[:, :3].prod(axis=1)) * random.choice([1, -1], rows, p=[0.9, 0.1])
        return x

    plain = normal(columns).log_density
    return Source(draw, lambda x: plain(x) + np.log(np.where(x[:, :3].prod(axis=1) > 0, 1.8, 0.2)))


def as_drawn(x, _):
    return {f"x{place}": column for place, column in enumerate(x.T)}


def skewed(x, random):
    return as_drawn(np.exp(2 * x), random)


def rounded(x, random):
    return as_drawn(x.round(1), random)


def one_gap(x, random):
    x = x.astype(float)
    x[0, 0] = np.nan
    return as_drawn(x, random)


def many_gaps(x, random):
    return as_drawn(np.where(random.random(x.shape) < 0.1, np.nan, x), random)


def with_coin(x, random):
    return {**as_drawn(x, random), "coin": random.choice(["heads", "tails"], len(x))}


def with_noise(x, random):
    labels = {f"label{count}": random.integers(count, size=len(x)).astype(str) for count in (3, 8, 40)}
    return {**as_drawn(np.hstack([x, random.normal(size=(len(x), 6))]), random), **labels}


def as_labels(x, random):
    return as_drawn(x.astype(str), random)


class Two(NamedTuple):
    """For some number of columns, two sources."""

    sources: Callable
    shown: Callable = as_drawn
    second_longer: float = 1

    def samples(self, random, rows, columns):
        first, second = self.sources(columns)
        sides = first.draw(random, rows), second.draw(random, int(rows * self.second_longer))
        return [self.shown(side, random) for side in sides]

    def truths(self, columns):
        random, (p, q) = np.random.default_rng(9), self.sources(columns)
        x, y = p.draw(random, FOR_TRUTH), q.draw(random, FOR_TRUTH)
        forth, back = p.log_density(x) - q.log_density(x), q.log_density(y) - p.log_density(y)
        return forth.mean(), np.log(2) - np.logaddexp(0, -np.array([forth, back])).mean()


def same(columns):
    return (normal(columns, correlation=0.5),) * 2


def correlated(columns):
    return normal(columns, correlation=0.8), normal(columns)


def shifted(columns):
    return normal(columns, mean=0.4), normal(columns)


DIVERGENCES = {
    "same": Two(same),
    "same, second 5 times": Two(same, second_longer=5),
    "same, second a fifth": Two(same, second_longer=0.2),
    "same, skewed": Two(same, skewed),
    "same, gaps": Two(same, many_gaps),
    "same, noise": Two(same, with_noise),
    "same labels": Two(lambda d: (independent(stats.binom(4, 0.5), d),) * 2, as_labels),
    "shifted": Two(shifted),
    "shifted, second 5 times": Two(shifted, second_longer=5),
    "shifted, second a fifth": Two(shifted, second_longer=0.2),
    "shifted, skewed": Two(shifted, skewed),
    "shifted, rounded": Two(shifted, rounded),
    "far shifted": Two(lambda d: (normal(d, mean=1.5), normal(d))),
    "wider": Two(lambda d: (normal(d), normal(d, variance=0.25))),
    "narrower": Two(lambda d: (normal(d, variance=0.25), normal(d))),
    "correlated": Two(correlated),
    "correlated, one gap": Two(correlated, one_gap),
    "correlated, a coin": Two(correlated, with_coin),
    "correlated, noise": Two(correlated, with_noise),
    "uncorrelated": Two(lambda d: (normal(d), normal(d, correlation=0.5))),
    "normal from t(3)": Two(lambda d: (normal(d), joint(stats.multivariate_t(np.zeros(d), df=3)))),
    "gammas": Two(lambda d: (independent(stats.gamma(1), d), independent(stats.gamma(0.6), d))),
    "clusters": Two(lambda d: (clusters(d, 0), clusters(d, 1))),
    "parity of three": Two(lambda d: (parity(d), normal(d))),
    "labels": Two(lambda d: [independent(stats.binom(4, p), d) for p in (0.5, 0.4)], as_labels),
    "counts": Two(lambda d: [independent(stats.poisson(mean), d) for mean in (20, 22)]),
}


class Paired(NamedTuple):
    x: object
    y: object
    truth: float
    given: object = None


def total(values):
    return values.sum(axis=1) / values.shape[1] ** 0.5


def about_class(rates):
    """The information in a flag's rates."""
    return entr([rates.mean(), 1 - rates.mean()]).sum() - (entr(rates) + entr(1 - rates)).mean()


NORMALS = stats.norm.ppf((np.arange(FOR_TRUTH) + 0.5) / FOR_TRUTH)


def number_of(function, noise, shown=as_drawn):
    """y is a standard normal function of normal columns, plus noise."""

    def draw(random, rows, columns):
        x = random.normal(size=(rows, columns))
        y = function(x) + noise * random.normal(size=rows)
        return Paired(shown(x, random), y, np.log1p(noise**-2) / 2)

    return draw


def wave(x):
    """Normal again, but it rises and falls twice."""
    return stats.norm.ppf(np.abs(4 * stats.norm.cdf(x) % 2 - 1))


def signed(x):
    return x[:, 0] * np.sign(x[:, 1:3].prod(axis=1))


def class_of(function, shown=as_drawn):
    def draw(random, rows, columns):
        x = random.normal(size=(rows, columns))
        return Paired(
            shown(x, random), random.random(rows) < expit(3 * function(x)), about_class(expit(3 * NORMALS))
        )

    return draw


def unrelated(kind, shown=as_drawn):
    def draw(random, rows, columns):
        x, y = random.normal(size=(2, rows, columns))
        return Paired(shown(x, random), kind(y), 0.0)

    return draw


def column_by_column(random, rows, columns):
    x, noise = random.normal(size=(2, rows, columns))
    return Paired(x, x + noise, columns * np.log(2) / 2)


def noisy_copies(random, rows, columns):
    y = random.integers(2, size=rows)
    flipped = stats.binom(columns, 0.25).pmf(np.arange(columns + 1))
    truth = stats.entropy(flipped + flipped[::-1]) - stats.entropy(flipped)
    return Paired(as_labels(y[:, None] ^ (random.random((rows, columns)) < 0.25), random), y, truth)


INFORMATION = {
    "unrelated number": unrelated(total),
    "unrelated class, noise": unrelated(lambda y: y[:, 0] > 1, with_noise),
    "unrelated columns, gaps": unrelated(np.exp, many_gaps),
    "unrelated labels": unrelated(lambda y: y[:, :2].round().astype(str), lambda x, _: x.round().astype(str)),
    "sum": number_of(total, 1),
    "sum, one gap": number_of(total, 1, one_gap),
    "sum, noise": number_of(total, 1, with_noise),
    "nearly the sum": number_of(total, 0.1),
    "nearly the first": number_of(lambda x: x[:, 0], 0.05),
    "sum of waves": number_of(lambda x: total(wave(x)), 0.5),
    "wave of the sum": number_of(lambda x: wave(total(x)), 0.5),
    "signs of others": number_of(signed, 0.5),
    "class by sum": class_of(total),
    "class by sum, noise": class_of(total, with_noise),
    "class by signs": class_of(signed),
    "column by column": column_by_column,
    "noisy copies of a bit": noisy_copies,
}


def common_cause(function, noise, link=0.0, kind=lambda y: y, shown=as_drawn):
    """x and y follow the given columns, and y also the noise of x, by `link`."""

    def draw(random, rows, columns):
        z, (own, other) = random.normal(size=(rows, columns)), random.normal(size=(2, rows))
        y = function(z) + noise * (other + link * own)
        return Paired(function(z) + noise * own, kind(y), np.log1p(link**2) / 2, shown(z, random))

    return draw


def flipped_bit(shown):
    def draw(random, rows, columns):
        x, z = random.integers(2, size=rows), random.integers(5, size=(rows, columns))
        truth = np.log(2) - stats.entropy([0.1, 0.9])
        return Paired(x, x ^ (random.random(rows) < 0.1), truth, shown(z, random))

    return draw


def bits_of_labels(function):
    def draw(random, rows, columns):
        z = random.integers(3, size=(rows, columns))
        x, y = function(z) ^ (random.random((2, rows)) < 0.1)
        return Paired(x, y, 0.0, as_labels(z, random))

    return draw


def flag_and_class(random, rows, columns):
    z, flag = random.normal(size=(rows, columns)), random.random(rows) < 0.5
    rates = expit(NORMALS + np.array([[0], [2]]))
    truth = about_class(rates) - about_class(rates.mean(axis=0))
    return Paired(flag, random.random(rows) < expit(total(z) + 2 * flag), truth, z)


def common_effect(random, rows, columns):
    x, y = random.normal(size=(2, rows))
    z = (x + y)[:, None] + columns**0.5 * random.normal(size=(rows, columns))
    return Paired(x, y, np.log(4 / 3) / 2, z)


def product(z):
    return z[:, :3].prod(axis=1)


CONDITIONAL = {
    "only by a sum": common_cause(total, 1),
    "only by a sum, closely": common_cause(total, 0.05),
    "only by a sum, class": common_cause(total, 0.05, kind=lambda y: y > 0.3),
    "only by a skewed sum": common_cause(lambda z: total(np.exp(z)), 0.2),
    "only by waves": common_cause(lambda z: total(wave(z)), 0.3),
    "only by a wave of the sum": common_cause(lambda z: wave(total(z)), 0.5),
    "only by a product": common_cause(product, 0.5),
    "only by a sum of labels": bits_of_labels(lambda z: z.sum(axis=1) > z.shape[1]),
    "only by a parity of labels": bits_of_labels(lambda z: z[:, :3].sum(axis=1) % 2),
    "beside nothing": common_cause(lambda z: 0, 1, 1),
    "beside a sum": common_cause(total, 1, 1),
    "beside a sum, weakly": common_cause(total, 1, 0.4),
    "beside a sum, closely": common_cause(total, 0.1, 1),
    "beside a sum, noise": common_cause(total, 1, 1, shown=with_noise),
    "beside waves": common_cause(lambda z: total(wave(z)), 0.5, 1),
    "beside a product": common_cause(product, 0.5, 1),
    "flag and class": flag_and_class,
    "common effect": common_effect,
    "flipped bit, labels": flipped_bit(as_labels),
    "flipped bit, noise": flipped_bit(with_noise),
}


def or_refused(function, *arguments, **options):
    try:
        return function(*arguments, **options)
    except InputError:
        return np.nan


def of_divergence(function, which):
    def measure(case, random, rows, columns):
        return or_refused(function, *case.samples(random, rows, columns))

    return lambda case, rows, columns: (
        [measure(case, np.random.default_rng(seed), rows, columns) for seed in range(REPEATS)],
        case.truths(columns)[which],
    )


def of_information(case, rows, columns):
    samples = [case(np.random.default_rng(seed), rows, columns) for seed in range(REPEATS)]
    found = [or_refused(estimate.mutual_information, each.x, each.y, given=each.given) for each in samples]
    return found, samples[0].truth


MEASURES = {
    "KL": (DIVERGENCES, of_divergence(estimate.kl_divergence, 0)),
    "JS": (DIVERGENCES, of_divergence(estimate.js_divergence, 1)),
    "information": (INFORMATION, of_information),
    "conditional": (CONDITIONAL, of_information),
}


def report(title, cases, measure):
    print(f"\n{title + ': mean / truth':<28}" + "".join(f"{f'{n} x {d}':>14}" for n, d in SIZES))
    errors, nulls = [], []
    for name, case in cases.items():
        cells = [measure(case, *size) for size in SIZES]
        print(
            f"{name:<28}" + "".join(f"{np.mean(found):>8.2f}/{truth:<5.2f}" for found, truth in cells),
            flush=True,
        )
        for found, truth in cells:
            if truth > 1e-9:
                errors += [abs(np.nan_to_num(each) / truth - 1) for each in found]
            else:
                nulls += found
    print(
        f"Mean error {np.mean(errors):.0%}, with a refusal as 100%. Where the truth is 0: "
        f"mean {np.nanmean(nulls):.3f}, most {np.nanmax(nulls):.2f}."
    )


def main(titles=MEASURES):
    for title in titles:
        report(title, *MEASURES[title])


if __name__ == "__main__":
    main(sys.argv[1:] or MEASURES)
