"""Every forecast with its status, grade and outcome."""

import numpy as np
import pandas as pd

from ledger.football.markets import winning_outcome
from ledger.record.facts import LATE, OPEN, SCORED, SUPERSEDED, UNREVEALED
from ledger.record.proofs import Proofs
from ledger.scoring.arrays import Ints, Mask

ANY_TOTAL = "total"
"""The market of an unrevealed forecast on a total, whose line is hidden."""


def forecast_table(
    gathered: pd.DataFrame, fixtures: pd.DataFrame, proofs: Proofs, as_of: float
) -> pd.DataFrame:
    """Add `row` (in `fixtures`), `match`, `status`, `grade` and `outcome` (-1 if unknown)."""
    row = fixtures.index.get_indexer(pd.Index(gathered["fixture"])).astype(np.int32)

    def of_fixture(column: str) -> np.ndarray:
        return fixtures[column].to_numpy()[row]

    seq, retrospective = gathered["seq"].to_numpy(), gathered["retrospective"].to_numpy()
    made = np.where(retrospective, gathered["logged"], proofs.made(seq, gathered["at"]))
    late = made >= of_fixture("late_from")
    del made
    late |= ~retrospective & (seq > of_fixture("first_result"))
    forecasts = gathered.assign(row=row, match=of_fixture("match").astype(np.int32))

    status = of_fixture("state")
    started = (status != OPEN) | (of_fixture("kickoff") <= as_of)
    status[forecasts["hidden"].to_numpy() & started] = UNREVEALED
    status[_superseded(forecasts, ~late)] = SUPERSEDED
    status[late] = LATE
    goals = of_fixture("home_goals"), of_fixture("away_goals")
    return forecasts.assign(
        status=status,
        grade=proofs.grade(seq, of_fixture("kickoff"), retrospective),
        outcome=_outcomes(forecasts, (of_fixture("state") == SCORED), *goals),
    )


def _superseded(forecasts: pd.DataFrame, on_time: Mask) -> Mask:
    """Mark each on-time forecast that is not the last of its model, record, match and market."""
    retrospective = forecasts["retrospective"].to_numpy()
    markets = forecasts["market"].cat.categories
    market = forecasts["market"].cat.codes.to_numpy()
    # One number for each subject, built in place to spare the memory of a million rows.
    subject = forecasts["model"].cat.codes.to_numpy().astype(np.int64)
    for part, size in (
        (retrospective, 2),
        (forecasts["match"].to_numpy(), int(forecasts["match"].to_numpy().max(initial=0)) + 1),
        (market, len(markets)),
    ):
        subject *= size
        subject += part
    keys = [subject, on_time]
    if forecasts["logged"].notna().any():
        keys.insert(0, np.where(retrospective, forecasts["logged"].fillna(forecasts["at"]), 0))
    order = np.lexsort(keys)[len(on_time) - on_time.sum() :]
    in_order = subject[order]
    superseded = np.zeros(len(forecasts), np.bool_)
    superseded[order[:-1][in_order[:-1] == in_order[1:]]] = True

    if ANY_TOTAL in markets:
        # A hidden line may revise any earlier total, and nothing is known to revise it.
        hidden = market == markets.get_loc(ANY_TOTAL)
        seq = forecasts["seq"].to_numpy()
        last_hidden = pd.Series(np.where(hidden & on_time, seq, -1)).groupby(subject - market)
        is_total = np.asarray(markets.str.startswith("ou"))[market]
        superseded |= is_total & (seq < last_hidden.transform("max").to_numpy())
        superseded &= ~hidden
    return superseded


def _outcomes(
    forecasts: pd.DataFrame, settled: Mask, home_goals: Ints, away_goals: Ints
) -> np.ndarray:
    markets = forecasts["market"].cat.categories
    known = settled & ~forecasts["hidden"].to_numpy()
    market = forecasts["market"].cat.codes.to_numpy().astype(np.int32)
    case, cases = pd.factorize(((market * 100 + home_goals) * 100 + away_goals)[known])
    winners = [
        winning_outcome(markets[c // 10_000], c // 100 % 100, c % 100) for c in cases.tolist()
    ]
    outcomes = np.full(len(forecasts), -1, np.int8)
    outcomes[known] = np.array(winners, np.int8)[case]
    return outcomes
