"""The evidence for one model: as its record stands, and with each doubt settled against it."""

from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from ledger.football.markets import outcomes_of
from ledger.record.entries import CERTAIN
from ledger.record.facts import LATE, OPEN, SCORED, VOID
from ledger.record.gathering import P_COLUMNS
from ledger.record.standing import ANY_TOTAL
from ledger.record.track import TrackRecord
from ledger.scoring.arrays import Floats, least_by, number_matches
from ledger.scoring.bets import Bets
from ledger.scoring.evidence import bet_evidence, forecast_evidence

_NEVER = date.max.toordinal()


class Weight(NamedTuple):
    """`gain` is the profit, or for forecasts the log loss saved on the market's."""

    evidence: float
    gain: float


class Weights(NamedTuple):
    stands: Weight
    worst: Weight
    losing: float
    """The evidence of losing, as the record stands."""
    worst_roi: float | None = None


def as_bets(table: pd.DataFrame, prefix: str = "") -> Bets:
    names = "risk", prefix + "odds", prefix + "returned", "match", prefix + "decided"
    return Bets(*(table[name].to_numpy() for name in names))


def probabilities(forecasts: pd.DataFrame, market: str) -> Floats:
    return np.column_stack([forecasts[name] for name in P_COLUMNS[: len(outcomes_of(market))]])


def bets_in_evidence(bets: pd.DataFrame) -> "pd.Series[bool]":
    """Only whole days before the first open bet count, or winners could be counted first."""
    first_open = bets["day"][bets["waiting"]].to_numpy().min(initial=_NEVER)
    return ~bets["accumulator"] & (bets["day"] < int(first_open))


def first_open_day(track: TrackRecord, forecasts: pd.DataFrame) -> int:
    """Return the day before which a model's forecasts count as evidence."""
    day, state = (
        track.fixtures[name].to_numpy()[forecasts["row"].to_numpy()] for name in ("day", "state")
    )
    return int(day[(state == OPEN) & (forecasts["status"].to_numpy() != LATE)].min(initial=_NEVER))


def weigh_bets(bets: pd.DataFrame) -> Weights:
    counts = bets_in_evidence(bets)
    settled = bets["status"].isin([SCORED, VOID])
    singles = as_bets(bets[settled & counts])
    profit = (bets["risk"] * (bets["returned"] - 1))[settled].sum()

    in_worst = bets["worst_returned"].notna()
    doubtful = bets["doubtful"][in_worst & counts].to_numpy()
    worst_evidence = bet_evidence(as_bets(bets[in_worst & counts], "worst_"), doubtful=doubtful)
    worst = bets[
        in_worst & bets["worst_decided"] & (~bets["doubtful"] | (bets["worst_returned"] < 1))
    ]
    worst_profit = float((worst["risk"] * (worst["worst_returned"] - 1)).sum())
    return Weights(
        Weight(bet_evidence(singles), float(profit)),
        Weight(worst_evidence, worst_profit),
        bet_evidence(singles, losing=True),
        worst_profit / float(worst["risk"].sum()) if len(worst) else None,
    )


def weigh_forecasts(track: TrackRecord, forecasts: pd.DataFrame) -> Weights:
    """Average the evidence over the model's markets. The gain is that of the strongest one."""
    row = forecasts["row"].to_numpy()
    facts = {
        name: track.fixtures[name].to_numpy()[row]
        for name in ("day", "state", "confirmed", "unchecked")
    }
    forecasts = forecasts.assign(**facts)
    counted = forecasts[forecasts["day"] < first_open_day(track, forecasts)]
    markets = [market for market in forecasts["market"].unique() if market != ANY_TOTAL]
    stands, worst, losing = [], [], []
    for market in markets:
        own = counted["market"] == market
        scored = counted[own & (counted["status"] == SCORED)]
        fair = track.closing(market).fair[scored["row"].to_numpy()]
        priced = ~np.isnan(fair[:, 0])
        p, q = probabilities(scored, market)[priced], fair[priced]
        outcome = scored["outcome"].to_numpy()[priced]
        stands.append(Weight(forecast_evidence(p, q, outcome), float(_saved(p, q, outcome).sum())))
        losing.append(forecast_evidence(q, p, outcome))
        # A hidden total could be on any line, so it counts against each.
        could_be = own | ((counted["market"] == ANY_TOTAL) & market.startswith("ou"))
        worst.append(_worst_forecasts(track, counted[could_be], market))
    hidden = counted[counted["market"] == ANY_TOTAL]
    if len(hidden) and not any(market.startswith("ou") for market in markets):
        worst.append(_worst_forecasts(track, hidden, "ou2.5"))
    return Weights(_averaged(stands), _averaged(worst), float(np.mean(losing or [1.0])))


def _worst_forecasts(track: TrackRecord, versions: pd.DataFrame, market: str) -> Weight:
    called_off = (versions["state"] == VOID) & versions["confirmed"]
    versions = versions[(versions["state"] != OPEN) & (~called_off | versions["hidden"])]
    proven = versions["grade"] <= track.proofs.enough
    proven &= (versions["status"] != LATE) & ~versions["unchecked"]
    last_proven = versions["seq"].where(proven, -1).groupby(versions["match"]).transform("max")
    could_stand = (versions["seq"] >= last_proven).to_numpy()
    versions, doubtful = versions[could_stand], (last_proven < 0).to_numpy()[could_stand]

    p, outcome = probabilities(versions, market), versions["outcome"].to_numpy()
    certain = np.eye(p.shape[1])
    p[versions["hidden"].to_numpy()] = np.maximum(certain[0], 1 / CERTAIN)
    q = track.closing(market).fair[versions["row"].to_numpy()]
    # The worst that can be: the least likely outcome, and a market that was sure of it.
    unknown = (outcome < 0) | np.isnan(q[:, 0])
    outcome = np.where(outcome < 0, p.argmin(axis=1), outcome)
    q[unknown] = certain[outcome[unknown]]

    match = versions["match"].to_numpy()
    saved = _saved(p, q, outcome)
    saved = least_by(number_matches(match), np.where(doubtful, np.minimum(saved, 0), saved))
    evidence = forecast_evidence(p, q, outcome, doubtful=doubtful, match=match)
    return Weight(evidence, float(saved.sum()))


def _saved(p: Floats, q: Floats, outcome: np.ndarray) -> Floats:
    rows = np.arange(len(outcome))
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(p[rows, outcome] / q[rows, outcome]))


def _averaged(weights: list[Weight]) -> Weight:
    if not weights:
        return Weight(1.0, 0.0)
    gain = max(weights).gain if max(weights).evidence > 1 else sum(w.gain for w in weights)
    return Weight(float(np.mean([weight.evidence for weight in weights])), gain)
