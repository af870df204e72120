"""Auditing a long sheet beside a bare pandas script, and best-of-N beside arch's SPA test."""

import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from measure import PEER_PYTHON, PREKICK, Report, best

BETS = 100_000
CLUBS = 400

BARE_SCRIPT = """
import sys, pandas
bets = pandas.read_csv(sys.argv[1])
print(bets["Profit"].sum() / bets["Stake"].sum())
"""
# Each system backs one outcome of every match. Only the test itself is timed.
SYSTEMS = """
import time, numpy as np
random, systems, matches = np.random.default_rng(0), 200, 5000
chances = random.dirichlet((9, 5, 6), matches)
outcome = (random.random((matches, 1)) > chances.cumsum(axis=1)).sum(axis=1)
side, match = random.integers(0, 3, (systems, matches)), np.tile(np.arange(matches), (systems, 1))
odds = 1 / chances[match, side]
returned = odds * (side == outcome)
"""
OURS = """
from ledger.scoring.best_of import best_of
from ledger.scoring.bets import Bets
started, ones = time.process_time(), np.ones(odds.size)
bets = Bets(ones, odds.ravel(), returned.ravel(), match.ravel(), ones > 0)
best_of(bets, np.repeat(np.arange(systems), matches), side=side.ravel(), draws=1000)
print(time.process_time() - started)
"""
THEIRS = """
from arch.bootstrap import SPA
started = time.process_time()
SPA(np.zeros(matches), 1 - returned.T, reps=1000, seed=0).compute()
print(time.process_time() - started)
"""


def write_sheet(path: Path, bets: int) -> None:
    """Write a tip sheet with every bet on its own match and posted at its own minute."""
    random = np.random.default_rng(bets)
    names = np.array(
        ["".join(letters) + "ton" for letters in product("BCDFGHKLMP", "aeiou", "bdglmnrs")]
    )
    home = random.integers(0, CLUBS, bets)
    away = (home + random.integers(1, CLUBS, bets)) % CLUBS
    kickoff = pd.Timestamp("2015-08-01 15:00") + pd.to_timedelta(
        np.arange(bets) * 3650 // bets, "D"
    )
    posted = kickoff - pd.to_timedelta(random.integers(10, 3000, bets), "min")
    others = np.array(["Draw", "Over 2.5", "Under 2.5", "BTTS"])[random.integers(0, 4, bets)]
    pick = np.choose(random.integers(0, 3, bets), [names[home], names[away], others])
    odds, stake = random.uniform(1.3, 5, bets).round(2), random.integers(1, 6, bets)
    won = random.random(bets) < 1 / odds
    columns = {
        "Posted": posted.strftime("%Y-%m-%d %H:%M"),
        "Kickoff": kickoff.strftime("%Y-%m-%d %H:%M"),
        "Match": names[home] + " v " + names[away],
        "Selection": pick,
        "Odds": odds,
        "Stake": stake,
        "Result": np.where(won, "Won", "Lost"),
        "Profit": (stake * (won * odds - 1)).round(2),
    }
    pd.DataFrame(columns).to_csv(path, index=False)


def own_seconds(python: str, script: str) -> float:
    return min(float(subprocess.check_output([python, "-c", SYSTEMS + script])) for _ in range(2))


def main() -> None:
    report = Report()
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.csv"), Path(folder, "large.csv")
        write_sheet(small, BETS)
        write_sheet(large, 10 * BETS)
        bare = best([sys.executable, "-c", BARE_SCRIPT, small]).cpu_seconds
        ours = best([PREKICK, "audit", small]).cpu_seconds
        report.ratio("audit 100,000 bets / pandas.read_csv", ours, bare, 5)
        tenfold = best([PREKICK, "audit", large], repeats=1).cpu_seconds
        report.ratio("audit 1,000,000 bets / 100,000", tenfold, ours, 12)
    seconds = own_seconds(sys.executable, OURS), own_seconds(PEER_PYTHON, THEIRS)
    report.ratio("best of 200 systems / arch's SPA", *seconds, 0.25)
    report.finish()


if __name__ == "__main__":
    main()
