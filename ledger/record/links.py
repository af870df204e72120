"""The topics under which a writer finds entries again. Reports never use them."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from ledger.football.clubs import stem
from ledger.football.matches import match_day
from ledger.log.store import Links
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
BLOCK = 256  # Fixtures this close in `seq` share a key, which spares a row for each forecast.


def at_home(club_stem: str) -> str:
    """Fixtures of a home club, by day."""
    return "h:" + club_stem


def by_model(model: str) -> str:
    """Forecasts, bets and seals of a model, by the block of their lowest fixture.

    Each is filed as `seq * BLOCK` plus that fixture's place in its block.
    """
    return "m:" + model


def spelling_of(model: str) -> str:
    """By `seq`, entries of the model that has this name in any letter case or width."""
    return "n:" + unicodedata.normalize("NFKC", model).casefold()


def cosigned_by(witness: str) -> str:
    """Cosignatures of a witness, by the size covered."""
    return "w:" + witness


def links_of(entries: Iterable[AnyEntry]) -> tuple[Links, list[tuple[str, int]]]:
    """Return the links that these entries add, and the (topic, key) pairs that they end."""
    added: Links = defaultdict(list)
    ended: list[tuple[str, int]] = []
    picks: dict[tuple[str, int], list[int]] = defaultdict(list)
    last_needing_proof = 0
    for entry in entries:
        seq = entry.seq
        if type(entry) is Forecast:  # Most are, and `match` takes longer than filing one.
            picks[entry.model, entry.fixture // BLOCK].append(seq * BLOCK + entry.fixture % BLOCK)
            continue
        match entry:
            case Fixture():
                day = match_day(entry.kickoff, entry.timed)
                added[at_home(stem(entry.home)), day].append(seq)
                added[FIXTURE_ON_DAY, day].append(seq)
                added[UNSETTLED, seq].append(seq)
            case Bet() | Sealed():
                block, place = divmod(min(fixtures_of(entry)), BLOCK)
                model = entry.model if isinstance(entry, Bet) else entry.cover.model
                picks[model, block].append(seq * BLOCK + place)
                if isinstance(entry, Sealed):
                    added[UNREVEALED, seq].append(seq)
            case Result() | Void():
                for fixture in entry.fixtures:
                    added[FOLLOW_UP, fixture].append(seq)
                    ended.append((UNSETTLED, fixture))
            case Reschedule():
                added[FOLLOW_UP, entry.fixture].append(seq)
            case Withdraw():
                added[FOLLOW_UP, entry.bet].append(seq)
                last_needing_proof = seq
            case Reveal():
                added[FOLLOW_UP, entry.opening.seq].append(seq)
                ended.append((UNREVEALED, entry.opening.seq))
            case Timestamp():
                added[TIMESTAMP, entry.size].append(seq)
            case Cosignature():
                added[cosigned_by(entry.witness), entry.size].append(seq)
            case Alias() | Anchors() | Upgrade():
                added[SETTING, 0].append(seq)
            case Trial():
                added[TRIAL, 0].append(seq)
            case Staking():
                added[STAKING, 0].append(seq)
    examples = {}
    for (model, block), marks in picks.items():
        added[by_model(model), block] = marks
        examples[model] = seq = marks[-1] // BLOCK
        last_needing_proof = max(last_needing_proof, seq)
    for model, seq in examples.items():
        added[spelling_of(model), seq].append(seq)
    if last_needing_proof:
        added[NEEDS_PROOF, last_needing_proof + 1].append(last_needing_proof)
    return added, ended
