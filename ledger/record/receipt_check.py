"""Checking a receipt: the same rules and grades as a whole record, on the few entries it holds."""

from collections.abc import Iterator
from os import PathLike

import msgspec

from ledger.errors import InputError, PrekickError, VerificationError
from ledger.football.markets import outcomes_of
from ledger.log.merkle import check_consistency, check_inclusion, leaf_hash
from ledger.log.notes import Checkpoint, Note, VerifierKey, from_base64
from ledger.record.entries import (
    CERTAIN,
    AnyEntry,
    Bet,
    Cosignature,
    Fixture,
    Forecast,
    Genesis,
    Reschedule,
    Reveal,
    Sealed,
    Timestamp,
    Withdraw,
    decode,
    fixtures_of,
)
from ledger.record.facts import LATE
from ledger.record.gathering import Gathered
from ledger.record.positions import Positions
from ledger.record.receipts import Receipt
from ledger.record.replay import VerifiedLog, check_signer
from ledger.record.rules import Book, broken_rule
from ledger.record.stored import read_genesis
from ledger.record.track import TrackRecord
from ledger.record.trust import Trust, read_roots, read_small_file
from ledger.record.verification import Verification, about, failed, proved_times, unproved_times
from ledger.record.wording import local_time

_IN_A_RECEIPT = (
    Genesis,
    Fixture,
    Reschedule,
    Forecast,
    Bet,
    Sealed,
    Withdraw,
    Reveal,
    Timestamp,
    Cosignature,
)


def verify_receipt(path: str | PathLike[str], trust: Trust) -> Verification:
    if trust.since is not None:
        raise InputError("A receipt cannot show that it extends a checkpoint. Drop --since.")
    try:
        track, subject = _check(_read(path), trust)
        tables = track.forecasts, track.bets
        if any((table["status"] == LATE).any() for table in tables):
            raise VerificationError("it was made after the kickoff in your source.", subject.seq)
    except VerificationError as error:
        return failed(error)
    checked = all(facts.answer and facts.answer.kind == "played" for facts in track.facts.values())
    not_proved = [
        *unproved_times(track),
        *([] if checked else ["The kickoff is the owner's word. Check it, or use --against."]),
        "Anything else in the ledger: the owner may also have revised, withdrawn or opposed this.",
    ]
    proved = [*_contents(track, subject), *proved_times(track)]
    return Verification(
        **about(track), ok=True, evidence=track.evidence, proved=proved, not_proved=not_proved
    )


def _read(path: str | PathLike[str]) -> Receipt:
    try:
        return msgspec.json.decode(read_small_file(path), type=Receipt)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise VerificationError(f"The receipt is malformed ({str(error)[:200]!r}).") from None


def _check(receipt: Receipt, trust: Trust) -> tuple[TrackRecord, Forecast | Bet | Sealed]:
    # 1. Entry 0 is there, and its key signed the checkpoint.
    if not receipt.entries:
        raise VerificationError("it is missing.", 0)
    note, genesis = (
        Note.parse(receipt.checkpoint.encode()),
        read_genesis(receipt.entries[0].body.encode()),
    )
    positions = Positions()
    book = Book(genesis.origin, {}, positions, positions.admitted.append)
    checkpoint = Checkpoint.parse(note.text)
    _admit(book, genesis)
    key = check_signer(note, genesis, VerifierKey.parse(trust.key) if trust.key else None)

    # 2. Each entry is in that tree, and they obey the rules.
    entries: list[AnyEntry] = []
    for included in receipt.entries:
        entry = decode(included.body.encode())
        if entries and entry.seq <= entries[-1].seq:
            raise VerificationError("it is out of order.", entry.seq)
        if not isinstance(entry, _IN_A_RECEIPT):
            raise VerificationError("it is of a kind that no receipt holds.", entry.seq)
        leaf, proof = leaf_hash(included.body.encode()), list(map(from_base64, included.proof))
        check_inclusion(leaf, entry.seq, checkpoint.size, proof, checkpoint.root)
        _admit(book, entry)
        entries.append(entry)
    subjects = [entry for entry in entries if isinstance(entry, Forecast | Bet | Sealed)]
    if len(subjects) != 1:
        raise VerificationError("A receipt is for exactly one forecast or bet.")
    subject = subjects[0]

    # 3. An opening is the one that was sealed.
    if receipt.opening:
        opened = decode(receipt.opening.body.encode())
        if not isinstance(opened, Forecast | Bet):
            raise VerificationError("The opening is not a forecast or bet.")
        _admit(book, Reveal(subject.seq, subject.prev, subject.at, receipt.opening.salt, opened))

    # 4. The trees that the outside evidence covers are earlier states of that tree.
    roots = {earlier.size: from_base64(earlier.root) for earlier in receipt.earlier}
    for earlier in receipt.earlier:
        proof = list(map(from_base64, earlier.proof))
        check_consistency(
            earlier.size, from_base64(earlier.root), checkpoint.size, checkpoint.root, proof
        )
    positions.shelve()
    gathered = Gathered()
    gathered([], entries)
    if any(proof.size not in roots for proof in gathered.proofs):
        raise VerificationError("The receipt lacks the tree that its evidence covers.")
    log = VerifiedLog(genesis, key, note, checkpoint, roots.__getitem__, book, positions.columns)
    gathered.finish(log)
    track = TrackRecord(log, gathered, trust, read_roots(trust.timestamp_roots))
    position = book.positions.get(subject.seq)
    return track, position.reveal.opening if position and position.reveal else subject


def _admit(book: Book, entry: AnyEntry) -> None:
    try:
        book.admit(entry)
    except PrekickError as error:
        raise broken_rule(error, entry.seq) from None


def _contents(track: TrackRecord, subject: Forecast | Bet | Sealed) -> Iterator[str]:
    named = []
    for facts in map(track.facts.__getitem__, fixtures_of(subject)):
        kickoff, timed = facts.kickoff_shown
        named.append(f"{facts.fixture.first} ({local_time(kickoff, timed=timed)})")
    if isinstance(subject, Forecast):
        chances = zip(outcomes_of(subject.market), subject.p, strict=True)
        what = ", ".join(f"{outcome} {p / CERTAIN:.1%}" for outcome, p in chances)
        what = f"{subject.model}'s {subject.market} forecast for {named[0]}: {what}"
    elif isinstance(subject, Bet):
        legs = zip(named, subject.legs, strict=True)
        what = "; ".join(f"{match}, {leg.pick} at {leg.odds}" for match, leg in legs)
        what = f"{subject.model}'s {'lay' if subject.lay else 'bet'} of {subject.stake} on {what}"
    else:
        risk = f", with {subject.cover.risk} at risk" if subject.cover.risk else ""
        what = f"a sealed pick by {subject.cover.model} on {'; '.join(named)}{risk}"
    yield f"Entry {subject.seq} of this signed ledger is {what}."
    position = track.log.book.positions.get(subject.seq)
    if position and position.withdrawal:
        yield f"The owner withdrew it, in entry {position.withdrawal.seq}."
