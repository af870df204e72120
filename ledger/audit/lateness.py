"""Whether a bet was posted after kickoff. Nobody is accused if the sheet hints at another zone."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from ledger.audit.claims import ZONE, Clocks
from ledger.football.competitions import competition_zone
from ledger.football.matches import DAY, MatchReport, match_day
from ledger.record.wording import duration

HOUR = timedelta(hours=1)
NO_TIME = timedelta()
FURTHEST_ZONE = 13 * HOUR
"""How far New Zealand can be ahead of London."""
_SHORTEST_MATCH = timedelta(minutes=105)
_HALF_HOUR = HOUR / 2
_ASSUMPTION = (
    f"That takes the sheet's times as {ZONE}, since nothing in it suggests another zone. "
    "--timezone names another, and one far enough east would clear the bet."
)


class Timing(NamedTuple):
    """A row's own times, and its match in the results."""

    posted: datetime | None
    kickoff: tuple[datetime, bool] | None
    settled: datetime | None
    """Only for a bet that ran to the final whistle."""
    report: MatchReport | None
    may_have_lost: bool = True
    """False for a bet that won or was void."""


class Late(NamedTuple):
    detail: str
    sure: bool


class Timekeeper:
    """Learns how far ahead of London a sheet's clock may be, from the matches that it dates."""

    def __init__(self, clocks: Clocks, rows: Sequence[Timing], total: int) -> None:
        self._clocks = clocks
        self._same_clock = clocks.posted_zoned == clocks.kickoff_zoned
        # Some programs fill the posted column with the kickoff.
        copies = sum(bool(row.kickoff and row.kickoff[0] == row.posted) for row in rows)
        self._grace = timedelta(seconds=1) if 3 * copies > total > 1 else NO_TIME
        timed = [(row, row.report) for row in rows if row.report and row.report.match.timed]
        self._ahead = self._offset(timed)
        self._assumed = self._ahead is None and not clocks.foreign_money and _looks_british(timed)

    def judge(self, row: Timing) -> Late | None:
        posted, report = row.posted, row.report
        if posted is None:
            return None
        own = theirs = None
        if row.kickoff:
            kickoff, timed = row.kickoff
            doubt = NO_TIME if timed and self._same_clock else FURTHEST_ZONE
            own = self._late(posted - kickoff - (NO_TIME if timed else DAY), doubt)
        if report:
            gap = posted - (self._ahead or NO_TIME) - report.match.surely_started
            # Most of Europe is an hour ahead, and many tips go out in the hour before kickoff.
            unknown = HOUR if self._assumed else FURTHEST_ZONE * (self._ahead is None)
            doubt = HOUR * report.zone_inferred + unknown
            if self._ahead is not None and report.match.timed and gap < -doubt:
                return None  # The match started later than the sheet says.
            theirs = self._late(gap, doubt)
            if theirs and theirs.sure and self._assumed and gap < FURTHEST_ZONE:
                theirs = Late(f"{theirs.detail} {_ASSUMPTION}", True)
        return own if own and (own.sure or not theirs) else theirs

    def _late(self, gap: timedelta, doubt: timedelta) -> Late | None:
        if gap < self._grace:
            return None
        if not self._clocks.shows_posting:
            return Late(
                f"The row was created {duration(gap)} after kickoff. If that is when the "
                "bet was made, use --column logged=HEADER.",
                False,
            )
        if gap < doubt:
            return Late(
                f"It may have been posted {duration(gap)} after kickoff, but a time zone could "
                "explain that. --timezone names the sheet's.",
                False,
            )
        return Late(f"Posted {duration(gap)} after kickoff." if gap else "Posted at kickoff.", True)

    def _offset(self, timed: list[tuple[Timing, MatchReport]]) -> timedelta | None:
        if self._same_clock:
            gaps = Counter(
                row.kickoff[0] - report.match.kickoff
                for row, report in timed
                if row.kickoff and row.kickoff[1]
            )
            for gap, count in gaps.most_common(1):
                # People write GMT all summer, but a named zone is never further out than that.
                is_zone = (
                    gap in (NO_TIME, HOUR) if self._clocks.posted_zoned else not gap % _HALF_HOUR
                )
                if is_zone and 2 * count > gaps.total():
                    # Zones change their clocks on different days, or not at all.
                    shifts = gap + HOUR in gaps and (gap or gaps[gap + HOUR] > 1)
                    return gap + HOUR if shifts else gap
        if self._clocks.posted_zoned:
            return NO_TIME
        # A bet on the result is not settled before the final whistle, which bounds the offset.
        waits = sorted(
            row.settled - report.match.kickoff - _SHORTEST_MATCH
            for row, report in timed
            if row.settled and not self._clocks.settled_zoned
        )
        has_clock_times = any(row.settled and row.settled.minute for row, _ in timed)
        if waits and has_clock_times and abs(wait := waits[len(waits) // 2]) < FURTHEST_ZONE:
            return max(wait // _HALF_HOUR * _HALF_HOUR, NO_TIME)
        return None


def _looks_british(timed: list[tuple[Timing, MatchReport]]) -> bool:
    """Tell whether the matches and dates give no sign of a clock that is ahead of London's."""
    abroad = redated = 0
    seemingly_late = []
    for row, report in timed:
        match = report.match
        abroad += bool(match.competition) and competition_zone(match.competition) != ZONE
        if row.kickoff:
            redated += row.kickoff[1] or match_day(*row.kickoff) > match.day
        if row.posted and NO_TIME <= row.posted - match.kickoff < FURTHEST_ZONE:
            seemingly_late.append(row.may_have_lost)
    # A clock makes winners and losers look late alike, and often most bets. A cheat adds winners.
    late = len(seemingly_late)
    is_habit = (late > 1 and any(seemingly_late)) or (late > 2 and 2 * late > len(timed))
    return not is_habit and 2 * abroad <= len(timed) and 10 * redated <= len(timed)
