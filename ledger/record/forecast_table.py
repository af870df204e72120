"""Every forecast with its status, grade and outcome."""

import numpy as np
import pandas as pd

from ledger.football.markets import winning_outcome
from ledger.record.entries import CERTAIN
from ledger.record.facts import SCORED, FactTable
from ledger.record.gathering import P_COLUMNS, Arrays, Forecasts


def forecast_table(forecasts: Forecasts, standing: Arrays, facts: FactTable) -> pd.DataFrame:
    """The `outcome` is a position among the market's outcomes, or -1 if it is unknown."""
    columns = forecasts.columns
    parts = columns["p0"], columns["p1"], (CERTAIN - columns["p0"] - columns["p1"])
    made = {
        name: part * ~columns["hidden"] / CERTAIN
        for name, part in zip(P_COLUMNS, parts, strict=True)
    }
    named = {
        name: pd.Categorical.from_codes(columns[name], pd.Index(names))
        for name, names in (("model", forecasts.models), ("market", forecasts.markets))
    }
    outcome = _outcomes(forecasts, facts.columns, standing["row"])
    return pd.DataFrame({**columns, **made, **named, **standing, "outcome": outcome}, copy=False)


def _outcomes(forecasts: Forecasts, fixtures: Arrays, row: np.ndarray) -> np.ndarray:
    known = (fixtures["state"][row] == SCORED) & ~forecasts.columns["hidden"]
    market = forecasts.columns["market"].astype(np.int32)
    home_goals, away_goals = fixtures["home_goals"][row], fixtures["away_goals"][row]
    case, cases = pd.factorize(((market * 100 + home_goals) * 100 + away_goals)[known])
    winners = [
        winning_outcome(forecasts.markets[c // 10_000], c // 100 % 100, c % 100)
        for c in cases.tolist()
    ]
    outcomes = np.full(len(row), -1, np.int8)
    outcomes[known] = np.array(winners, np.int8)[case]
    return outcomes
