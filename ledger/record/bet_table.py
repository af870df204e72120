"""Every bet with its status, grade and payout, as it stands and in the worst case."""

from collections.abc import Mapping, Sequence
from math import nan
from typing import NamedTuple

import numpy as np
import pandas as pd

from ledger.football.markets import price_of
from ledger.football.picks import Grade, Pick, grade, stored_pick
from ledger.football.wagers import Payout, back_odds, pay
from ledger.record.closing import fair_odds
from ledger.record.entries import Bet, Forecast, Sealed, fixtures_of
from ledger.record.facts import LATE, OPEN, OVERDUE, SCORED, UNREVEALED, VOID, WITHDRAWN, Facts
from ledger.record.proofs import Proofs
from ledger.record.rules import Position

# Nothing is known of an unrevealed bet's odds, and the shortest cost the most evidence.
_SHORTEST_ODDS = 1.0001


class BetLine(NamedTuple):
    """A row of the table. `risk`, `odds`, `returned` and `decided` are those of a `Payout`."""

    seq: int
    at: float
    model: str
    retrospective: bool
    sealed: bool
    hidden: bool
    accumulator: bool
    fixture: int
    match: int
    day: int
    kickoff: float
    market: str
    quoted_odds: float
    status: int
    grade: int
    waiting: bool
    """A match that it needs is still open, so evidence stops before its day."""
    risk: float
    odds: float
    returned: float
    decided: bool
    clv: float = nan
    worst_odds: float = nan
    worst_returned: float = nan
    """NaN if the worst case leaves the bet out."""
    worst_decided: bool = False
    doubtful: bool = False
    """In the worst case it counts only if it did badly."""
    over_best: float = nan
    """The most that a leg's odds exceed the best price in the reader's sources, as a ratio."""
    unpriced: bool = False
    """The reader's sources price the match, but not the pick."""


def bet_table(
    positions: Mapping[int, Position], facts: Mapping[int, Facts], proofs: Proofs, as_of: float
) -> pd.DataFrame:
    bets = [p for p in positions.values() if isinstance(p.entry, Bet) or p.entry.cover.risk]
    matches = [[facts[seq] for seq in fixtures_of(bet.entry)] for bet in bets]
    kickoff = np.array([min(leg.kickoff for leg in legs) for legs in matches])
    retrospective = [isinstance(bet.entry, Bet) and bet.entry.retrospective for bet in bets]
    seq = [bet.entry.seq for bet in bets]
    withdrawals = [bet.withdrawal or bet.entry for bet in bets]
    withdrawn_seq = [withdrawal.seq for withdrawal in withdrawals]
    grades = proofs.grade(seq, kickoff, retrospective)
    timings = zip(
        proofs.made(seq, [bet.entry.at.timestamp() for bet in bets]).tolist(),
        grades.tolist(),
        (grades <= proofs.enough).tolist(),
        proofs.made(withdrawn_seq, [entry.at.timestamp() for entry in withdrawals]).tolist(),
        (proofs.grade(withdrawn_seq, kickoff) <= proofs.enough).tolist(),
        strict=True,
    )
    settled = {legs[0].match: legs[0] for legs in matches if legs[0].goals}
    fair = dict(zip(settled, fair_odds(leg.closing for leg in settled.values()), strict=True))
    lines = [
        _line(bet, legs, _Timing(*timing), fair.get(legs[0].match, {}), as_of)
        for bet, legs, timing in zip(bets, matches, timings, strict=True)
    ]
    frame = pd.DataFrame(lines, columns=BetLine._fields).astype(BetLine.__annotations__)
    return frame.sort_values(["kickoff", "seq"], ignore_index=True)


class _Timing(NamedTuple):
    made: float
    grade: int
    proven: bool
    withdrawn: float
    withdrawal_proven: bool


