"""A ledger file as its owner's commands see it: through the indexes, under a checked root."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar, cast

import msgspec

from ledger.errors import InputError, UnavailableError, VerificationError
from ledger.football.clubs import Clubs
from ledger.log.notes import VerifierKey
from ledger.log.store import Store
from ledger.record import links
from ledger.record.entries import (
    FORMAT,
    Alias,
    Anchors,
    AnyEntry,
    Bet,
    Fixture,
    Forecast,
    Genesis,
    Reschedule,
    Result,
    Reveal,
    Sealed,
    Void,
    Withdraw,
    decode,
    decode_all,
)
from ledger.record.rules import Book, broken_rule
from ledger.record.states import FixtureState, Played, Position

T = TypeVar("T")


class _Version(msgspec.Struct):
    kind: str
    format: int


def newer_format(body: bytes) -> UnavailableError | None:
    """Return the error for an entry that starts a format which this release does not know."""
    try:
        version = msgspec.json.decode(body, type=_Version)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    if version.kind not in ("genesis", "upgrade") or version.format <= FORMAT:
        return None
    return UnavailableError(
        f"This record uses format {version.format}, and this prekick knows formats up to "
        f"{FORMAT}, so it can neither check it nor add to it. Upgrade prekick."
    )


def read_genesis(body: bytes) -> Genesis:
    if error := newer_format(body):
        raise error
    return opening_entry(decode(body, 0))


def opening_entry(entry: AnyEntry) -> Genesis:
    if not isinstance(entry, Genesis):
        raise VerificationError("it does not open a ledger.", 0)
    return entry


def read_back(bodies: list[bytes]) -> list[AnyEntry]:
    """Read new entries as the verifier will, so that no write can break a ledger."""
    try:
        return _decoded(bodies)
    except VerificationError as error:
        raise InputError(f"That cannot be recorded: {error.reason}") from None


def _decoded(bodies: list[bytes]) -> list[AnyEntry]:
    return (bodies and decode_all(bodies)) or [decode(body) for body in bodies]


class _OnDemand(dict[int, T]):
    def __init__(self, load: Callable[[int], T]) -> None:
        self._load = load

    def __missing__(self, seq: int) -> T:
        self[seq] = value = self._load(seq)
        return value


class Stored:
    """Use it inside one of the store's transactions."""

    def __init__(self, store: Store) -> None:
        self.store = store
        (self.genesis_body,) = store.bodies(0, 1)
        self.genesis = read_genesis(self.genesis_body)
        self.key = VerifierKey.parse(self.genesis.key)
        self.note, self.checkpoint = store.checked_head(self.key)
        self._spellings: dict[str, str] = {}
        self._blocks: dict[tuple[str, int], dict[int, list[int]]] = {}
        self._settings = []
        for body in store.linked(links.SETTING):
            if error := newer_format(body):
                raise error
            self._settings.append(decode(body))
        fixtures, positions = _OnDemand(self._load_fixture), _OnDemand(self._load_position)
        self.book = Book(self.genesis.origin, fixtures, positions)

    @cached_property
    def clubs(self) -> Clubs:
        return Clubs(self.aliases)

    @property
    def aliases(self) -> list[tuple[str, str]]:
        return [(entry.name, entry.club) for entry in self._settings if isinstance(entry, Alias)]

    @property
    def anchors(self) -> Anchors | None:
        return next((e for e in reversed(self._settings) if isinstance(e, Anchors)), None)

    @property
    def witnesses_ever(self) -> set[str]:
        settings = (entry for entry in self._settings if isinstance(entry, Anchors))
        return {witness.key for anchors in settings for witness in anchors.witnesses}

    def model_named(self, name: str) -> str:
        """Return a model's name as first spelt, so that a change of case makes no new one."""
        topic = links.spelling_of(name)
        if topic not in self._spellings:
            first = next(map(self.entry, self.store.keys(topic, limit=1)), None)
            named = first.cover if isinstance(first, Sealed) else first
            self._spellings[topic] = getattr(named, "model", name)
        return self._spellings[topic]

    def entry(self, seq: int) -> AnyEntry | None:
        if not 0 <= seq < self.checkpoint.size:
            return None
        return decode(self.store.bodies(seq, seq + 1)[0], seq)

    def result(self, played: Played) -> Result:
        """Return the whole entry of a result that an earlier write added."""
        return cast(Result, self.entry(played.seq))

    def linked(self, topic: str, key: int | None = None, last: int | None = None) -> list[AnyEntry]:
        """Return a topic's entries: all, those under `key`, or those from `key` to `last`."""
        if key is None:
            return _decoded(self.store.linked(topic))
        return _decoded(self.store.linked(topic, (key, key if last is None else last)))

    def of_model(self, model: str, fixture: int) -> list[Forecast | Bet | Sealed]:
        """Return a model's entries whose lowest fixture this is, from before any new write."""
        block, place = divmod(fixture, links.BLOCK)
        if (model, block) not in self._blocks:
            by_place = self._blocks[model, block] = defaultdict[int, list[int]](list)
            for mark in self.store.listed(links.by_model(model), block):
                by_place[mark % links.BLOCK].append(mark // links.BLOCK)
        entries = map(self.entry, self._blocks[model, block].get(place, ()))
        return [entry for entry in entries if isinstance(entry, Forecast | Bet | Sealed)]

    def fixtures(self, topic: str, first: int | None = None, last: int = 0) -> list[FixtureState]:
        """Return the fixtures linked to a topic, each with what has since been said of it."""
        known = self.book.fixtures
        return [
            known.get(entry.seq) or known.setdefault(entry.seq, self._follow(entry))
            for entry in self.linked(topic, first, last)
            if isinstance(entry, Fixture)
        ]

    def _load_fixture(self, seq: int) -> FixtureState:
        entry = self.entry(seq)
        if not isinstance(entry, Fixture):
            raise KeyError(seq)
        return self._follow(entry)

    def _follow(self, entry: Fixture) -> FixtureState:
        latest: AnyEntry = entry
        try:
            fixture = FixtureState.of(entry)
            for latest in self.linked(links.FOLLOW_UP, entry.seq):
                if isinstance(latest, Reschedule):
                    fixture.move(latest)
                elif isinstance(latest, Result):
                    fixture.settle(Played.of(latest, fixture.first, latest.at))
                elif isinstance(latest, Void):
                    fixture.ruling = latest
        except InputError as error:
            raise broken_rule(error, latest.seq) from None
        return fixture

    def _load_position(self, seq: int) -> Position:
        entry = self.entry(seq)
        if not isinstance(entry, Bet | Sealed):
            raise KeyError(seq)
        position = Position.of(entry)
        for later in self.linked(links.FOLLOW_UP, seq):
            if isinstance(later, Withdraw):
                position.withdrawal = later
            elif isinstance(later, Reveal):
                position.reveal = later
        return position
