"""A generated league whose true chances are known, for the demo."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import product

import numpy as np
import pandas as pd

_STEMS = ["Ash", "Bram", "Cold", "Dun", "Elder", "Fen", "Gorse", "Harrow", "Ivy", "Kes"]
_DIVISIONS = {
    "North": ("combe Town", "thwaite Rangers"),
    "South": ("mere Athletic", "stow Albion"),
    "East": ("wick Rovers", "fleet Wanderers"),
    "West": ("holt City", "cott Argyle"),
}
MARGIN = 1.04
_MOST_GOALS = 12


def gameweeks(
    first_kickoff: datetime, weeks: int, rng: np.random.Generator
) -> Iterator[pd.DataFrame]:
    """Yield each week's matches: true chances, the score, and a market that is a little wrong."""
    divisions = {
        name: [stem + ending for stem, ending in product(_STEMS, endings)]
        for name, endings in _DIVISIONS.items()
    }
    strength = {club: rng.normal(0, 0.22) for clubs in divisions.values() for club in clubs}
    for week in range(weeks):
        pairs = [
            (f"Demo {name}", *pair)
            for name, clubs in divisions.items()
            for pair in rng.permutation(clubs).reshape(-1, 2).tolist()
        ]
        matches = pd.DataFrame(pairs, columns=["competition", "home", "away"])
        matches.insert(1, "kickoff", pd.Timestamp(first_kickoff + timedelta(weeks=week)))
        lead = (matches["home"].map(strength) - matches["away"].map(strength)).to_numpy()
        matches["home_goals"] = rng.poisson(_home_rate(lead))
        matches["away_goals"] = rng.poisson(_away_rate(lead))
        matches["lead"] = lead
        market = chances(lead + rng.normal(0, 0.2, len(lead)))
        matches[["odds_home", "odds_draw", "odds_away"]] = np.maximum(
            1 / (market * MARGIN), 1.01
        ).round(2)
        yield matches


def chances(lead: np.ndarray) -> np.ndarray:
    """Return the chances of home, draw and away when the home club is stronger by `lead`."""
    goals = np.arange(_MOST_GOALS)
    factorials = np.cumprod(np.maximum(goals, 1))
    home, away = (
        rate[:, None] ** goals / factorials for rate in (_home_rate(lead), _away_rate(lead))
    )
    scores = home[:, :, None] * away[:, None, :]
    margin = np.sign(goals[:, None] - goals)
    totals = np.column_stack([scores[:, margin == sign].sum(axis=1) for sign in (1, 0, -1)])
    return np.asarray(totals / totals.sum(axis=1, keepdims=True))


def _home_rate(lead: np.ndarray) -> np.ndarray:
    return np.asarray(1.5 * np.exp(lead))


def _away_rate(lead: np.ndarray) -> np.ndarray:
    return np.asarray(1.15 * np.exp(-lead))
