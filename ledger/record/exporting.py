"""Writing a verified record out: whole as JSON Lines, or as a table for a spreadsheet."""

import csv
import io
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, Literal

import msgspec
import numpy as np
import pandas as pd

from ledger.log.files import require_replaceable, writing
from ledger.record.listing import entry_listing
from ledger.record.replay import replay
from ledger.record.snapshots import LastLine, Record, open_record
from ledger.record.track import TrackRecord
from ledger.record.trust import Trust
from ledger.record.verification import trusted_track

_STARTS_A_FORMULA = ("=", "+", "-", "@")


def export(
    record: Record,
    target: str | PathLike[str] | BinaryIO,
    format: Literal["jsonl", "csv"] | None,
    trust: Trust,
) -> int:
    """Export to a stream or a file. A file appears only once it is whole and on disk."""
    if not isinstance(target, str | PathLike):
        if format == "csv":
            return write_csv(trusted_track(record, trust), target)
        return write_lines(record, target)
    path = Path(target)
    format = format or ("csv" if path.suffix.lower() == ".csv" else "jsonl")
    require_replaceable(path, (b'{"kind":"genesis"', b"\xef\xbb\xbfseq,kind,"))
    with writing(path) as file:
        return export(record, file, format, trust)


def write_lines(record: Record, file: BinaryIO) -> int:
    """Write every entry's own bytes, and last the checkpoint once they have verified."""
    with open_record(record) as snapshot:
        log = replay(snapshot, None, lambda bodies, _: file.writelines(b + b"\n" for b in bodies))
    file.write(msgspec.json.encode(LastLine(str(log.note))) + b"\n")
    return log.checkpoint.size


def write_csv(track: TrackRecord, file: BinaryIO) -> int:
    """Write the forecasts and bets. Text that a spreadsheet would run gets a leading apostrophe."""
    table = entry_listing(track)
    if len(table):
        zone = track.log.genesis.timezone
        table["kickoff"] = _iso(table["kickoff"]).where(
            table["timed"], _dates(table["kickoff"], zone)
        )
        table["market"] = table["market"].mask(table["pick"].notna())  # A pick names its own.
        table["at"] = _iso(table["at"])
        for name in ("model", "competition", "home", "away", "ref"):
            cells = table[name].astype("str")
            table[name] = cells.mask(cells.str.startswith(_STARTS_A_FORMULA), "'" + cells)
        # A spreadsheet would turn 2-1 into a date.
        codes, scores = pd.factorize(table["score"].astype("str"), use_na_sentinel=False)
        goals = scores.str.extract(r"(\d+)-(\d+)").take(codes).set_axis(table.index)
        table.insert(table.columns.tolist().index("score"), "home_goals", goals[0])
        table.insert(table.columns.tolist().index("score"), "away_goals", goals[1])
    table = table.drop(columns=["timed", "score"])
    if track.log.genesis.simulated:
        table["simulated"] = True
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(table.columns)
    writer.writerows(zip(*(_cells(table[name]) for name in table), strict=True))
    file.write(text.getvalue().encode("utf-8-sig"))
    return len(table)


def _cells(column: "pd.Series[Any]") -> list[str]:
    """Spell each distinct value once, which is far quicker than `to_csv`."""
    codes, values = pd.factorize(column)  # A missing value has the code -1.
    return list(np.array([*map(str, values.tolist()), ""], object)[codes])


def _iso(times: "pd.Series[pd.Timestamp]") -> "pd.Series[str]":
    naive = times.dt.tz_localize(None).to_numpy().astype("datetime64[s]")
    return pd.Series(naive.astype(str), index=times.index) + "Z"


def _dates(times: "pd.Series[pd.Timestamp]", zone: str) -> "pd.Series[str]":
    local = times.dt.tz_convert(zone).dt.tz_localize(None).to_numpy().astype("datetime64[D]")
    return pd.Series(local.astype(str), index=times.index)
