"""The tail of a total of many payouts, none of them large beside its standard deviation."""

import math

import numpy as np
from numpy.polynomial import Polynomial

from ledger.scoring.arrays import Floats
from ledger.scoring.payouts import Payouts

FURTHEST_SD = 13.0
FURTHEST_TILT = 1.5
"""Tilt times payout. A bet's cumulant series diverges from π; six terms are accurate up to here."""
TILTS = 2000
"""An even count leaves out a tilt of zero, where the formula is 0/0."""


def saddlepoint_tail(bets: Payouts, margins: Floats) -> Floats:
    """Return the chance that the total is at least the observed one plus each margin.

    This is Barndorff-Nielsen's r* formula, worked out for a range of tilts and interpolated.
    Beyond that range the last value stands, which overstates the tail.
    """
    moments = bets.central_moments(6)
    sizes = bets.sizes()
    sd = math.sqrt(moments[0].sum())
    cgf = _cumulant_series(moments, sd)
    reach = min(FURTHEST_SD, FURTHEST_TILT * sd / float(sizes.max()))
    tilt = np.linspace(-reach, reach, TILTS)
    total = cgf.deriv()(tilt)
    w = np.sign(tilt) * np.sqrt(2 * (tilt * total - cgf(tilt)))
    u = tilt * np.sqrt(cgf.deriv(2)(tilt))
    surplus = float((bets.payout * (bets.paid - bets.chance)).sum())
    # Starting half a gap lower counts a tie with the observed total in full.
    wanted = (surplus + margins - _widest_gap(sizes, moments[0]) / 2) / sd
    z = np.interp(wanted, total, w + np.log(u / w) / w)
    # SciPy has this tail, but takes longer to import than 100,000 bets take to score.
    return np.asarray(np.vectorize(math.erfc, otypes=[float])(z / math.sqrt(2)) / 2)


def _cumulant_series(moments: list[Floats], sd: float) -> Polynomial:
    """Return the cumulant generating function of the standardised total, to the sixth power."""
    m2, m3, m4, m5, m6 = moments
    cumulants = (
        m2,
        m3,
        m4 - 3 * m2**2,
        m5 - 10 * m3 * m2,
        m6 - 15 * m4 * m2 - 10 * m3**2 + 30 * m2**2 * m2,
    )
    terms = [k.sum() / sd**order / math.factorial(order) for order, k in enumerate(cumulants, 2)]
    return Polynomial([0, 0, *terms])


def _widest_gap(sizes: Floats, variances: Floats) -> float:
    """Return a bound on the spacing of the likely totals: 2 for unit stakes at even money.

    A payout leaves no gaps of its own size if those under half of it vary by more than that size.
    """
    order = np.argsort(sizes)
    rising = sizes[order]
    variance_below = np.concatenate(([0.0], np.cumsum(variances[order])))
    filler = variance_below[np.searchsorted(rising, rising / 2, side="right")]
    return float(rising[filler < rising**2][-1])
