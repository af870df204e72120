"""The distribution of a total payout, on a grid."""

import math

import numpy as np

from ledger.scoring.arrays import Floats, Ints, sum_by
from ledger.scoring.payouts import Payouts

STEPS_PER_SD = 500
MOST_STEPS_PER_PAYOUT = 10_000
NEGLIGIBLE = 1e-40
TRIM_EVERY = 16
MOST_SHIFTS = 32
"""A match with more endings than this is quicker to add by FFT."""
RARE = 0.005
"""A match that leaves its usual ending less often than this can be pooled with others."""
MOST_UNPOOLED = 100


def grid_step(bets: Payouts) -> float:
    sd = math.sqrt((bets.payout**2 * bets.chance * (1 - bets.chance)).sum())
    return max(sd / STEPS_PER_SD, float(bets.payout.max()) / MOST_STEPS_PER_PAYOUT)


def convolve(bets: Payouts) -> tuple[Floats, Floats]:
    """Return each possible total, less the observed one, and its probability.

    Payouts are rounded to the grid, and the observed total is built from the same rounded payouts,
    so rounding changes the weights of the test a little but not its false-alarm rate.
    """
    step = grid_step(bets)
    rounded = bets._replace(payout=np.maximum(np.rint(bets.payout / step), 1))
    rare = sum_by(bets.match, np.minimum(bets.chance, 1 - bets.chance)) < RARE
    rare &= rare.sum() > MOST_UNPOOLED
    lowest, mass = _add_matches(rounded.of_matches(~rare))
    if rare.any():
        pooled_lowest, pooled = _pool_rare(rounded.of_matches(rare))
        lowest, mass = lowest + pooled_lowest, _fft_convolve(mass, pooled)
    # Half wins put the observed total between steps; rounding keeps a true tie from being lost.
    observed = round(rounded.observed(), 4)
    return (np.arange(lowest, lowest + len(mass)) - observed) * step, mass


def _add_matches(bets: Payouts) -> tuple[int, Floats]:
    """Return the lowest total worth keeping, and the probability of each total from there up."""
    totals, chances = bets.endings()
    steps, firsts = totals.astype(np.int64), bets.firsts()
    ends = np.append(firsts[1:], len(steps))[: len(firsts)]
    lowest, mass = 0, np.ones(1)
    # Small payouts go first, so that the array stays short for as long as it can.
    for done, match in enumerate(np.argsort(steps[ends - 1]).tolist(), start=1):
        rows = slice(firsts[match], ends[match])
        mass = _add_match(mass, 1 - bets.chance[rows.start], steps[rows], chances[rows])
        if done % TRIM_EVERY == 0:
            kept = np.flatnonzero(mass > NEGLIGIBLE)
            lowest, mass = lowest + int(kept[0]), mass[kept[0] : kept[-1] + 1]
    return lowest, mass


def _add_match(mass: Floats, no_winner: float, steps: Ints, chances: Floats) -> Floats:
    if len(steps) > MOST_SHIFTS:
        endings = sum_by(steps, chances)
        endings[0] = no_winner
        return _fft_convolve(mass, endings)
    grown = np.zeros(len(mass) + steps[-1])
    np.multiply(mass, no_winner, out=grown[: len(mass)])
    for shift, chance in zip(steps.tolist(), chances.tolist(), strict=True):
        if chance:
            grown[shift : shift + len(mass)] += mass * chance
    return grown


def _pool_rare(bets: Payouts) -> tuple[int, Floats]:
    """Add any number of near-certain matches at once, by counting their upsets as Poisson.

    That keeps the mean and widens the variance by at most a share RARE, which is the safe side.
    """
    from scipy.fft import irfft, next_fast_len, rfft

    totals, chances = bets.endings()
    usual = sum_by(bets.match, bets.payout * (bets.chance > 0.5))
    jumps = np.concatenate((totals - usual[bets.match], -usual))
    rates = np.concatenate((chances, 1 - bets.chance[bets.firsts()]))
    # Bernstein's inequality leaves less than 1e-15 outside this reach, to wrap around.
    reach = math.ceil(9 * math.sqrt((rates * jumps**2).sum()) + 24 * np.abs(jumps).max())
    size = next_fast_len(2 * reach + 1, real=True)
    spectrum = rfft(sum_by(jumps.astype(np.int64) % size, rates * (jumps != 0), size))
    mass = irfft(np.exp(spectrum - spectrum[0]), size)
    lowest = round(float((rates * jumps).sum())) - reach
    return int(usual.sum()) + lowest, np.roll(mass, -lowest)


def _fft_convolve(a: Floats, b: Floats) -> Floats:
    from scipy.fft import irfft, next_fast_len, rfft

    length = len(a) + len(b) - 1
    size = next_fast_len(length, real=True)
    mass: Floats = irfft(rfft(a, size) * rfft(b, size), size)[:length]
    # Whatever is this far below the peak is the transform's own rounding error.
    return np.where(mass > 1e-15 * mass.max(), mass, 0.0)
