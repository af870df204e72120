import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq

from ledger.errors import InputError
from ledger.scoring.margin import fair_probabilities

METHODS = ["power", "shin", "proportional"]
BOOKS = [[2.0, 3.4, 3.8], [1.05, 15, 41], [4, 4, 5], [1.5, 1.5, 1.6], [1.8, 2.1], [2.2, 2.05]]


def power_family(implied, exponent):
    return implied**exponent


def shin_family(implied, z):
    return (np.sqrt(z**2 + 4 * (1 - z) * implied**2 / implied.sum()) - z) / (2 * (1 - z))


@pytest.mark.parametrize("odds", BOOKS)
@pytest.mark.parametrize(
    ("method", "family", "bracket"),
    [("power", power_family, (0.1, 10)), ("shin", shin_family, (-0.9, 0.9))],
)
def test_agrees_with_scipys_root_finder(odds, method, family, bracket):
    implied = 1 / np.array(odds)
    root = brentq(lambda x: family(implied, x).sum() - 1, *bracket)
    assert fair_probabilities([odds], method)[0] == approx(family(implied, root), abs=1e-10)


def test_proportional_scales_the_book():
    assert fair_probabilities([[1.6, 3.2, 3.2]], "proportional")[0] == approx([0.5, 0.25, 0.25])


@pytest.mark.parametrize("method", METHODS)
def test_a_missing_price_spoils_only_its_own_row(method):
    fair = fair_probabilities([[2, np.nan, 4], [2, 4, 4]], method)
    assert np.isnan(fair[0]).all()
    assert fair[1] == approx([0.5, 0.25, 0.25])
    assert fair_probabilities(np.empty((0, 3)), method).shape == (0, 3)


@pytest.mark.parametrize("k", [2, 3])
def test_extreme_books_converge(k):
    odds = 1 + 10 ** np.random.default_rng(k).uniform(-4, 6, (10_000, k))
    # One exponent, or one insiders' share, must explain all of a market's outcomes.
    p = fair_probabilities(odds, "shin")
    z = (odds**-2 / (1 / odds).sum(axis=1, keepdims=True) - p**2) / (p * (1 - p))
    assert np.ptp(z, axis=1).max() < 1e-5
    p = fair_probabilities(odds, "power")
    exponent = -np.log(p.max(axis=1)) / np.log(odds.min(axis=1))
    assert np.abs(odds ** -exponent[:, None] - p).max() < 1e-6


@pytest.mark.parametrize("price", [0, 0.9, 1, np.inf])
def test_impossible_odds_are_refused(price):
    with pytest.raises(InputError, match="Market 2"):
        fair_probabilities([[2, 2], [2, price]])


def test_an_unknown_method_is_refused():
    with pytest.raises(InputError, match="power, shin or proportional"):
        fair_probabilities([[2, 2]], "additive")
