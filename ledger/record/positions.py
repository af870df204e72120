"""A verifier's bets and seals. Bets are kept as columns, until a later entry names one."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from ledger.record.columns import Codes, Columns, unix_times
from ledger.record.entries import Bet
from ledger.record.states import Position


class BetColumns:
    def __init__(self) -> None:
        self.bets = Columns(
            seq="q",
            logged="d",
            model="i",
            retrospective="b",
            lay="b",
            stake="d",
            commission="d",
            first_leg="i",
        )
        self.legs = Columns(fixture="q", pick="h", odds="d")
        self.models, self.picks = Codes(), Codes()
        self._refs: list[str] = []

    @property
    def refs(self) -> list[str]:
        return "\n".join(self._refs).split("\n") if self._refs else []

    def add(self, bets: Sequence[Bet]) -> None:
        if not bets:
            return
        legs_before = len(self.legs["pick"])
        self.bets.add(
            seq=[bet.seq for bet in bets],
            logged=unix_times([bet.logged for bet in bets]),
            model=self.models.of([bet.model for bet in bets]),
            retrospective=[bet.retrospective for bet in bets],
            lay=[bet.lay for bet in bets],
            stake=[float(bet.stake) for bet in bets],
            commission=[float(bet.commission) if bet.commission else 0.0 for bet in bets],
            first_leg=list(accumulate([len(bet.legs) for bet in bets[:-1]], initial=legs_before)),
        )
        legs = [leg for bet in bets for leg in bet.legs]
        self.legs.add(
            fixture=[leg.fixture for leg in legs],
            pick=self.picks.of([leg.pick for leg in legs]),
            odds=[float(leg.odds) for leg in legs],
        )
        self._refs.append("\n".join([bet.ref for bet in bets]))


class Positions(dict[int, Position]):
    """Holds every seal and withdrawn bet. Indexing also finds the other bets, as `get` does not."""

    def __init__(self) -> None:
        self.columns = BetColumns()
        self.admitted: list[Bet] = []
        """The bets that are not yet in the columns."""
        self._shelved = 0  # A report adds the sealed bets after these, out of order.

    def shelve(self) -> None:
        self.columns.add(self.admitted)
        self._shelved += len(self.admitted)
        self.admitted.clear()

    def __missing__(self, seq: int) -> Position:
        self.shelve()
        bets, legs = self.columns.bets, self.columns.legs["fixture"]
        row = bisect_left(bets["seq"], seq, hi=self._shelved)
        if row == self._shelved or bets["seq"][row] != seq:
            raise KeyError(seq)
        start, stop, *_ = *bets["first_leg"][row : row + 2], len(legs)
        self[seq] = position = Position(tuple(legs[start:stop]), not bets["retrospective"][row])
        return position
