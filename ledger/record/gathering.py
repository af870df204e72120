"""Keeping what reports need from the entries as they are verified, forecasts as columns."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from itertools import chain, compress, count, groupby, repeat
from math import nan
from operator import attrgetter, lt

import numpy as np
import pandas as pd
from msgspec.structs import astuple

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
_RARE = frozenset({Timestamp, Cosignature, Trial, Staking, Anchors})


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
        # One growing buffer for each column, since joining pieces would hold everything twice.
        self._columns: dict[str, bytearray] = defaultdict(bytearray)

    def __call__(self, bodies: list[bytes], entries: list[AnyEntry]) -> None:
        times = [self.last_at or entries[0].at, *map(attrgetter("at"), entries)]
        self.clock_steps_back += (e.seq for e in compress(entries, map(lt, times[1:], times)))
        self.last_at = times[-1]
        self._keep([entry for entry in entries if type(entry) is Forecast])
        for entry in compress(entries, map(_RARE.__contains__, map(type, entries))):
            if isinstance(entry, Timestamp | Cosignature):
                self.proofs.append(entry)
            elif isinstance(entry, Trial):
                self.trials.append(entry)
            elif isinstance(entry, Staking):
                self.stakings.append(entry)
            elif isinstance(entry, Anchors):
                self.anchors = entry

    def forecasts(self, book: Book) -> pd.DataFrame:
        """Return every forecast in `seq` order. An unrevealed one has its family as its market."""
        sealed = [
            position.reveal.opening if position.reveal else _placeholder(position.entry)
            for position in book.positions.values()
            if isinstance(position.entry, Sealed) and position.entry.cover.risk is None
        ]
        added = self._keep([entry for entry in sealed if isinstance(entry, Forecast)])
        columns = {
            name: np.frombuffer(self._columns.pop(name), new.dtype) for name, new in added.items()
        }
        frame = pd.DataFrame(columns, copy=False)
        for name, codes in (("model", self._models), ("market", self._markets)):
            frame[name] = pd.Categorical.from_codes(frame[name].to_numpy(), pd.Index(list(codes)))
        frame["sealed"] = np.arange(len(frame)) >= len(frame) - len(sealed)
        frame["hidden"] = frame["p0"] + frame["p1"] + frame["p2"] == 0
        return frame.sort_values("seq", ignore_index=True) if sealed else frame

    def _keep(self, forecasts: list[Forecast]) -> dict[str, np.ndarray]:
        added = self._as_columns(forecasts)
        for name, column in added.items():
            self._columns[name] += column.tobytes()
        return added

    def _as_columns(self, forecasts: list[Forecast]) -> dict[str, np.ndarray]:
        """No Python loop touches a forecast here, since it would slow a whole verification."""
        fields = list(zip(*map(astuple, forecasts), strict=True)) or repeat(())
        of = dict(zip(Forecast.__struct_fields__, fields, strict=False))
        p = np.zeros((len(forecasts), len(P_COLUMNS)))
        given = np.arange(len(P_COLUMNS)) < np.fromiter(map(len, of["p"]), np.int8)[:, None]
        p[given] = np.fromiter(chain.from_iterable(of["p"]), np.int64) / CERTAIN
        return {
            "seq": np.fromiter(of["seq"], np.int64),
            "at": _seconds(of["at"]),
            "logged": _seconds(of["logged"]),
            "model": np.fromiter(map(self._models.__getitem__, of["model"]), np.int32),
            "retrospective": np.fromiter(of["retrospective"], np.bool_),
            "fixture": np.fromiter(of["fixture"], np.int32),
            "market": np.fromiter(map(self._markets.__getitem__, of["market"]), np.int16),
            **dict(zip(P_COLUMNS, p.T, strict=True)),
        }


def _seconds(times: Iterable[datetime | None]) -> np.ndarray:
    """Return Unix times, or NaN. The entries of one write share theirs."""
    runs = [(time.timestamp() if time else nan, len(list(run))) for time, run in groupby(times)]
    return np.repeat(np.array([run[0] for run in runs], np.float64), [run[1] for run in runs])


def count_variants(trials: Iterable[Trial]) -> int:
    """Running the same backtest again is another look, but not another variant."""
    return len({(trial.model, trial.settings, trial.data) for trial in trials})


def _placeholder(sealed: Sealed) -> Forecast:
    cover = sealed.cover
    place = sealed.seq, sealed.prev, sealed.at
    return Forecast(*place, cover.model, cover.fixtures[0], cover.families[0], (0, 0))
