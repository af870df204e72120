"""Scoring a million forecasts and removing margins, beside other libraries.

The script runs itself once on each side, and prints that side's fastest time for each job.
"""

import json
import subprocess
import sys
import timeit
from collections.abc import Callable

import numpy as np
from measure import PEER_PYTHON, Report

rng = np.random.default_rng(20)
P = rng.dirichlet([9, 5, 6], 1_000_000)
OUTCOME = rng.integers(3, size=len(P))
ODDS = np.maximum(rng.uniform(0.92, 0.98, (20_000, 1)) / P[:20_000], 1.01)

Jobs = dict[str, dict[str, Callable[[], object]]]


def ours() -> Jobs:
    from ledger.scoring.margin import fair_probabilities
    from ledger.scoring.scores import score_forecasts

    return {
        "scores": {"prekick": lambda: score_forecasts(P, OUTCOME)},
        "power": {"prekick": lambda: fair_probabilities(ODDS, "power")},
        "shin": {"prekick": lambda: fair_probabilities(ODDS, "shin")},
    }


def peers() -> Jobs:
    import scoringrules
    import shin
    from penaltyblog import implied, metrics
    from sklearn.metrics import brier_score_loss, log_loss

    def by_scoringrules() -> object:
        happened = OUTCOME[:, None] == np.arange(3)
        return (
            scoringrules.log_score(1, P[happened]).mean(),
            scoringrules.brier_score(happened.astype(float), P).sum(axis=1).mean(),
            scoringrules.rps_score(OUTCOME + 1, P).mean(),
        )

    rules = metrics.ignorance_score, metrics.multiclass_brier_score, metrics.rps_average
    markets = ODDS.tolist()
    return {
        "scores": {
            "scoringrules": by_scoringrules,
            "penaltyblog": lambda: [rule(P, OUTCOME) for rule in rules],
            "scikit-learn, without RPS": lambda: (
                log_loss(OUTCOME, P),
                brier_score_loss(OUTCOME, P),
            ),
        },
        "power": {"penaltyblog": lambda: [implied.calculate_implied(m, "power") for m in markets]},
        "shin": {
            "shin": lambda: [shin.calculate_implied_probabilities(m) for m in markets],
            "penaltyblog": lambda: [implied.calculate_implied(m, "shin") for m in markets],
        },
    }


def seconds(job: Callable[[], object]) -> float:
    first = timeit.timeit(job, number=1)
    return first if first > 2 else min(timeit.repeat(job, number=1, repeat=7))


def fastest(python: str, side: str) -> dict[str, tuple[float, str]]:
    return json.loads(subprocess.check_output([python, __file__, side]))


if __name__ == "__main__":
    if sys.argv[1:]:
        jobs = {"ours": ours, "peers": peers}[sys.argv[1]]()
        print(
            json.dumps(
                {
                    work: min((seconds(job), name) for name, job in ways.items())
                    for work, ways in jobs.items()
                }
            )
        )
    else:
        mine, theirs, report = (
            fastest(sys.executable, "ours"),
            fastest(PEER_PYTHON, "peers"),
            Report(),
        )
        for work, title, times_faster in (
            ("scores", "three scores of 1M rows", 4),
            ("power", "20,000 margins by the power method", 20),
            ("shin", "20,000 margins by Shin's method", 20),
        ):
            report.ratio(
                f"{title} / {theirs[work][1]}", mine[work][0], theirs[work][0], 1 / times_faster
            )
        report.finish()
