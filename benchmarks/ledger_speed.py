"""Recording, verifying, scoring, settling and proving, on a small ledger and a million entries."""

import os
import shutil
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd
from measure import PEER_PYTHON, PREKICK, Report, best, run

from ledger import Ledger

FORECASTS = int(os.environ.get("FORECASTS", 1_000_000))
MODELS = 10
IN_AS_MANY_ENTRIES = FORECASTS * MODELS // (MODELS + 2)  # Each match adds a fixture and a result.
MATCHES_A_WEEK = 250
PEERS = Path(__file__).with_name("ledger_peers.py")
FIRST_KICKOFF = pd.Timestamp("2010-01-02 15:00", tz="UTC")
CHANCES = "--home", "0.4", "--draw", "0.3", "--away", "0.3"


def league(matches: int) -> pd.DataFrame:
    rng, number = np.random.default_rng(matches), np.arange(matches)
    week, slot = divmod(number, MATCHES_A_WEEK)
    chances = rng.dirichlet([9, 5, 6], matches)
    table = pd.DataFrame(
        {
            "competition": [f"League {n}" for n in slot // 10],
            "kickoff": (FIRST_KICKOFF + pd.to_timedelta(week * 7, "D")).strftime("%Y-%m-%d %H:%M"),
            "home": [f"Host{n} Town" for n in slot],
            "away": [f"Guest{n} City" for n in (slot + week) % MATCHES_A_WEEK],
            "home_goals": rng.poisson(1.5, matches),
            "away_goals": rng.poisson(1.2, matches),
        }
    )
    table[["odds_home", "odds_draw", "odds_away"]] = np.maximum(0.96 / chances, 1.01).round(2)
    return table


def forecasts_for(matches: pd.DataFrame) -> pd.DataFrame:
    rows = matches.iloc[:, :4].merge(
        pd.Series([f"m{n}" for n in range(MODELS)], name="model"), "cross"
    )
    chances = np.random.default_rng(1).dirichlet([9, 5, 6], len(rows)).round(4)
    return rows.assign(p_home=chances[:, 0], p_draw=chances[:, 1], p_away=chances[:, 2])


def build(folder: Path, forecasts: int) -> None:
    """Write the inputs, and a forward ledger of them that is settled but for its last week."""
    folder.mkdir()
    matches = league(forecasts // MODELS)
    forecasts_for(matches).to_csv(folder / "forecasts.csv", index=False)
    matches[-50:].to_csv(folder / "gameweek.csv", index=False)
    matches.to_csv(folder / "results.csv", index=False)
    before = datetime(2010, 1, 1, tzinfo=UTC)
    book = Ledger.create(folder / "ledger.db", "bench", offline=True)
    Ledger(book.path, clock=lambda: before).record(folder / "forecasts.csv")
    book.settle(matches[:-50])


def on_a_copy(ledger: Path, *arguments: str | Path) -> float:
    """Time a write three times, each on a fresh copy that no home remembers."""
    costs = []
    for _ in range(3):
        shutil.rmtree(Path(os.environ["PREKICK_HOME"], "checkpoints"), ignore_errors=True)
        copy = shutil.copy(ledger, ledger.with_name("copy.db"))
        os.sync()
        costs.append(run([PREKICK, *arguments, "--ledger", copy]).seconds)
    return min(costs)


def main(folder: Path) -> None:
    report, small, large = Report(), folder / "small", folder / "large"
    os.environ["PREKICK_HOME"] = str(folder / "home")
    # In a child, since a process that has grown passes its peak memory on to those that it starts.
    for sized, forecasts in (
        (small, 1000),
        (large, FORECASTS),
        (folder / "entries", IN_AS_MANY_ENTRIES),
    ):
        run([sys.executable, __file__, sized, str(forecasts)])
    ledger, empty = large / "ledger.db", folder / "empty.db"
    run([PREKICK, "init", "bench", "--offline", "--ledger", empty])

    for name, path in (("an empty ledger", empty), ("the large one", ledger)):
        copy, ours, pandas = shutil.copy(path, folder / "copy.db"), [], []
        os.sync()
        for day in range(1, 21):
            match = "Host7 Town v Guest9 City", "--kickoff", f"21{day:02}-04-06 15:00"
            ours.append(run([PREKICK, "forecast", *match, *CHANCES, "--ledger", copy]).seconds)
            pandas.append(run([sys.executable, "-c", "import pandas"]).seconds)
        report.ratio(f"one forecast on {name} / import pandas", min(ours), min(pandas), 0.5)

    recording = on_a_copy(empty, "record", large / "forecasts.csv", "--retrospective")
    appending = run([PEER_PYTHON, PEERS, "append", ledger, folder / "peer.db", str(FORECASTS)])
    report.ratio("record / pymerkle's bulk append", recording, appending.seconds, 3)

    entries = folder / "entries/ledger.db"
    verify, floor = (
        best([PREKICK, "verify", entries]),
        best([sys.executable, PEERS, "hash", entries]),
    )
    report.ratio("verify / reading and hashing alone", verify.seconds, floor.seconds, 3)
    report.memory("verify", verify.peak_megabytes, 300)
    verify, score = best([PREKICK, "verify", ledger]), best([PREKICK, "score", ledger])
    report.ratio("score / verify", score.seconds, verify.seconds, 1.5)
    report.memory("score", score.peak_megabytes, 1000)
    unverified = best(
        [sys.executable, PEERS, "score", large / "forecasts.csv", large / "results.csv"]
    )
    print(
        f"       an unverified pandas and scikit-learn script scores in {unverified.seconds:.3g} s"
    )

    settling = [on_a_copy(f / "ledger.db", "settle", f / "gameweek.csv") for f in (large, small)]
    report.ratio("settle a gameweek, large / small", *settling, 2)

    proofs = [
        float((folder / "seconds").read_text())
        for python, job, path in (
            (sys.executable, "receipt", ledger),
            (PEER_PYTHON, "prove", folder / "peer.db"),
        )
        if run([python, PEERS, job, path, folder / "seconds"])
    ]
    report.ratio("a receipt from a cold start / pymerkle's proof", *proofs, 0.01)
    report.finish()


if __name__ == "__main__":
    if sys.argv[1:]:
        build(Path(sys.argv[1]), int(sys.argv[2]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch))
