"""Keeping what reports need from the entries as they are verified, forecasts as columns."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from itertools import chain, count
from math import nan

import numpy as np
import pandas as pd

from ledger.record.entries import (
    CERTAIN,
    Anchors,
    AnyEntry,
    Cosignature,
    Forecast,
    Sealed,
    Staking,
    Timestamp,
    Trial,
)
from ledger.record.rules import Book

P_COLUMNS = ["p0", "p1", "p2"]
"""Probabilities in the order of the market's outcomes. A two-way market leaves the last zero."""


class Gathered:
    """A listener for `replay`. Fixtures, bets and seals are already kept by the rules' book."""

    def __init__(self) -> None:
        self.proofs: list[Timestamp | Cosignature] = []
        self.trials: list[Trial] = []
        self.stakings: list[Staking] = []
        self.anchors: Anchors | None = None
        self.last_at: datetime | None = None
        self.clock_steps_back: list[int] = []
        self._models: dict[str, int] = defaultdict(count().__next__)
        self._markets: dict[str, int] = defaultdict(count().__next__)
        self._columns: list[dict[str, np.ndarray]] = []

    def __call__(self, bodies: list[bytes], entries: list[AnyEntry]) -> None:
        forecasts, last_at = [], self.last_at or entries[0].at
        for entry in entries:
            if entry.at < last_at:
                self.clock_steps_back.append(entry.seq)
            last_at = entry.at
            if type(entry) is Forecast:
                forecasts.append(entry)
            elif type(entry) is Timestamp or type(entry) is Cosignature:
                self.proofs.append(entry)
            elif type(entry) is Trial:
                self.trials.append(entry)
            elif type(entry) is Staking:
                self.stakings.append(entry)
            elif type(entry) is Anchors:
                self.anchors = entry
        self.last_at = last_at
        self._columns.append(self._as_columns(forecasts))

    def forecasts(self, book: Book) -> pd.DataFrame:
        """Return every forecast in `seq` order. An unrevealed one has its family as its market."""
        sealed = [
            position.reveal.opening if position.reveal else _placeholder(position.entry)
            for position in book.positions.values()
            if isinstance(position.entry, Sealed) and position.entry.cover.risk is None
        ]
        parts = [*self._columns, self._as_columns([f for f in sealed if isinstance(f, Forecast)])]
        self._columns = []
        frame = pd.DataFrame(
            {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])},
            copy=False,
        )
        for name, codes in (("model", self._models), ("market", self._markets)):
            frame[name] = pd.Categorical.from_codes(frame[name].to_numpy(), pd.Index(list(codes)))
        frame["sealed"] = np.arange(len(frame)) >= len(frame) - len(sealed)
        frame["hidden"] = frame["p0"] + frame["p1"] + frame["p2"] == 0
        return frame.sort_values("seq", ignore_index=True) if sealed else frame

    def _as_columns(self, forecasts: list[Forecast]) -> dict[str, np.ndarray]:
        models, markets = self._models, self._markets
        three_wide = (f.p if len(f.p) == 3 else (*f.p, 0) for f in forecasts)
        p = np.fromiter(chain.from_iterable(three_wide), np.int64).reshape(-1, 3) / CERTAIN
        return {
            "seq": np.array([f.seq for f in forecasts], np.int64),
            "at": np.array([f.at.timestamp() for f in forecasts], np.float64),
            "logged": np.array([f.logged.timestamp() if f.logged else nan for f in forecasts]),
            "model": np.array([models[f.model] for f in forecasts], np.int32),
            "retrospective": np.array([f.retrospective for f in forecasts], np.bool_),
            "fixture": np.array([f.fixture for f in forecasts], np.int64),
            "market": np.array([markets[f.market] for f in forecasts], np.int16),
            **dict(zip(P_COLUMNS, p.T, strict=True)),
        }


def count_variants(trials: Iterable[Trial]) -> int:
    """Running the same backtest again is another look, but not another variant."""
    return len({(trial.model, trial.settings, trial.data) for trial in trials})


def _placeholder(sealed: Sealed) -> Forecast:
    cover = sealed.cover
    place = sealed.seq, sealed.prev, sealed.at
    return Forecast(*place, cover.model, cover.fixtures[0], cover.families[0], (0, 0))
