"""Every bet with its status, grade and payout, as it stands and in the worst case."""

from collections.abc import Iterator
from functools import cache, cached_property
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from ledger.football.markets import price_of
from ledger.football.picks import SHARES, grade, stored_pick
from ledger.football.wagers import Payout, back_odds, pay
from ledger.record.closing import fair_odds
from ledger.record.facts import OPEN, OVERDUE, SCORED, VOID, FactTable
from ledger.record.gathering import Arrays, Bets
from ledger.record.proofs import Proofs
from ledger.record.standing import BetStanding

# Nothing is known of an unrevealed bet's odds, and the shortest cost the most evidence.
_SHORTEST_ODDS = 1.0001
RESULTS = tuple(SHARES)
_PUSH, _LOST = RESULTS.index("push"), RESULTS.index("lost")


def bet_table(bets: Bets, standing: BetStanding, facts: FactTable, proofs: Proofs) -> pd.DataFrame:
    """Return the bets in order of kickoff, with these columns among the plainer ones.

    risk, odds, returned, decided: those of a `Payout`.
    worst_odds, worst_returned, worst_decided: the same; NaN if the worst case leaves the bet out.
    doubtful: in the worst case it counts only if it did badly.
    waiting: a match that it needs is still open, so evidence stops before its day.
    over_best: the most that a leg's odds exceed the reader's best price, as a ratio.
    unpriced: the reader's sources price the match, but not the pick.
    """
    columns, fixtures, legs = bets.columns, facts.columns, Legs(bets, standing, facts)
    first, single = columns["first_leg"], bets.leg_counts == 1
    row = standing.leg_rows[first]
    payout = legs.paid(legs.results, bets.legs["odds"], columns["lay"])
    payout["risk"] = payout["risk"] * columns["stake"]
    worst = _worst_case(bets, standing, facts, legs)
    # A withdrawal that came too late is a doubt too: the owner states the kickoff that says so.
    doubtful = (standing.grade > proofs.enough) | standing.late | (standing.withdrawal_seq > 0)
    doubtful |= worst["unpriced"] | ~standing.least(~fixtures["unchecked"])
    markets = [
        pick.family if pick else name for pick, name in zip(legs.picks, bets.picks, strict=True)
    ]
    market = np.where(single, bets.legs["pick"][first], len(markets))
    table = {
        **{name: columns[name] for name in ("seq", "at", "retrospective", "sealed", "hidden")},
        "model": pd.Index(bets.models, dtype=str).take(columns["model"]),
        "accumulator": ~single,
        "fixture": bets.legs["fixture"][first],
        "match": np.where(single, fixtures["match"][row], columns["seq"]),
        "day": standing.least(fixtures["day"]),
        "kickoff": standing.kickoff,
        "market": pd.Index([*markets, "accumulator"], dtype=str).take(market),
        "quoted_odds": np.multiply.reduceat(bets.legs["odds"], first),
        "status": standing.status,
        "grade": standing.grade,
        "waiting": single & (fixtures["state"][row] == OPEN) & ~standing.surely_withdrawn,
        **payout,
        "clv": np.where(single, legs.backed[first] / legs.closing()[first] - 1, nan),
        **worst,
        "doubtful": doubtful,
    }
    order = np.lexsort((columns["seq"], standing.kickoff))
    return pd.DataFrame({name: table.pop(name)[order] for name in list(table)}, copy=False)


def _worst_case(bets: Bets, standing: BetStanding, facts: FactTable, legs: "Legs") -> Arrays:
    fixtures, first, hidden = facts.columns, bets.columns["first_leg"], bets.columns["hidden"]
    due = standing.state != OPEN
    unsettled = (fixtures["state"] == OVERDUE) | (fixtures["state"] == VOID) & ~fixtures[
        "confirmed"
    ]
    results = np.where(unsettled[standing.leg_rows], _LOST, legs.results)
    best, unpriced = legs.best()
    worst = legs.paid(results, np.fmin(legs.backed, best), np.zeros_like(hidden))
    counted = due & ~standing.surely_withdrawn
    return {
        "worst_odds": np.select([~counted, hidden], [nan, _SHORTEST_ODDS], worst["odds"]),
        "worst_returned": np.select([~counted, hidden], [nan, 0.0], worst["returned"]),
        "worst_decided": counted & (hidden | worst["decided"]),
        "over_best": np.where(due, np.fmax.reduceat(legs.backed / best, first), nan),
        "unpriced": due & np.logical_or.reduceat(unpriced, first),
    }


