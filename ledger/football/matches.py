"""A match, and what a source says about it."""

from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct

from ledger.football.markets import Quote
from ledger.football.picks import Pick

# No pairing repeats within this many UTC calendar days, so it identifies a match.
WINDOW_DAYS = 2
DAY = timedelta(days=1)
_HALF_DAY = DAY / 2

Status = Literal["scheduled", "played", "postponed", "cancelled", "abandoned", "awarded"]
NOT_PLAYED: frozenset[Status] = frozenset({"postponed", "cancelled", "abandoned", "awarded"})


def match_day(kickoff: datetime, timed: bool) -> int:
    """Return the UTC day as an ordinal. A bare date is a local midnight, so its noon decides."""
    return (kickoff if timed else kickoff + _HALF_DAY).toordinal()


class Match(Struct, frozen=True, gc=False):
    """Two clubs and a UTC kickoff. If not `timed`, `kickoff` is the start of the local day."""

    home: str
    away: str
    kickoff: datetime
    timed: bool = True
    competition: str = ""

    @property
    def day(self) -> int:
        return match_day(self.kickoff, self.timed)

    @property
    def surely_started(self) -> datetime:
        """The first moment at which the match is known to have kicked off."""
        return self.kickoff if self.timed else self.kickoff + DAY

    def __str__(self) -> str:
        return f"{self.home} v {self.away}"


class MatchReport(Struct, frozen=True):
    """One row of a fixtures or results source."""

    match: Match
    line: int
    status: Status = "scheduled"
    goals: tuple[int, int] | None = None
    """The 90-minute score, present exactly when `status` is played."""
    half_time: tuple[int, int] | None = None
    season: str = ""
    """Equal for rows of one season of one competition; empty if the source does not tell."""
    doubt: str = ""
    """Why the score must not be applied unseen, such as a result letter that contradicts it."""
    closing: tuple[Quote, ...] = ()
    """The benchmark's closing prices, at most one quote for each market."""
    early: tuple[Quote, ...] = ()
    """1X2 prices from before the close, one quote for each book that the source lists."""
    best: dict[Pick, float] = {}
    """The best price listed for each pick, early or closing."""
    xg: tuple[float, float] | None = None
    shots_on_target: tuple[int, int] | None = None
    zone_inferred: bool = False
    """The source names no time zone, so its kickoff time may be an hour out."""
    zone_assumed: bool = False
    """Nothing in the source tells its zone, so its kickoff was read in the reader's default."""
