"""What the rules remember of a fixture, bet or seal. Each may be held a million times."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache

from msgspec import Struct, structs

from ledger.errors import InputError
from ledger.football.markets import Quote
from ledger.football.matches import WINDOW_DAYS, Match, match_day
from ledger.record.entries import (
    Bet,
    Fixture,
    Reschedule,
    Result,
    Reveal,
    Sealed,
    Void,
    Withdraw,
    fixtures_of,
)
from ledger.record.terms import check_time, checked_quotes, checked_text

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Played(Struct, gc=False):
    """A result, without what only its own entry needs."""

    seq: int
    at: datetime
    match: Match
    goals: tuple[int, int]
    closing: tuple[Quote, ...]
    reason: str

    @classmethod
    def of(cls, entry: Result, fixture: Match, at: datetime) -> "Played":
        """Results of one write share `at`, and most can share their match with the fixture."""
        check_time(entry.kickoff)
        match = Match(entry.home, entry.away, entry.kickoff, entry.timed, entry.competition)
        return cls(
            entry.seq,
            at,
            fixture if match == fixture else _checked_match(entry)[0],
            _shared(entry.goals),
            checked_quotes(entry.closing),
            entry.reason,
        )


class FixtureState(Struct, gc=False):
    """A fixture and what has since been said of it."""

    seq: int
    first: Match
    """As first recorded. This is its identity, whatever becomes of the kickoff."""
    day: int
    """That of `first`."""
    current: Match
    ruling: Played | Void | None = None
    first_result: int | None = None

    @classmethod
    def of(cls, entry: Fixture) -> "FixtureState":
        check_time(entry.kickoff)
        match, day = _checked_match(entry)
        return cls(entry.seq, match, day, match)

    def move(self, entry: Reschedule) -> None:
        self.current = structs.replace(self.first, kickoff=entry.kickoff, timed=True)

    def settle(self, result: Played) -> None:
        self.ruling = result
        if self.first_result is None:
            self.first_result = result.seq

    def require_open(self, at: datetime) -> None:
        if at >= self.current.kickoff:
            raise InputError(f"It was made at or after the kickoff of {self.current}.")

    def may_move_to(self, kickoff: datetime, at: datetime) -> bool:
        """A kickoff can be corrected within the window, but not put off once it has passed."""
        return (
            self.first_result is None
            and abs(match_day(kickoff, True) - self.day) <= WINDOW_DAYS
            and (at < self.current.surely_started or kickoff <= self.current.kickoff)
        )


class Position(Struct, gc=False):
    """A bet or a seal: what a later entry can withdraw or reveal."""

    fixtures: tuple[int, ...]
    is_forward_bet: bool
    seal: Sealed | None = None
    """Without its box, which is most of it and which only the owner opens."""
    withdrawal: Withdraw | None = None
    reveal: Reveal | None = None

    @classmethod
    def of(cls, entry: Bet | Sealed) -> "Position":
        if isinstance(entry, Bet):
            return cls(fixtures_of(entry), not entry.retrospective)
        cover = entry.cover
        return cls(cover.fixtures, cover.risk is not None, structs.replace(entry, box=""))


def _checked_match(entry: Fixture | Result) -> tuple[Match, int]:
    """Return the match and its day."""
    home, away = checked_text(entry.home), checked_text(entry.away)
    # By its seconds, since hashing a time in a zone costs twice as much as converting it.
    kickoff, day = _kickoff_and_day(entry.kickoff.timestamp(), entry.timed)
    return Match(home, away, kickoff, entry.timed, checked_text(entry.competition)), day


@lru_cache(maxsize=4096)
def _kickoff_and_day(seconds: float, timed: bool) -> tuple[datetime, int]:
    kickoff = _EPOCH + timedelta(seconds=seconds)
    return kickoff, match_day(kickoff, timed)


@lru_cache(maxsize=1024)
def _shared(goals: tuple[int, int]) -> tuple[int, int]:
    return goals
