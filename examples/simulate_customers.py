"""Writes customers.csv beside this script. The customers are simulated, so the true relations are known."""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 3000


def customers() -> pd.DataFrame:
    random = np.random.default_rng(0)
    months = random.integers(1, 73, ROWS)
    contract = random.choice(["monthly", "yearly", "two-year"], ROWS, p=[0.5, 0.3, 0.2])
    support_calls = random.poisson(1.5, ROWS)
    fee = random.lognormal(3.7, 0.35, ROWS).round(2)
    region = random.choice(["north", "east", "south", "west"], ROWS)
    log_odds = -3.2 + 2.2 * (months < 12) + 1.4 * (contract == "monthly") + 1.6 * (support_calls >= 4)
    return pd.DataFrame(
        {
            "customer": [f"C{number:04}" for number in range(ROWS)],
            "months": months,
            "contract": contract,
            "support_calls": support_calls,
            "fee": fee,
            "region": region,
            "churned": np.where(random.logistic(log_odds) > 0, "yes", "no"),
        }
    )


if __name__ == "__main__":
    customers().to_csv(Path(__file__).with_name("customers.csv"), index=False, lineterminator="\n")
