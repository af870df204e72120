"""The one set of rules. The writer admits each new entry through it; the verifier, every one."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

from ledger.errors import InputError, PrekickError, VerificationError
from ledger.football.matches import WINDOW_DAYS, match_day
from ledger.log.notes import Checkpoint, Note, VerifierKey, is_key_name
from ledger.record import seals
from ledger.record.entries import (
    FORMAT,
    AnyEntry,
    Bet,
    Cosignature,
    Fixture,
    Forecast,
    Genesis,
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
)
from ledger.record.states import FixtureState, Played, Position
from ledger.record.terms import check_bet, check_forecast, check_source, check_terms, check_time


class Book:
    """What the rules need to remember. A writer passes dictionaries that load on demand.

    Few bets are ever withdrawn, so each goes to `keep_bet`, for `positions` to find if one is.
    """

    def __init__(
        self,
        origin: str,
        fixtures: dict[int, FixtureState],
        positions: dict[int, Position],
        keep_bet: Callable[[Bet], None] = lambda _: None,
    ) -> None:
        self._keep_bet = keep_bet
        self.origin = origin
        self.fixtures = fixtures
        self.positions = positions
        self._checked_at: datetime | None = None

    def admit(self, entry: AnyEntry) -> None:
        """Take in the next entry, or raise InputError with the rule that it breaks."""
        if entry.at != self._checked_at or entry.at.tzinfo is not UTC:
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
        if len(seqs) == 1:
            return [self.fixture(seqs[0])]
        if len(set(seqs)) < len(seqs):
            raise InputError("The same fixture is named twice.")
        return [self.fixture(seq) for seq in seqs]

    def _genesis(self, entry: Genesis) -> None:
        if not 1 <= entry.format <= FORMAT:
            raise InputError(f"There is no format {entry.format}.")
        key = VerifierKey.parse(entry.key)
        if entry.seq != 0 or (key.name, str(key)) != (entry.origin, entry.key):
            raise InputError("Only entry 0 opens a ledger, with a key named as the ledger is.")
        if entry.predecessor:
            text = Note.parse(entry.predecessor.encode()).text
            earlier = Checkpoint.parse(text)
            if earlier.text != text or not earlier.size or not is_key_name(earlier.origin):
                raise InputError("The predecessor is not the checkpoint of a ledger.")

    def _upgrade(self, entry: Upgrade) -> None:
        raise InputError("An upgrade must raise the format version.")

    def _fixture(self, entry: Fixture) -> None:
        if entry.home == entry.away:
            raise InputError("A club cannot play itself.")
        self.fixtures[entry.seq] = FixtureState.of(entry)

    def _reschedule(self, entry: Reschedule) -> None:
        check_time(entry.kickoff)
        fixture = self.fixture(entry.fixture)
        if not fixture.may_move_to(entry.kickoff, entry.at):
            raise InputError(f"The kickoff of {fixture.first} cannot be moved there any more.")
        fixture.move(entry)

    def _forecast(self, entry: Forecast) -> None:
        check_forecast(entry)
        fixture = self.fixtures.get(entry.fixture) or self.fixture(entry.fixture)
        if not entry.retrospective:
            fixture.require_open(entry.at)

    def _bet(self, entry: Bet) -> None:
        check_bet(entry)
        if len(entry.legs) > 1:
            self._distinct(fixtures_of(entry))
        for leg in entry.legs:
            fixture = self.fixture(leg.fixture)
            if not entry.retrospective:
                fixture.require_open(entry.at)
        self._keep_bet(entry)

    def _sealed(self, entry: Sealed) -> None:
        cover = entry.cover
        if cover.risk is None:
            possible = len(cover.fixtures) == 1 and cover.families in _FORECAST_FAMILIES
        else:
            possible = len(cover.families) == len(cover.fixtures) and float(cover.risk) > 0
        if not possible:
            raise InputError("The seal's cover fits no forecast or bet.")
        for fixture in self._distinct(cover.fixtures):
            fixture.require_open(entry.at)
        self.positions[entry.seq] = Position.of(entry)

    def _reveal(self, entry: Reveal) -> None:
        position = self.position(entry.opening.seq)
        if not position.seal or position.reveal:
            raise InputError(f"Entry {entry.opening.seq} is not a closed seal.")
        check_time(entry.opening.at)
        check_terms(entry.opening)
        seals.check_opening(self.origin, position.seal, bytes.fromhex(entry.salt), entry.opening)
        position.reveal = entry

    def _withdraw(self, entry: Withdraw) -> None:
        position = self.position(entry.bet)
        if position.withdrawal:
            raise InputError(f"Bet {entry.bet} is already withdrawn.")
        if not position.is_forward_bet:
            raise InputError(
                f"Entry {entry.bet} is not a forward bet, and only those can be withdrawn."
            )
        for fixture in self._distinct(position.fixtures):
            if entry.at >= fixture.current.kickoff or fixture.first_result is not None:
                raise InputError(f"{fixture.first} has kicked off, so bet {entry.bet} stands.")
        position.withdrawal = entry

    def _result(self, entry: Result) -> None:
        fixtures = self._distinct(entry.fixtures)
        result = Played.of(entry, fixtures[0].first, self._checked_at or entry.at)
        if entry.source:
            check_source(entry.source)
        if entry.at < entry.kickoff:
            raise InputError(f"{result.match} has not kicked off yet, so it cannot have a result.")
        day = match_day(entry.kickoff, entry.timed)
        for fixture in fixtures:
            if abs(day - fixture.day) > WINDOW_DAYS:
                raise InputError(
                    f"That kickoff is over {WINDOW_DAYS} days from that of fixture {fixture.seq}. "
                    "Void the fixture: the rearranged match is a new one."
                )
            if fixture.first_result is not None and not entry.reason:
                raise InputError(
                    f"{fixture.first} already has a result. To correct it, give a --reason."
                )
        for fixture in fixtures:
            fixture.settle(result)

    def _void(self, entry: Void) -> None:
        if not entry.reason:
            raise InputError("A void needs a --reason.")
        if entry.source:
            check_source(entry.source)
        for fixture in self._distinct(entry.fixtures):
            fixture.ruling = entry

    def _proof(self, entry: Timestamp | Cosignature) -> None:
        if not 0 < entry.size <= entry.seq:
            raise InputError("A timestamp or cosignature can only cover entries before it.")

    def _trial(self, entry: Trial) -> None:
        check_time(entry.test_from)
        check_time(entry.test_to)
        if entry.test_to < entry.test_from:
            raise InputError("The trial's test period ends before it starts.")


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


def broken_rule(error: PrekickError, seq: int) -> VerificationError:
    """What would be a writer's bad input is, in a signed record, a failure."""
    return VerificationError(f"it breaks a rule. {error}", seq)
