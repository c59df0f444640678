"""`rank(given=)`: false alarms on columns that add nothing, and the scores of those that add something."""

import numpy as np
from scipy.special import expit
from scipy.stats import entropy

import infosift

TABLES = {300: 100, 3_000: 50, 100_000: 20}
"""For each number of rows."""
TARGETS = {
    "class": lambda z, random: random.random(len(z)) < expit(2 * z),
    "rare class": lambda z, random: random.random(len(z)) < expit(3 * z - 5),
    "threshold": lambda z, _: z > 0.3,
    "number": lambda z, random: z + random.normal(size=len(z)),
    "spread": lambda z, random: np.exp(z) * random.normal(size=len(z)),
    "near copy": lambda z, random: z + random.normal(size=len(z)) / 20,
}


def samples(columns, rows):
    """Some normal columns, their standardised sum, and the generator."""
    for random in map(np.random.default_rng, range(TABLES[rows])):
        given = random.normal(size=(columns, rows))
        yield {f"z{place}": own for place, own in enumerate(given)}, given.sum(axis=0) / columns**0.5, random


def false_alarms(columns, rows, target):
    alarms = []
    for given, total, random in samples(columns, rows):
        first, noise = given["z0"], random.normal(size=(3, rows))
        children = [first, -np.exp(first), first**2, first + noise[0], total > 0.5]
        children += [total + noise[1] / 3, total + noise[2] / 50]
        table = {**given, **{f"x{place}": own for place, own in enumerate(children)}}
        ranking = infosift.rank(table, target(total, random), given=list(given))
        alarms.append(any(column.p_adjusted < 0.05 for column in ranking.columns))
    return np.mean(alarms)


def flag_and_class(total, random):
    flag = random.random(len(total)) < 0.5
    rates = expit(np.random.default_rng(0).normal(size=100_000) + np.array([[0], [1.5]]))
    true = entropy([rates.mean(axis=0), 1 - rates.mean(axis=0)]).mean() - entropy([rates, 1 - rates]).mean()
    return flag, random.random(len(total)) < expit(total + 1.5 * flag), true


def two_numbers(total, random):
    own, noise = random.normal(size=(2, len(total)))
    return total / 2 + own, total + own / 2 + noise, np.log(1.25) / 2


def score_and_coverage(columns, rows, effect):
    found = []
    for given, total, random in samples(columns, rows):
        x, y, true = effect(total, random)
        (column,) = infosift.rank({**given, "x": x}, y, given=list(given)).columns
        found.append((column.score / true, column.low <= true <= column.high))
    return np.mean(found, axis=0)


def main():
    for columns in (1, 3):
        print(f"Given {columns}, at {list(TABLES)} rows")
        for name, target in TARGETS.items():
            print(f"  false alarms, {name}:", *(f"{false_alarms(columns, n, target):.0%}" for n in TABLES))
        for effect in (flag_and_class, two_numbers):
            found = ("{:.2f} ({:.0%})".format(*score_and_coverage(columns, n, effect)) for n in TABLES)
            print(f"  score / truth (coverage), {effect.__name__}:", *found)


if __name__ == "__main__":
    main()
