"""Keeping what reports need from the entries as they are verified, forecasts as columns."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from ledger.record.columns import Codes, Columns, unix_times
from ledger.record.entries import (
    Anchors,
    AnyEntry,
    Bet,
    Cosignature,
    Forecast,
    Leg,
    Sealed,
    Staking,
    Timestamp,
    Trial,
)
from ledger.record.replay import VerifiedLog

Arrays = dict[str, np.ndarray]
_RARE = frozenset({Timestamp, Cosignature, Trial, Staking, Anchors})
P_COLUMNS = ["p0", "p1", "p2"]
"""Probabilities in the order of the market's outcomes. A two-way market leaves the last zero."""


class Forecasts(NamedTuple):
    """In `seq` order. One that is `hidden`, being unrevealed, has its family as its market."""

    columns: Arrays
    models: list[str]
    markets: list[str]


class Bets(NamedTuple):
    """The sealed come last. One that is `hidden` stakes its risk, and picks its families."""

    columns: Arrays
    legs: Arrays
    models: list[str]
    picks: list[str]

    @property
    def leg_counts(self) -> np.ndarray:
        return np.diff(self.columns["first_leg"], append=len(self.legs["pick"]))


class Gathered:
    """A listener for `replay`. The rules already keep the fixtures, bets and seals."""

    forecasts: Forecasts
    bets: Bets

    def __init__(self) -> None:
        self.proofs: list[Timestamp | Cosignature] = []
        self.trials: list[Trial] = []
        self.stakings: list[Staking] = []
        self.anchors: Anchors | None = None
        self.last_at: datetime | None = None
        self._clock = Columns(seq="q", at="d")
        """Only the entries whose time differs from that of the one before."""
        self._models, self._markets = Codes(), Codes()
        self._forecasts = Columns(
            seq="q",
            logged="d",
            model="i",
            retrospective="b",
            fixture="q",
            market="h",
            p0="i",
            p1="i",
        )

    def __call__(self, bodies: list[bytes], entries: list[AnyEntry]) -> None:
        forecasts, last_at = [], self.last_at
        for entry in entries:
            if entry.at != last_at:
                last_at = entry.at
                self._clock["seq"].append(entry.seq)
                self._clock["at"].append(last_at.timestamp())
            if type(entry) is Forecast:
                forecasts.append(entry)
            elif type(entry) in _RARE:
                self._note(entry)
        self.last_at = last_at
        self._keep(forecasts)

    @property
    def clock_steps_back(self) -> list[int]:
        clock = _as_arrays(self._clock)
        return list(clock["seq"][1:][np.diff(clock["at"]) < 0].tolist())

    def finish(self, log: VerifiedLog) -> None:
        """Set `forecasts` and `bets`, now that it is known which seals were revealed."""
        seals = [position for position in log.book.positions.values() if position.seal]
        hidden = [_placeholder(p.seal) for p in seals if p.seal and not p.reveal]
        revealed = [position.reveal.opening for position in seals if position.reveal]

        shown, unseen = ([e for e in es if isinstance(e, Forecast)] for es in (revealed, hidden))
        self._keep(shown + unseen)
        columns = self._completed(self._forecasts, len(shown), len(unseen))
        if shown or unseen:
            order = np.argsort(columns["seq"])
            columns = {name: column[order] for name, column in columns.items()}
        self.forecasts = Forecasts(columns, list(self._models), list(self._markets))

        opened, closed = ([e for e in es if isinstance(e, Bet)] for es in (revealed, hidden))
        log.bets.add(opened + closed)
        columns = self._completed(log.bets.bets, len(opened), len(closed))
        legs = _as_arrays(log.bets.legs)
        self.bets = Bets(columns, legs, list(log.bets.models), list(log.bets.picks))

    def _completed(self, columns: Columns, revealed: int, hidden: int) -> Arrays:
        """Add times and flags to columns that end with so many revealed entries, then hidden."""
        arrays, clock = _as_arrays(columns), _as_arrays(self._clock)
        counts = len(arrays["seq"]) - revealed - hidden, revealed, hidden
        return arrays | {
            "at": clock["at"][np.searchsorted(clock["seq"], arrays["seq"], "right") - 1],
            "sealed": np.repeat([False, True, True], counts),
            "hidden": np.repeat([False, False, True], counts),
        }

    def _note(self, entry: AnyEntry) -> None:
        if isinstance(entry, Timestamp | Cosignature):
            self.proofs.append(entry)
        elif isinstance(entry, Trial):
            self.trials.append(entry)
        elif isinstance(entry, Staking):
            self.stakings.append(entry)
        elif isinstance(entry, Anchors):
            self.anchors = entry

    def _keep(self, forecasts: Sequence[Forecast]) -> None:
        """A third probability is what the first two leave."""
        self._forecasts.add(
            seq=[forecast.seq for forecast in forecasts],
            logged=unix_times([forecast.logged for forecast in forecasts]),
            model=self._models.of([forecast.model for forecast in forecasts]),
            retrospective=[forecast.retrospective for forecast in forecasts],
            fixture=[forecast.fixture for forecast in forecasts],
            market=self._markets.of([forecast.market for forecast in forecasts]),
            p0=[forecast.p[0] for forecast in forecasts],
            p1=[forecast.p[1] for forecast in forecasts],
        )


def count_variants(trials: Iterable[Trial]) -> int:
    """Running the same backtest again is another look, but not another variant."""
    return len({(trial.model, trial.settings, trial.data) for trial in trials})


def _as_arrays(columns: Columns) -> Arrays:
    return {
        name: np.frombuffer(column, np.bool_ if column.typecode == "b" else column.typecode)
        for name, column in columns.items()
    }


def _placeholder(sealed: Sealed) -> Forecast | Bet:
    cover, place = sealed.cover, (sealed.seq, sealed.prev, sealed.at)
    if cover.risk is None:
        return Forecast(*place, cover.model, cover.fixtures[0], cover.families[0], (0, 0))
    legs = map(Leg, cover.fixtures, cover.families, ["nan"] * len(cover.fixtures))
    return Bet(*place, cover.model, tuple(legs), cover.risk)
