"""The track record: verified entries, judged under a reader's trust. Every report starts here."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from ledger.football.clubs import Clubs
from ledger.log.notes import VerifierKey
from ledger.record.closing import Closing, closing_columns
from ledger.record.entries import Timestamp
from ledger.record.extension import compare_with_earlier
from ledger.record.facts import STATUSES, FactTable
from ledger.record.gathering import Gathered
from ledger.record.lookup import Results
from ledger.record.proofs import GRADES, Proofs
from ledger.record.replay import NewerFormatError, VerifiedLog, replay
from ledger.record.snapshots import Record, open_record
from ledger.record.standing import BetStanding, forecast_standing
from ledger.record.trust import Trust, owners_roots, read_checkpoint_file, read_roots, split_witness
from ledger.sources.rows import MatchFile

if TYPE_CHECKING:
    import pandas as pd
    from cryptography.x509 import Certificate

    from ledger.record.crosscheck import Crosscheck


class Problem(Struct, frozen=True):
    seq: int | None
    reason: str


class Tables:
    """The forecasts and bets, as judged by one set of facts. The frames are made when wanted."""

    def __init__(self, track: "TrackRecord", facts: FactTable) -> None:
        self._gathered, self._proofs, self.facts = track.gathered, track.proofs, facts
        judged_by = facts, track.proofs, track.as_of.timestamp()
        self.forecast_standing = forecast_standing(track.gathered.forecasts, *judged_by)
        self.bet_standing = BetStanding(track.gathered.bets, track.log.book.positions, *judged_by)

    @cached_property
    def forecasts(self) -> "pd.DataFrame":
        from ledger.record.forecast_table import forecast_table

        return forecast_table(self._gathered.forecasts, self.forecast_standing, self.facts)

    @cached_property
    def bets(self) -> "pd.DataFrame":

        from ledger.record.bet_table import bet_table

        return bet_table(self._gathered.bets, self.bet_standing, self.facts, self._proofs)


class TrackRecord:
    """Get one from `load_track`."""

    def __init__(
        self, log: VerifiedLog, gathered: Gathered, trust: Trust, roots: "list[Certificate]"
    ) -> None:
        self.log, self.gathered, self.trust = log, gathered, trust
        self.as_of = trust.as_of or datetime.now(UTC).replace(microsecond=0)
        self.witnesses = dict(map(split_witness, trust.witnesses))
        if any(isinstance(proof, Timestamp) for proof in gathered.proofs):
            from ledger.log.authorities import pinned_roots

            roots = roots + pinned_roots()
        self.proofs = Proofs(gathered.proofs, log.checkpoint_at, roots, list(self.witnesses))
        self.since: int | None = None
        """The size of the checkpoint that the reader kept."""
        self.witnesses_asked: dict[VerifierKey, int | None] = {}
        """The size of each witness's latest checkpoint; None if it has never seen this ledger."""
        self._closing: dict[str, Closing] = {}
        fixtures = log.book.fixtures.values()
        self.owners = self.tables = Tables(self, FactTable(fixtures, self.as_of))
        self.zone_in_doubt = False
        if trust.against:
            files = _readers_sources(trust, log.genesis.timezone)
            self.zone_in_doubt = len(files) > len(trust.against)
            self.tables = Tables(self, FactTable(fixtures, self.as_of, Results(files, Clubs())))
        self.facts = self.tables.facts

    @property
    def fixtures(self) -> "pd.DataFrame":
        return self.facts.frame

    @property
    def forecasts(self) -> "pd.DataFrame":
        return self.tables.forecasts

    @property
    def bets(self) -> "pd.DataFrame":
        return self.tables.bets

    @cached_property
    def evidence(self) -> dict[str, int]:
        return tally(GRADES, self.tables.forecast_standing["grade"], self.tables.bet_standing.grade)

    @property
    def counts(self) -> dict[str, int]:
        """How many forecasts and bets have each status."""
        tables = self.tables
        return tally(STATUSES, tables.forecast_standing["status"], tables.bet_standing.status)

    @cached_property
    def used_fixtures(self) -> list[int]:
        """The fixtures that have a forecast or bet, in order."""
        forecasts, legs = self.gathered.forecasts.columns, self.gathered.bets.legs
        return list(np.union1d(forecasts["fixture"], legs["fixture"]).tolist())

    @cached_property
    def checked(self) -> "Crosscheck | None":
        """What the reader's own results show, if the reader gave any."""
        from ledger.record.crosscheck import crosscheck  # That module builds on this one.

        return crosscheck(self) if self.trust.against else None

    def closing(self, market: str) -> Closing:
        """Return a market's closing prices, to be indexed by the forecasts' `row`."""
        if market not in self._closing:
            self._closing[market] = closing_columns(self.facts, market)
        return self._closing[market]


def tally(names: Sequence[str], *columns: ArrayLike) -> dict[str, int]:
    """Count columns of positions in `names`."""
    counts = sum(np.bincount(np.asarray(column), minlength=len(names)) for column in columns)
    return dict(zip(names, np.asarray(counts).tolist(), strict=True))


def load_track(
    record: Record, trust: Trust | None = None, *, as_owner: bool = False
) -> TrackRecord:
    """Verify a record and judge its entries. Raise VerificationError if it is not whole.

    `as_owner` also trusts the authorities and witnesses that the ledger itself names, which
    only the owner's own to-do list may do.
    """
    trust, gathered = trust or Trust(), Gathered()
    roots = read_roots(trust.timestamp_roots)
    seen = None if trust.since is None else read_checkpoint_file(trust.since)
    try:
        with open_record(record) as snapshot:
            log = replay(snapshot, trust.key, gathered)
    except NewerFormatError as unread:
        compare_with_earlier(unread, seen, trust)  # Or an upgrade would hide a fork.
        raise
    gathered.finish(log)
    if as_owner and (anchors := gathered.anchors):
        roots = owners_roots(anchors)
        trust = Trust(as_of=trust.as_of, witnesses=[witness.key for witness in anchors.witnesses])
    track = TrackRecord(log, gathered, trust, roots)
    track.since, track.witnesses_asked = compare_with_earlier(log, seen, trust)
    if seen:
        seen.check(log.key)
    return track


def _readers_sources(trust: Trust, ledger_zone: str) -> list[MatchFile]:
    """Read a table whose times name no zone both ways, since the ledger's is the owner's word."""
    from ledger.sources.documents import open_document
    from ledger.sources.fetching import is_remote, load_matches
    from ledger.sources.results import read_matches

    files = []
    for source in trust.against:
        if is_remote(source):
            files.append(load_matches(source, trust.read, "UTC"))
            continue
        table = open_document(source) if isinstance(source, str | PathLike) else source
        files.append(read_matches(table, trust.read, "UTC"))
        if ledger_zone != "UTC":
            local = read_matches(table, trust.read, ledger_zone)
            if _times(local) != _times(files[-1]):
                files.append(local)
    return files


def _times(file: MatchFile) -> list[datetime]:
    return [report.match.kickoff for report in file.reports if report.match.timed]
