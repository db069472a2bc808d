"""How often `--alpha 0.05` fails a noisy bot: python -m benchmarks.alarms

Seeded. Each row has its own chance of passing: a quarter of the rows always fail, 55% always pass, and a fifth pass
half of the time. So 65% pass, and a tenth of the verdicts flip between two runs of an unchanged bot.
"""

import numpy as np

from sector_cli.analysis.statistics import bootstrap_drop, mcnemar

ALPHA, RUNS, SCORE_RUNS = 0.05, 4000, 2000


def verdict_alarms(rows: int, drop: float) -> float:
    random, alarms = np.random.default_rng(0), 0
    for _ in range(RUNS):
        chances = random.choice([0, 0.5, 1], rows, p=[0.25, 0.2, 0.55])
        old, new = random.random(rows) < chances, random.random(rows) < chances * (1 - drop / 0.65)
        alarms += mcnemar(int((old & ~new).sum()), int((new & ~old).sum())) <= ALPHA
    return alarms / RUNS


def score_alarms(rows: int, drop: float) -> float:
    """Each row's score varies between runs with a standard deviation of 0.1."""
    random = np.random.default_rng(0)
    differences = (random.normal(-drop, 0.1, rows) - random.normal(0, 0.1, rows) for _ in range(SCORE_RUNS))
    return float(np.mean([bootstrap_drop(one) <= ALPHA for one in differences]))


if __name__ == "__main__":
    for name, alarms, drops in (
        ("pass rate", verdict_alarms, (0, 0.02, 0.03, 0.05, 0.1, 0.15)),
        ("mean score", score_alarms, (0, 0.02, 0.04)),
    ):
        print(f"\n| Drop in the {name} | 100 rows | 1,000 rows |\n| --- | --- | --- |")
        for drop in drops:
            print(f"| {drop:g} | {alarms(100, drop):.1%} | {alarms(1000, drop):.1%} |", flush=True)
