"""A clock that tests can set, and invented matches to play on it."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd

START = datetime(2025, 3, 1, 9, tzinfo=UTC)
KICKOFF = "2025-03-01 15:00"
FIXTURE = ["competition", "kickoff", "home", "away"]
ODDS = ["odds_home", "odds_draw", "odds_away"]
OUTCOMES = np.array(["home", "draw", "away"])


class Clock:
    def __init__(self, now=START):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)

    def set(self, moment):
        self.now = datetime.fromisoformat(moment).replace(tzinfo=UTC)


def results(*rows):
    """Each row is (kickoff, home, away, home_goals, away_goals)."""
    columns = ["kickoff", "home", "away", "home_goals", "away_goals"]
    return pd.DataFrame(rows, columns=columns).assign(competition="Test League")


def gameweek(
    rng, matches, kickoff=START + timedelta(hours=6), chances=(0.5, 0.25, 0.25), odds=None
):
    """Return matches with their scores. The odds are fair unless others are given."""
    outcome = rng.choice(3, matches, p=chances)
    week = pd.DataFrame(
        {
            "competition": "Test League",
            "kickoff": pd.Timestamp(kickoff),
            "home": [f"Host {n}" for n in range(matches)],
            "away": [f"Guest {n}" for n in range(matches)],
            "home_goals": np.array([2, 1, 0])[outcome],
            "away_goals": 1,
        }
    )
    week[ODDS] = odds or [1 / p for p in chances]
    return week


def home_bets(week, **changes):
    return week[FIXTURE].assign(pick="home", odds=week["odds_home"], stake=1).assign(**changes)


def home_lost(week):
    return week["home_goals"] <= week["away_goals"]