def _line(
    position: Position,
    legs: Sequence[Facts],
    timing: _Timing,
    fair: dict[Pick, float],
    as_of: float,
) -> BetLine:
    entry = position.known
    late_from = min(leg.late_from for leg in legs)
    first_result = min(leg.first_result for leg in legs)
    if isinstance(entry, Bet) and entry.retrospective:
        late = entry.logged is not None and entry.logged.timestamp() >= late_from
    else:
        late = timing.made >= late_from or entry.seq > first_result
    withdrawal = position.withdrawal
    withdrawn = bool(withdrawal and timing.withdrawn < late_from and withdrawal.seq < first_result)

    assert not isinstance(entry, Forecast)
    bet = _Known(entry, legs, fair) if isinstance(entry, Bet) else _Hidden(entry, legs, as_of)
    surely_withdrawn = withdrawn and timing.withdrawal_proven
    worst = None if surely_withdrawn else bet.worst
    # A withdrawal that came too late is a doubt too: the owner states the kickoff that says so.
    doubtful = not timing.proven or late or withdrawal is not None or bet.unpriced
    return BetLine(
        entry.seq,
        entry.at.timestamp(),
        bet.model,
        isinstance(entry, Bet) and entry.retrospective,
        isinstance(position.entry, Sealed),
        isinstance(entry, Sealed),
        len(legs) > 1,
        legs[0].fixture.seq,
        legs[0].match if len(legs) == 1 else entry.seq,
        min(leg.fixture.first.day for leg in legs),
        min(leg.kickoff for leg in legs),
        bet.family if len(legs) == 1 else "accumulator",
        bet.quoted_odds,
        LATE if late else WITHDRAWN if withdrawn else bet.status,
        timing.grade,
        len(legs) == 1 and legs[0].status == OPEN and not surely_withdrawn,
        *bet.payout,
        bet.clv,
        *(worst[1:] if worst else (nan, nan, False)),
        doubtful or any(leg.unchecked for leg in legs),
        bet.over_best,
        bet.unpriced,
    )


class _Terms:
    """What a bet's own terms come to, before lateness and withdrawal."""

    model: str
    family: str
    status: int
    payout: Payout
    worst: Payout | None = None
    quoted_odds = clv = over_best = nan
    unpriced = False


class _Hidden(_Terms):
    def __init__(self, sealed: Sealed, legs: Sequence[Facts], as_of: float) -> None:
        self.model, self.family = sealed.cover.model, sealed.cover.families[0]
        risk = float(sealed.cover.risk or 0)
        self.payout = Payout(risk, nan, nan, False)
        due = all(leg.status != OPEN or leg.kickoff <= as_of for leg in legs)
        self.status = UNREVEALED if due else OPEN
        if due:
            self.worst = Payout(risk, _SHORTEST_ODDS, 0.0, True)


class _Known(_Terms):
    def __init__(self, bet: Bet, legs: Sequence[Facts], fair: dict[Pick, float]) -> None:
        picks = [stored_pick(leg.pick) for leg in bet.legs]
        odds = [float(leg.odds) for leg in bet.legs]
        commission = float(bet.commission or 0)
        self.model, self.family = bet.model, picks[0].family
        grades: list[Grade] = [
            grade(pick, *leg.goals, bet.lay) if leg.goals else "push"
            for pick, leg in zip(picks, legs, strict=True)
        ]
        self.payout = pay(
            list(zip(grades, odds, strict=True)), float(bet.stake), bet.lay, commission
        )
        self.quoted_odds = odds[0] if len(odds) == 1 else float(np.prod(odds))
        states = {leg.status for leg in legs}
        if "lost" in grades:
            self.status = SCORED  # An accumulator is lost as soon as one leg is.
        else:
            self.status = next(s for s in (OVERDUE, OPEN, SCORED, VOID) if s in states)
        if len(legs) == 1 and (closing := price_of(picks[0], fair, bet.lay)):
            self.clv = back_odds(odds[0], bet.lay) / closing - 1
        if self.status != OPEN:
            worst_legs = [
                (_worst_grade(result, leg), self._capped(pick, price, bet.lay, leg))
                for result, pick, price, leg in zip(grades, picks, odds, legs, strict=True)
            ]
            self.worst = pay(worst_legs, self.payout.risk, commission=commission)

    def _capped(self, pick: Pick, odds: float, lay: bool, leg: Facts) -> float:
        """Return the odds on the money at risk, no higher than the reader's sources list."""
        price = back_odds(odds, lay)
        if not leg.answer or not (listed := leg.best):
            return price
        best = price_of(pick, listed, lay)
        if best is None:
            self.unpriced = True
            return price
        self.over_best = float(np.fmax(self.over_best, price / best))
        return min(price, best)


def _worst_grade(result: Grade, leg: Facts) -> Grade:
    return "lost" if leg.status == OVERDUE or (leg.status == VOID and not leg.confirmed) else result