class Legs:
    """A value for each leg. The rules of betting are asked once for each distinct case."""

    def __init__(self, bets: Bets, standing: BetStanding, facts: FactTable) -> None:
        self._bets, self._facts, self._rows = bets, facts, standing.leg_rows
        self.picks = [stored_pick(text) if " " in text else None for text in bets.picks]
        """By their codes. That of a hidden bet is None."""
        self._lay = np.repeat(bets.columns["lay"], bets.leg_counts)
        goals = (facts.columns[name][self._rows] for name in ("home_goals", "away_goals"))
        case, cases = self._cases(*goals)
        results = [
            RESULTS.index(grade(pick, home, away, lay)) if pick and home >= 0 else _PUSH
            for pick, lay, home, away in cases
        ]
        self.results = np.array(results, np.int8)[case]
        """Positions in RESULTS. A leg without a score is a push."""

    @cached_property
    def backed(self) -> np.ndarray:
        """The odds on the money at risk."""
        case, cases = _distinct(self._bets.legs["odds"], self._lay)
        return np.array([back_odds(odds, lay) for odds, lay in cases]).take(case)

    def paid(self, results: np.ndarray, odds: np.ndarray, lay: np.ndarray) -> Arrays:
        """Return each bet's `Payout` for a stake of one. A hidden bet's has only its risk."""
        columns, counts = self._bets.columns, self._bets.leg_counts
        first = columns["first_leg"]
        # A single is known by its one leg, while each accumulator is a case of its own.
        start = np.where(counts > 1, first, 0)
        terms = results[first], odds[first], lay, columns["commission"], start, counts
        case, cases = _distinct(*terms)
        payouts = []
        for result, price, is_lay, commission, at, count in cases:
            legs = [(RESULTS[result], price)]
            legs += ((RESULTS[results[n]], float(odds[n])) for n in range(at + 1, at + count))
            payouts.append(pay(legs, 1.0, is_lay, commission))
        paid = np.array(payouts, np.float64).reshape(-1, len(Payout._fields))
        found = {name: paid[:, n][case] for n, name in enumerate(Payout._fields)}
        return found | {"decided": found["decided"] > 0}

    def closing(self) -> np.ndarray:
        """Return the closing odds without their margin, or NaN."""
        rows = np.unique(self._rows)
        rows = rows[self._facts.columns["state"][rows] == SCORED].tolist()
        fair = dict(zip(rows, fair_odds(map(self._facts.closing, rows)), strict=True))
        case, cases = self._cases(self._rows)
        prices = [pick and price_of(pick, fair.get(row, {}), lay) for pick, lay, row in cases]
        return np.array([price or nan for price in prices]).take(case)

    def best(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the reader's best price or NaN, and where that is NaN on a match with prices."""
        if not any(self._facts.answers):
            return np.full(len(self._rows), nan), np.zeros(len(self._rows), np.bool_)
        listed, prices, unpriced = cache(self._facts.best), [], []
        case, cases = self._cases(self._rows)
        for pick, lay, row in cases:
            price = pick and price_of(pick, listed(row), lay)
            prices.append(price or nan)
            unpriced.append(bool(pick and listed(row) and not price))
        return np.array(prices)[case], np.array(unpriced, np.bool_)[case]

    def _cases(self, *more: np.ndarray) -> tuple[np.ndarray, Iterator[tuple[Any, ...]]]:
        """Each case is a pick, whether it is laid, and its values of `more`."""
        case, cases = _distinct(self._bets.legs["pick"], self._lay, *more)
        return case, ((self.picks[pick], *rest) for pick, *rest in cases)


def _distinct(*columns: np.ndarray) -> tuple[np.ndarray, Iterator[tuple[Any, ...]]]:
    """Return the number of each row's combination of values, and the combinations in order."""
    case = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        codes, values = pd.factorize(column, use_na_sentinel=False)
        if len(values) > 1:
            case = pd.factorize(case * len(values) + codes)[0]
    example = np.zeros(case.max(initial=-1) + 1, np.int64)
    example[case] = np.arange(len(case))
    return case, zip(*(column[example].tolist() for column in columns), strict=True)
