"""The one set of rules. The writer admits each new entry through it; the verifier, every one."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache
from sys import intern
from typing import Any

from msgspec import Struct, structs

from ledger.errors import InputError
from ledger.football.markets import picks_of
from ledger.football.matches import WINDOW_DAYS, Match, match_day
from ledger.log.notes import Checkpoint, Note, VerifierKey
from ledger.record import seals
from ledger.record.entries import (
    AnyEntry,
    Bet,
    Cosignature,
    Fixture,
    Forecast,
    Genesis,
    Prices,
    Reschedule,
    Result,
    Reveal,
    Sealed,
    Timestamp,
    Trial,
    Upgrade,
    Void,
    Withdraw,
    fixtures_of,
    match_of,
)
from ledger.record.terms import check_bet, check_forecast, check_odds, check_time


class FixtureState(Struct, gc=False):
    """A fixture and what has since been said of it."""

    seq: int
    first: Match
    """As first recorded. This is its identity, whatever becomes of the kickoff."""
    current: Match
    ruling: Result | Void | None = None
    first_result: int | None = None

    @classmethod
    def of(cls, entry: Fixture) -> "FixtureState":
        # A million fixtures name a few hundred clubs, so each name is kept once.
        home, away, competition = intern(entry.home), intern(entry.away), intern(entry.competition)
        match = Match(home, away, _shared(entry.kickoff), entry.timed, competition)
        return cls(entry.seq, match, match)

    def apply(self, entry: Reschedule | Result | Void) -> None:
        if isinstance(entry, Reschedule):
            self.current = structs.replace(self.first, kickoff=entry.kickoff, timed=True)
            return
        self.ruling = entry
        if isinstance(entry, Result) and self.first_result is None:
            self.first_result = entry.seq

    def may_move_to(self, kickoff: datetime, at: datetime) -> bool:
        """A kickoff can be corrected within the window, but not put off once it has passed."""
        return (
            self.first_result is None
            and abs(match_day(kickoff, True) - self.first.day) <= WINDOW_DAYS
            and (at < self.current.surely_started or kickoff <= self.current.kickoff)
        )


class Position(Struct, gc=False):
    """A bet or a seal: what a later entry can withdraw or reveal."""

    entry: Bet | Sealed
    withdrawal: Withdraw | None = None
    reveal: Reveal | None = None

    @property
    def known(self) -> Forecast | Bet | Sealed:
        """As much of the entry as is public."""
        return self.reveal.opening if self.reveal else self.entry


class Book:
    """What the rules need to remember. A writer passes dictionaries that load on demand."""

    def __init__(
        self, origin: str, fixtures: dict[int, FixtureState], positions: dict[int, Position]
    ) -> None:
        self.origin = origin
        self.fixtures = fixtures
        self.positions = positions
        self._checked_at: datetime | None = None

    def admit(self, entry: AnyEntry) -> None:
        """Take in the next entry, or raise InputError with the rule that it breaks."""
        if entry.at != self._checked_at or entry.at.tzinfo is not self._checked_at.tzinfo:
            check_time(entry.at)
            self._checked_at = entry.at
        if rule := _RULES.get(type(entry)):
            rule(self, entry)

    def fixture(self, seq: int) -> FixtureState:
        try:
            return self.fixtures[seq]
        except KeyError:
            raise InputError(f"Entry {seq} is not a fixture. `prekick list` shows them.") from None

    def position(self, seq: int) -> Position:
        try:
            return self.positions[seq]
        except KeyError:
            raise InputError(
                f"Entry {seq} is not a bet or a seal. `prekick list` shows them. "
                "A forecast is not withdrawn: record a revision."
            ) from None

    def _distinct(self, seqs: Sequence[int]) -> list[FixtureState]:
        if len(set(seqs)) < len(seqs):
            raise InputError("The same fixture is named twice.")
        return [self.fixture(seq) for seq in seqs]

    def _genesis(self, entry: Genesis) -> None:
        if entry.seq != 0 or entry.format < 1 or VerifierKey.parse(entry.key).name != entry.origin:
            raise InputError("Only entry 0 opens a ledger, with a key named as the ledger is.")
        if entry.predecessor:
            Checkpoint.parse(Note.parse(entry.predecessor.encode()).text)

    def _upgrade(self, entry: Upgrade) -> None:
        raise InputError("An upgrade must raise the format version.")

    def _fixture(self, entry: Fixture) -> None:
        check_time(entry.kickoff)
        if entry.home == entry.away:
            raise InputError("A club cannot play itself.")
        self.fixtures[entry.seq] = FixtureState.of(entry)

    def _reschedule(self, entry: Reschedule) -> None:
        check_time(entry.kickoff)
        fixture = self.fixture(entry.fixture)
        if not fixture.may_move_to(entry.kickoff, entry.at):
            raise InputError(f"The kickoff of {fixture.first} cannot be moved there any more.")
        fixture.apply(entry)

    def _forecast(self, entry: Forecast) -> None:
        check_forecast(entry)
        match = (self.fixtures.get(entry.fixture) or self.fixture(entry.fixture)).current
        if entry.at >= match.kickoff and not entry.retrospective:
            raise _too_late(match)

    def _bet(self, entry: Bet) -> None:
        check_bet(entry)
        if entry.retrospective:
            self._distinct(fixtures_of(entry))
        else:
            self._require_not_started(fixtures_of(entry), entry.at)
        self.positions[entry.seq] = Position(entry)

    def _sealed(self, entry: Sealed) -> None:
        cover = entry.cover
        if cover.risk is None:
            possible = len(cover.fixtures) == 1 and cover.families in _FORECAST_FAMILIES
        else:
            possible = len(cover.families) == len(cover.fixtures) and float(cover.risk) > 0
        if not possible:
            raise InputError("The seal's cover fits no forecast or bet.")
        self._require_not_started(cover.fixtures, entry.at)
        self.positions[entry.seq] = Position(entry)

    def _reveal(self, entry: Reveal) -> None:
        position = self.position(entry.opening.seq)
        if not isinstance(position.entry, Sealed) or position.reveal:
            raise InputError(f"Entry {entry.opening.seq} is not a closed seal.")
        check_time(entry.opening.at)
        if isinstance(entry.opening, Bet):
            check_bet(entry.opening)
        else:
            check_forecast(entry.opening)
        seals.check_opening(self.origin, position.entry, bytes.fromhex(entry.salt), entry.opening)
        position.reveal = entry

    def _withdraw(self, entry: Withdraw) -> None:
        position = self.position(entry.bet)
        bet = position.entry
        if position.withdrawal:
            raise InputError(f"Bet {entry.bet} is already withdrawn.")
        if bet.retrospective if isinstance(bet, Bet) else bet.cover.risk is None:
            raise InputError(
                f"Entry {entry.bet} is not a forward bet, and only those can be withdrawn."
            )
        for fixture in self._distinct(fixtures_of(bet)):
            if entry.at >= fixture.current.kickoff or fixture.first_result is not None:
                raise InputError(f"{fixture.first} has kicked off, so bet {entry.bet} stands.")
        position.withdrawal = entry

    def _result(self, entry: Result) -> None:
        check_time(entry.kickoff)
        day, fixtures = match_day(entry.kickoff, entry.timed), self._distinct(entry.fixtures)
        if entry.at < entry.kickoff:
            raise InputError(
                f"{match_of(entry)} has not kicked off yet, so it cannot have a result."
            )
        _check_prices(entry)
        for fixture in fixtures:
            if abs(day - fixture.first.day) > WINDOW_DAYS:
                raise InputError(
                    f"That kickoff is over {WINDOW_DAYS} days from that of fixture {fixture.seq}. "
                    "Void the fixture: the rearranged match is a new one."
                )
            if fixture.first_result is not None and not entry.reason:
                raise InputError(
                    f"{fixture.first} already has a result. To correct it, give a --reason."
                )
        kept = _compact(entry)
        for fixture in fixtures:
            fixture.apply(kept)

    def _void(self, entry: Void) -> None:
        if not entry.reason:
            raise InputError("A void needs a --reason.")
        for fixture in self._distinct(entry.fixtures):
            fixture.apply(entry)

    def _proof(self, entry: Timestamp | Cosignature) -> None:
        if not 0 < entry.size <= entry.seq:
            raise InputError("A timestamp or cosignature can only cover entries before it.")

    def _trial(self, entry: Trial) -> None:
        check_time(entry.test_from)
        check_time(entry.test_to)
        if entry.test_to < entry.test_from:
            raise InputError("The trial's test period ends before it starts.")

    def _require_not_started(self, seqs: Sequence[int], at: datetime) -> None:
        for fixture in self._distinct(seqs):
            if at >= fixture.current.kickoff:
                raise _too_late(fixture.current)


_FORECAST_FAMILIES = (("1x2",), ("total",), ("btts",))
_RULES: dict[type, Callable[[Book, Any], None]] = {
    Genesis: Book._genesis,
    Upgrade: Book._upgrade,
    Fixture: Book._fixture,
    Reschedule: Book._reschedule,
    Forecast: Book._forecast,
    Bet: Book._bet,
    Sealed: Book._sealed,
    Reveal: Book._reveal,
    Withdraw: Book._withdraw,
    Result: Book._result,
    Void: Book._void,
    Timestamp: Book._proof,
    Cosignature: Book._proof,
    Trial: Book._trial,
}


def _too_late(match: Match) -> InputError:
    return InputError(f"It was made at or after the kickoff of {match}.")


def _compact(result: Result) -> Result:
    """Return a result in half the memory, with each repeated value kept once and no `prev`."""
    closing = [
        Prices(intern(p.market), intern(p.book), tuple(map(intern, p.odds))) for p in result.closing
    ]
    return structs.replace(
        result,
        prev="",
        at=_shared(result.at),
        kickoff=_shared(result.kickoff),
        goals=_shared(result.goals),
        home=intern(result.home),
        away=intern(result.away),
        competition=intern(result.competition),
        closing=tuple(closing),
        source=_shared(result.source),
    )


@lru_cache(maxsize=1024)
def _shared(value: Any) -> Any:
    return value


def _check_prices(result: Result) -> None:
    if len({prices.market for prices in result.closing}) < len(result.closing):
        raise InputError("A result quotes one market twice.")
    for prices in result.closing:
        if len(prices.odds) != len(picks_of(prices.market)):
            raise InputError(
                f"The closing prices for {prices.market} are not one for each outcome."
            )
        for odds in prices.odds:
            check_odds(odds)
