"""What bets would pay with no edge, match by match."""

from typing import NamedTuple

import numpy as np

from ledger.scoring.arrays import Floats, Ints, Mask, sum_by


class Payouts(NamedTuple):
    """Bets sorted by match and then by odds, with matches numbered from zero.

    Bets on one match are as closely linked as they can be: one uniform number decides them all,
    and each wins if it falls below its chance. So a bet wins only if all those before it do.
    """

    payout: Floats
    chance: Floats
    paid: Floats
    """The part of its payout that each bet really returned."""
    match: Ints

    def firsts(self) -> Ints:
        """Return the position of each match's first bet."""
        return np.flatnonzero(np.diff(self.match, prepend=-1))

    def of_matches(self, chosen: Mask) -> "Payouts":
        keep = chosen[self.match]
        renumbered = (np.cumsum(chosen) - 1)[self.match[keep]]
        return Payouts(self.payout[keep], self.chance[keep], self.paid[keep], renumbered)

    def sizes(self) -> Floats:
        """Return the most that each match can pay."""
        return sum_by(self.match, self.payout)

    def observed(self) -> float:
        return float((self.payout * self.paid).sum())

    def endings(self) -> tuple[Floats, Floats]:
        """Return, for each bet, its match's total if it is the last to win, and the chance of that.

        The one other way for a match to end is with no winner.
        """
        total, chance = self.payout.copy(), self.chance.copy()
        # Sums by doubling, since differences of one long running sum would lose small stakes.
        reach = 1
        while (linked := self.match[reach:] == self.match[:-reach]).any():
            total[reach:] += total[:-reach] * linked
            reach *= 2
        chance[:-1] -= self.chance[1:] * (self.match[1:] == self.match[:-1])
        return total, chance

    def central_moments(self, highest: int) -> list[Floats]:
        """Return the central moments of each match's total, from the second to the `highest`."""
        total, chance = self.endings()
        mean = sum_by(self.match, self.payout * self.chance)
        deviation = total - mean[self.match]
        some_win, none_wins = chance * deviation, (1 - self.chance[self.firsts()]) * -mean
        moments = []
        for _ in range(highest - 1):
            some_win *= deviation
            none_wins *= -mean
            moments.append(sum_by(self.match, some_win) + none_wins)
        return moments
