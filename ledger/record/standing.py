"""Each forecast's and bet's status and grade: all that `verify` needs, so it loads no pandas."""

from collections.abc import Mapping

import numpy as np

from ledger.football.picks import grade, stored_pick
from ledger.record.facts import (
    LATE,
    OPEN,
    OVERDUE,
    SCORED,
    SUPERSEDED,
    UNREVEALED,
    VOID,
    WITHDRAWN,
    FactTable,
)
from ledger.record.gathering import Arrays, Bets, Forecasts
from ledger.record.proofs import Proofs
from ledger.record.states import Position
from ledger.scoring.arrays import Mask

ANY_TOTAL = "total"
"""The market of an unrevealed forecast on a total, whose line is hidden."""


def forecast_standing(
    forecasts: Forecasts, facts: FactTable, proofs: Proofs, as_of: float
) -> Arrays:
    """Return `row` (in the facts), `match`, `status` and `grade`."""
    columns, fixtures = forecasts.columns, facts.columns
    row = facts.rows_of(columns["fixture"])
    late = _late(columns, fixtures["late_from"][row], fixtures["first_result"][row], proofs)
    match, status = fixtures["match"][row], fixtures["state"][row]
    status[columns["hidden"] & _started(fixtures, as_of)[row]] = UNREVEALED
    status[_superseded(forecasts, match, ~late)] = SUPERSEDED
    status[late] = LATE
    grades = proofs.grade(columns["seq"], fixtures["kickoff"][row], columns["retrospective"])
    return {"row": row, "match": match, "status": status, "grade": grades}


class BetStanding:
    """Arrays with a value for each bet, but for `leg_rows`: each leg's row in the facts."""

    def __init__(
        self,
        bets: Bets,
        positions: Mapping[int, Position],
        facts: FactTable,
        proofs: Proofs,
        as_of: float,
    ) -> None:
        self._bets, self._fixtures = bets, facts.columns
        self.leg_rows = facts.rows_of(bets.legs["fixture"])
        columns, hidden = bets.columns, bets.columns["hidden"]
        self.kickoff = self.least(facts.columns["kickoff"])
        self.grade = proofs.grade(columns["seq"], self.kickoff, columns["retrospective"])
        deadlines = (
            self.least(facts.columns["late_from"]),
            self.least(facts.columns["first_result"]),
        )
        self.late = _late(columns, *deadlines, proofs)

        self.state = self._by_the_matches()
        """The status, before lateness and withdrawal."""
        due = self.least(_started(facts.columns, as_of))
        self.state[hidden] = np.where(due[hidden], UNREVEALED, OPEN)

        withdrawals = {seq: p.withdrawal for seq, p in positions.items() if p.withdrawal}
        rows = np.flatnonzero(np.isin(columns["seq"], list(withdrawals)))
        made = [withdrawals[seq] for seq in columns["seq"][rows].tolist()]
        seq = np.array([withdrawal.seq for withdrawal in made], np.int64)
        at = proofs.made(seq, [withdrawal.at.timestamp() for withdrawal in made])
        in_time = (at < deadlines[0][rows]) & (seq < deadlines[1][rows])
        proven = in_time & (proofs.grade(seq, self.kickoff[rows]) <= proofs.enough)
        self.withdrawal_seq = np.zeros(len(hidden), np.int64)
        """Zero for a bet that has no withdrawal."""
        self.withdrawal_seq[rows] = seq
        self.surely_withdrawn = np.zeros(len(hidden), np.bool_)
        self.surely_withdrawn[rows] = proven

        self.status = self.state.copy()
        self.status[rows[in_time]] = WITHDRAWN
        self.status[self.late] = LATE

    def least(self, by_fixture: np.ndarray) -> np.ndarray:
        """Return the least value among each bet's fixtures."""
        return np.minimum.reduceat(by_fixture[self.leg_rows], self._bets.columns["first_leg"])

    def _by_the_matches(self) -> np.ndarray:
        """A bet has the first of these states that any of its matches has."""
        bets, fixtures = self._bets, self._fixtures
        state = np.full(len(self.kickoff), VOID, np.int8)
        for stronger in (SCORED, OPEN, OVERDUE):
            state[~self.least(fixtures["state"] != stronger)] = stronger
        # An accumulator is lost as soon as one leg is.
        pending = np.isin(state, (OPEN, OVERDUE)) & ~bets.columns["hidden"]
        played = np.repeat(pending, bets.leg_counts) & (fixtures["state"] == SCORED)[self.leg_rows]
        for leg in np.flatnonzero(played).tolist():
            pick, row = stored_pick(bets.picks[bets.legs["pick"][leg]]), self.leg_rows[leg]
            goals = int(fixtures["home_goals"][row]), int(fixtures["away_goals"][row])
            if grade(pick, *goals) == "lost":
                first_legs = bets.columns["first_leg"]
                state[np.searchsorted(first_legs, first_legs.dtype.type(leg), "right") - 1] = SCORED
        return state


def _started(fixtures: Arrays, as_of: float) -> Mask:
    return np.asarray((fixtures["state"] != OPEN) | (fixtures["kickoff"] <= as_of))


def _late(entries: Arrays, late_from: np.ndarray, first_result: np.ndarray, proofs: Proofs) -> Mask:
    """History is late only by a logged time of its own."""
    forward = proofs.made(entries["seq"], entries["at"]) >= late_from
    forward |= entries["seq"] > first_result
    return np.where(entries["retrospective"], entries["logged"] >= late_from, forward)


def _superseded(forecasts: Forecasts, match: np.ndarray, on_time: Mask) -> Mask:
    """Mark each on-time forecast that is not the last of its model, record, match and market."""
    columns, markets = forecasts.columns, forecasts.markets
    retrospective, market, logged = columns["retrospective"], columns["market"], columns["logged"]
    # One number for each subject, built in place to spare the memory of a million rows.
    subject = match.copy()
    for part, size in (
        (columns["model"], len(forecasts.models)),
        (retrospective, 2),
        (market, len(markets)),
    ):
        subject *= size
        subject += part
    keys = [subject, on_time]
    if not np.isnan(logged).all():
        keys.insert(0, np.where(np.isnan(logged), columns["at"], logged) * retrospective)
    order = np.lexsort(keys)[len(on_time) - on_time.sum() :]
    in_order = subject[order]
    superseded = np.zeros(len(match), np.bool_)
    superseded[order[:-1][in_order[:-1] == in_order[1:]]] = True

    if ANY_TOTAL in markets:
        # A hidden line may revise any earlier total, and nothing is known to revise it.
        hidden = market == markets.index(ANY_TOTAL)
        group = np.unique(subject - market, return_inverse=True)[1]
        last_hidden = np.full(len(match), -1)
        np.maximum.at(last_hidden, group, np.where(hidden & on_time, columns["seq"], -1))
        is_total = np.array([name.startswith("ou") for name in markets])[market]
        superseded |= is_total & (columns["seq"] < last_hidden[group])
        superseded &= ~hidden
    return superseded
