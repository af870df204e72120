"""The rules that a forecast, bet or time must meet on its own, whatever else the ledger holds."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from math import prod

import msgspec

from ledger.errors import InputError
from ledger.football.markets import outcomes_of
from ledger.football.picks import stored_pick
from ledger.record.entries import CERTAIN, MAX_LEGS, Bet, Forecast, Name, Number

SUM_TOLERANCE = 0.02
MAX_ODDS = 1_000_000
MAX_COMBINED_ODDS = 1_000_000_000
MAX_STAKE = 1_000_000_000
FIRST_YEAR, LAST_YEAR = 1850, 2199


def check_time(moment: datetime) -> None:
    if moment.tzinfo is not UTC or moment.microsecond:
        raise InputError("A time is not in whole seconds of UTC.")
    if not FIRST_YEAR <= moment.year <= LAST_YEAR:
        raise InputError(f"The year {moment.year} is outside {FIRST_YEAR} to {LAST_YEAR}.")


def scale_probabilities(probabilities: Sequence[float]) -> tuple[int, ...]:
    """Return parts per billion that sum to exactly one, if the sum was within 2% of it."""
    total = sum(probabilities)
    if not abs(total - 1) <= SUM_TOLERANCE + 1e-9:
        raise InputError(f"The probabilities sum to {total:.4g}. Correct them to within 2% of one.")
    scale = CERTAIN / total
    parts = [int(p * scale + 0.5) for p in probabilities]
    if min(parts) <= 0:
        if min(probabilities) < 0:
            raise InputError("A probability is below zero. Correct it.")
        # However small, a probability that is not zero must not be rounded to it.
        parts = [part or int(p > 0) for part, p in zip(parts, probabilities, strict=True)]
    if shortfall := CERTAIN - sum(parts):
        parts[parts.index(max(parts))] += shortfall
    return tuple(parts)


def check_probabilities(market: str, parts: Sequence[int], retrospective: bool) -> None:
    if len(parts) != len(outcomes_of(market)) or sum(parts) != CERTAIN:
        outcomes = ", ".join(outcomes_of(market))
        raise InputError(f"{market} needs probabilities for {outcomes} that sum to one.")
    if not retrospective and 0 in parts:
        raise InputError(
            "A probability of zero would score an infinite loss if it happened. "
            "Give a small one instead."
        )


@lru_cache(maxsize=65536)
def check_odds(odds: str) -> None:
    if not (_is_a(Number, odds) and 1 < float(odds) <= MAX_ODDS):
        raise InputError(f"Odds of {odds[:30]!r} cannot be: give odds above 1, up to {MAX_ODDS:,}.")


def check_wager(odds: Sequence[str], stake: str, lay: bool, commission: str | None) -> None:
    if not 0 < len(odds) <= MAX_LEGS:
        raise InputError(f"A bet has from 1 to {MAX_LEGS} legs; this one has {len(odds)}.")
    for price in odds:
        check_odds(price)
    if not 0 < float(stake) <= MAX_STAKE:
        raise InputError(f"A stake of {stake} cannot be: give one above 0, up to {MAX_STAKE:,}.")
    if prod(map(float, odds)) > MAX_COMBINED_ODDS:
        raise InputError(f"The odds multiply to more than {MAX_COMBINED_ODDS:,}. Check them.")
    if commission is not None and not 0 < float(commission) < 1:
        raise InputError("Commission must be from 0% to under 100%. Give it like 2%.")
    if lay and len(odds) > 1:
        raise InputError("An accumulator cannot be laid. Record its legs as single lays.")
    if any(len(number.partition(".")[2]) > 6 for number in (*odds, stake, commission or "")):
        raise InputError("Odds and amounts have at most six decimal places.")


def check_forecast(entry: Forecast) -> None:
    _check_model(entry.model)
    check_probabilities(entry.market, entry.p, entry.retrospective)
    if entry.logged is not None:
        _check_logged(entry.logged, entry.retrospective)


def check_bet(entry: Bet) -> None:
    check_wager([leg.odds for leg in entry.legs], entry.stake, entry.lay, entry.commission)
    for leg in entry.legs:
        stored_pick(leg.pick)
    if entry.logged is not None:
        _check_logged(entry.logged, entry.retrospective)


@lru_cache(maxsize=4096)
def _check_model(name: str) -> None:
    if not _is_a(Name, name):
        raise InputError(f"{name[:30]!r} cannot name a model.")


def _is_a(kind: object, text: str) -> bool:
    try:
        msgspec.convert(text, kind)
    except msgspec.ValidationError:
        return False
    return True


def _check_logged(logged: datetime, retrospective: bool) -> None:
    check_time(logged)
    if not retrospective:
        raise InputError("Only a retrospective entry has a logged time of its own.")
