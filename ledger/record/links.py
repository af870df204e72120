"""The topics under which a writer finds entries again. Reports never use them."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from ledger.football.clubs import stem
from ledger.football.matches import match_day
from ledger.log.store import Link
from ledger.record.entries import (
    Alias,
    Anchors,
    AnyEntry,
    Bet,
    Cosignature,
    Fixture,
    Forecast,
    Reschedule,
    Result,
    Reveal,
    Sealed,
    Staking,
    Timestamp,
    Trial,
    Upgrade,
    Void,
    Withdraw,
    fixtures_of,
)

SETTING = "setting"  # Aliases, anchors and upgrades.
TRIAL = "trial"
STAKING = "staking"
FIXTURE_ON_DAY = "day"
UNSETTLED = "open"  # By fixture, until it has a result or void.
UNREVEALED = "sealed"  # By seal, until it is revealed.
FOLLOW_UP = "after"  # By the fixture, bet or seal that the entry says more about.
NEEDS_PROOF = "unproven"  # By the size that a proof must reach.
TIMESTAMP = "timestamp"  # By the size covered.


def at_home(club_stem: str) -> str:
    """Fixtures of a home club, by day."""
    return "h:" + club_stem


@lru_cache(maxsize=1024)
def by_model(model: str) -> str:
    """Forecasts, bets and seals of a model, by their lowest fixture."""
    return "m:" + model


def spelling_of(model: str) -> str:
    """By `seq`, entries of the model that has this name in any letter case or width."""
    return "n:" + unicodedata.normalize("NFKC", model).casefold()


def cosigned_by(witness: str) -> str:
    """Cosignatures of a witness, by the size covered."""
    return "w:" + witness


def links_of(entries: Iterable[AnyEntry]) -> tuple[list[Link], list[tuple[str, int]]]:
    """Return the links that these entries add, and the (topic, key) pairs that they end."""
    added: list[Link] = []
    ended: list[tuple[str, int]] = []
    last_needing_proof = None
    models: dict[str, int] = {}
    for entry in entries:
        seq = entry.seq
        match entry:
            case Forecast():
                added.append((by_model(entry.model), entry.fixture, seq))
                last_needing_proof = models[entry.model] = seq
            case Fixture():
                day = match_day(entry.kickoff, entry.timed)
                added.append((at_home(stem(entry.home)), day, seq))
                added += (FIXTURE_ON_DAY, day, seq), (UNSETTLED, seq, seq)
            case Bet():
                added.append((by_model(entry.model), min(fixtures_of(entry)), seq))
                last_needing_proof = models[entry.model] = seq
            case Sealed():
                added.append((by_model(entry.cover.model), min(entry.cover.fixtures), seq))
                added.append((UNREVEALED, seq, seq))
                last_needing_proof = models[entry.cover.model] = seq
            case Result() | Void():
                added += ((FOLLOW_UP, fixture, seq) for fixture in entry.fixtures)
                ended += ((UNSETTLED, fixture) for fixture in entry.fixtures)
            case Reschedule():
                added.append((FOLLOW_UP, entry.fixture, seq))
            case Withdraw():
                added.append((FOLLOW_UP, entry.bet, seq))
                last_needing_proof = seq
            case Reveal():
                added.append((FOLLOW_UP, entry.opening.seq, seq))
                ended.append((UNREVEALED, entry.opening.seq))
            case Timestamp():
                added.append((TIMESTAMP, entry.size, seq))
            case Cosignature():
                added.append((cosigned_by(entry.witness), entry.size, seq))
            case Alias() | Anchors() | Upgrade():
                added.append((SETTING, 0, seq))
            case Trial():
                added.append((TRIAL, 0, seq))
            case Staking():
                added.append((STAKING, 0, seq))
    added += ((spelling_of(model), seq, seq) for model, seq in models.items())
    if last_needing_proof is not None:
        added.append((NEEDS_PROOF, last_needing_proof + 1, last_needing_proof))
    return added, ended
