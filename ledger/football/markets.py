"""Markets: sets of picks of which exactly one wins, and the prices quoted for them."""

import re
from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct

from ledger.errors import InputError
from ledger.football.picks import SHARES, Pick, grade, stored_pick

_FORECAST_MARKET = re.compile(r"1x2|btts|ou(?:0|[1-9][0-9]?)\.5")
_SCORE_BY_OUTCOME = {"home": (1, 0), "draw": (0, 0), "away": (0, 1)}
_OTHER_SIDE = {
    "home": "away",
    "away": "home",
    "over": "under",
    "under": "over",
    "yes": "no",
    "no": "yes",
}


class Quote(Struct, frozen=True, gc=False):
    """One book's decimal odds for a whole market, in the order of `picks_of(market)`."""

    market: str
    book: str
    odds: tuple[float, ...]


@lru_cache(maxsize=1024)
def picks_of(market: str) -> tuple[Pick, ...]:
    """Return the picks of `1x2`, `btts`, a total (`ou2.5`) or a home handicap (`ah-0.75`)."""
    if market == "1x2":
        return tuple(Pick("1x2", side) for side in _SCORE_BY_OUTCOME)
    if market == "btts":
        return Pick("btts", "yes"), Pick("btts", "no")
    if market.startswith(("ou", "ah")):
        first = stored_pick(("total over " if market[0] == "o" else "ah home ") + market[2:])
        return first, _opposite(first)
    raise InputError(f"{market!r} is not a market.")


@lru_cache(maxsize=1024)
def outcomes_of(market: str) -> tuple[str, ...]:
    """Return the outcome names of a market that can be forecast, in their stored order."""
    if not _FORECAST_MARKET.fullmatch(market):
        raise InputError(
            f"{market!r} is not a market that can be forecast. "
            "Use 1x2, btts, or a total on a half line such as ou2.5."
        )
    return tuple(pick.side for pick in picks_of(market))


def winning_outcome(market: str, home_goals: int, away_goals: int) -> int:
    """Return the position, in `outcomes_of(market)`, of the outcome that happened."""
    return [grade(pick, home_goals, away_goals) for pick in picks_of(market)].index("won")


def price_of(pick: Pick, prices: Mapping[Pick, float], lay: bool = False) -> float | None:
    """Return the odds that `prices` offer on a pick, or on its failing if `lay`.

    A pick that is not listed, such as a double chance, is built from the 1X2 prices where
    they can pay exactly what it pays. A listed price is never second-guessed.
    """
    if not lay and pick in prices:
        return prices[pick]
    if lay and pick.kind in ("ah", "total", "btts") and _opposite(pick) in prices:
        return prices[_opposite(pick)]
    rests_on_1x2 = pick.family == "1x2" or (pick.kind == "ah" and abs(pick.line) <= 0.5)
    if not rests_on_1x2 or any(outcome not in prices for outcome in picks_of("1x2")):
        return None
    cost_of_winning = cost_of_refunds = 0.0
    for outcome in picks_of("1x2"):
        won, refunded = SHARES[grade(pick, *_SCORE_BY_OUTCOME[outcome.side], lay)]
        cost_of_winning += won / prices[outcome]
        cost_of_refunds += refunded / prices[outcome]
    return max((1 - cost_of_refunds) / cost_of_winning, 1.0001)


def _opposite(pick: Pick) -> Pick:
    return Pick(pick.kind, _OTHER_SIDE[pick.side], -pick.line if pick.kind == "ah" else pick.line)
