"""The check of a record's own integrity. It reads top to bottom as the list in docs/format.md."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from ledger.errors import InputError, PrekickError, UnavailableError, VerificationError
from ledger.log.merkle import MemoryTree, leaf_hashes
from ledger.log.notes import Checkpoint, Note, VerifierKey
from ledger.record.entries import NO_PREVIOUS, AnyEntry, Genesis, decode, decode_all
from ledger.record.positions import BetColumns, Positions
from ledger.record.rules import Book, broken_rule
from ledger.record.snapshots import Snapshot
from ledger.record.stored import newer_format, opening_entry
from ledger.sources.times import time_zone
from ledger.sources.watching import watched

Listener = Callable[[list[bytes], list[AnyEntry]], None]
"""Sees each batch that has passed the rules. Nothing is verified until `replay` returns."""


class NewerFormatError(UnavailableError):
    """The entries cannot be read, but their tree can still be held to an earlier checkpoint."""

    def __init__(self, message: str, checkpoint: Checkpoint, root_at: Callable[[int], bytes]):
        super().__init__(message)
        self.checkpoint, self.root_at = checkpoint, root_at


class VerifiedLog(NamedTuple):
    genesis: Genesis
    key: VerifierKey
    note: Note
    checkpoint: Checkpoint
    root_at: Callable[[int], bytes]
    book: Book
    bets: BetColumns

    @property
    def id(self) -> bytes:
        return self.root_at(1)

    def checkpoint_at(self, size: int) -> Checkpoint:
        return Checkpoint(self.checkpoint.origin, size, self.root_at(size))


def replay(
    snapshot: Snapshot, expected_key: str | None = None, listener: Listener | None = None
) -> VerifiedLog:
    """Check every entry and the checkpoint. Raise VerificationError at the first fault."""
    expected = None if expected_key is None else VerifierKey.parse(expected_key)
    # 1. The checkpoint is a well-formed signed note.
    note = Note.parse(snapshot.note)
    checkpoint = Checkpoint.parse(note.text)

    # 2. Each entry is canonical, is chained to the one before, and obeys the rules.
    chain, tree = _Chain(checkpoint), MemoryTree()
    for bodies in watched(snapshot.batches, "Verifying", checkpoint.size, len):
        leaves = leaf_hashes(bodies)
        entries = chain.follow(bodies, leaves)
        tree.extend(leaves)
        if tree.size > checkpoint.size:
            raise VerificationError("it stands beyond the signed checkpoint.", checkpoint.size)
        if listener and not chain.newer:
            listener(bodies, entries)

    # 3. The entries are exactly those that the checkpoint covers.
    if tree.size < checkpoint.size or not tree.size:
        raise VerificationError(
            f"it is missing: the checkpoint covers {checkpoint.size:,} entries.", tree.size
        )
    if tree.root(tree.size) != checkpoint.root:
        raise VerificationError(
            "it, or the whole chain up to it, is not what the checkpoint was signed over.",
            chain.seq if chain.newer else tree.size - 1,
        )

    # 4. The checkpoint is signed by the key in entry 0, which is the key that the reader expects.
    if chain.genesis:
        key = check_signer(note, chain.genesis, expected)
    elif expected:
        note.check(expected)

    # Only now, so that a stranger's edit cannot pass itself off as a newer format.
    if chain.newer or not chain.genesis:
        raise NewerFormatError(str(chain.newer), checkpoint, tree.root)
    return VerifiedLog(
        _in_a_known_zone(chain.genesis),
        key,
        note,
        checkpoint,
        tree.root,
        chain.book,
        chain.positions.columns,
    )


def check_signer(note: Note, genesis: Genesis, expected: VerifierKey | None) -> VerifierKey:
    key = VerifierKey.parse(genesis.key)
    if expected and expected != key:
        raise VerificationError(f"this ledger is under another key than the one given: {key}", 0)
    checkpoint = Checkpoint.parse(note.text)
    if checkpoint.origin != genesis.origin or checkpoint.text != note.text:
        raise VerificationError("The checkpoint is that of another ledger, or has extra lines.")
    note.check(key)
    return key


def _in_a_known_zone(genesis: Genesis) -> Genesis:
    """No rule rests on the zone, so one that this machine lacks only changes how times show."""
    try:
        return replace(genesis, timezone=time_zone(genesis.timezone).key)
    except InputError:
        return replace(genesis, timezone="UTC")


def _broken_link(entry: AnyEntry, seq: int) -> VerificationError:
    if entry.seq != seq:
        return VerificationError(f"it is missing: entry {entry.seq} is in its place.", seq)
    return VerificationError(
        f"it has been changed since entry {seq} was chained to it, or that link has.",
        max(seq - 1, 0),
    )


class _Chain:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.positions = Positions()
        self.book = Book(checkpoint.origin, {}, self.positions, self.positions.admitted.append)
        self.genesis: Genesis | None = None
        self.newer: UnavailableError | None = None
        self.seq = 0
        self._prev = NO_PREVIOUS

    def follow(self, bodies: list[bytes], leaves: list[bytes]) -> list[AnyEntry]:
        """Admit a batch, stopping for good at an entry that starts a newer format."""
        if self.newer:
            return []
        first, entries = self.seq, decode_all(bodies) or []
        try:
            self._admit(entries, leaves)
            for body, leaf in zip(bodies[len(entries) :], leaves[len(entries) :], strict=True):
                # Something in the batch is unreadable, but an earlier entry may be at fault too.
                entries.append(decode(body, self.seq))
                self._admit(entries[-1:], [leaf])
        except VerificationError:
            self.newer = newer_format(bodies[self.seq - first])
            if not self.newer:
                raise
        else:
            self.positions.shelve()
        return entries

    def _admit(self, entries: list[AnyEntry], leaves: list[bytes]) -> None:
        """Leave `seq` at the first entry that is not admitted."""
        seq, prev, admit = self.seq, self._prev, self.book.admit
        try:
            for entry, leaf in zip(entries, leaves, strict=False):
                if entry.seq != seq or entry.prev != prev:
                    raise _broken_link(entry, seq)
                try:
                    admit(entry)
                except PrekickError as error:
                    raise broken_rule(error, seq) from None
                if not seq:
                    self.genesis = opening_entry(entry)
                seq, prev = seq + 1, leaf.hex()
        finally:
            self.seq, self._prev = seq, prev
