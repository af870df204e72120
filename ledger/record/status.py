"""The owner's to-do list: what is open, overdue, unstamped or still sealed."""

from datetime import UTC, datetime

import numpy as np
from msgspec import Struct

from ledger.errors import InputError
from ledger.log.keys import find_signer
from ledger.record.anchoring import is_offline
from ledger.record.facts import OPEN, OVERDUE
from ledger.record.track import TrackRecord
from ledger.record.verification import About, about
from ledger.record.wording import duration, plural


class WaitingFixture(Struct):
    fixture: int
    home: str
    away: str
    kickoff: datetime
    timed: bool


class Status(About, kw_only=True):
    timezone: str
    offline: bool
    counts: dict[str, int]
    """How many forecasts and bets have each status."""
    open: list[WaitingFixture]
    """Fixtures that have a forecast or bet and no result, up to a week after kickoff."""
    overdue: list[WaitingFixture]
    unstamped: int
    """Forecasts, bets and withdrawals that lack evidence which the ledger is set up to get."""
    stamp_by: datetime | None
    """The first kickoff among those that can still be proven."""
    todo: list[str]


def status_of(track: TrackRecord) -> Status:
    """Take a track loaded `as_owner`."""
    counts = track.counts
    waiting: dict[int, list[WaitingFixture]] = {OPEN: [], OVERDUE: []}
    for facts in sorted(
        (track.facts[seq] for seq in track.used_fixtures), key=lambda f: (f.kickoff, f.match)
    ):
        if facts.status in waiting:
            match = facts.fixture.current
            waiting[facts.status].append(
                WaitingFixture(
                    facts.fixture.seq, match.home, match.away, match.kickoff, match.timed
                )
            )
    kickoffs = _kickoffs_of_unstamped(track)
    in_time = kickoffs[kickoffs > track.as_of.timestamp()]
    stamp_by = datetime.fromtimestamp(in_time.min(), UTC) if len(in_time) else None

    todo = []
    if stamp_by:
        todo.append(
            f"Run `prekick anchor` within {duration(stamp_by - track.as_of)}: "
            f"{plural(len(in_time), 'entry has', 'entries have')} no outside evidence yet."
        )
    if missed := len(kickoffs) - len(in_time):
        todo.append(
            f"{plural(missed, 'entry', 'entries')} kicked off unstamped, which cannot be mended."
        )
    if waiting[OVERDUE]:
        todo.append(
            f"Settle or void {plural(len(waiting[OVERDUE]), 'overdue fixture')}: "
            "until then the worst case counts them as lost."
        )
    if played := sum(fixture.kickoff <= track.as_of for fixture in waiting[OPEN]):
        todo.append(
            f"Run `prekick settle`: {plural(played, 'fixture has', 'fixtures have')} kicked off."
        )
    if counts["unrevealed"]:
        todo.append(f"Run `prekick reveal`: {plural(counts['unrevealed'], 'seal')} past kickoff.")
    try:
        find_signer(track.log.key)
    except InputError as error:
        todo.append(str(error))
    return Status(
        **about(track),
        timezone=track.log.genesis.timezone,
        offline=is_offline(track.gathered.anchors),
        counts=counts,
        open=waiting[OPEN],
        overdue=waiting[OVERDUE],
        unstamped=len(kickoffs),
        stamp_by=stamp_by,
        todo=todo,
    )


def _kickoffs_of_unstamped(track: TrackRecord) -> np.ndarray:
    anchors, proofs = track.gathered.anchors, track.proofs
    wanted = list(proofs.cosignatures.values())
    if anchors and anchors.wants_timestamps:
        wanted.append(proofs.stamps)
    sizes = [max((proof.size for proof in found), default=0) for found in wanted]
    covered = min(sizes, default=track.log.checkpoint.size)
    forecasts, bets, standing = track.gathered.forecasts, track.gathered.bets, track.tables
    rows = standing.forecast_standing["row"]
    rows = rows[(forecasts.columns["seq"] >= covered) & ~forecasts.columns["retrospective"]]
    last_word = np.maximum(bets.columns["seq"], standing.bet_standing.withdrawal_seq)
    uncovered = (last_word >= covered) & ~bets.columns["retrospective"]
    return np.append(track.facts.columns["kickoff"][rows], standing.bet_standing.kickoff[uncovered])
