"""One small file that proves one forecast or bet without the ledger. This half makes it."""

from os import PathLike
from pathlib import Path
from typing import Literal

import msgspec

from ledger.errors import InputError
from ledger.log import keys
from ledger.log.files import require_replaceable, write_atomically
from ledger.log.notes import to_base64
from ledger.record import links, seals
from ledger.record.entries import (
    AnyEntry,
    Bet,
    Cosignature,
    Forecast,
    Hash,
    Part,
    Reschedule,
    Sealed,
    Timestamp,
    encode,
    fixtures_of,
)
from ledger.record.stored import Stored


class Included(Part, frozen=True):
    """An entry's own bytes, and its inclusion proof under the receipt's checkpoint."""

    body: str
    proof: tuple[str, ...]


class Earlier(Part, frozen=True):
    """The tree that a timestamp or cosignature covers, and the proof that ours extends it."""

    size: int
    root: str
    proof: tuple[str, ...]


class Opening(Part, frozen=True):
    salt: Hash
    body: str


class Receipt(Part, frozen=True):
    receipt: Literal[1]
    checkpoint: str
    entries: tuple[Included, ...]
    earlier: tuple[Earlier, ...]
    opening: Opening | None = None

    def __bytes__(self) -> bytes:
        return msgspec.json.encode(self) + b"\n"

    def save(self, path: str | PathLike[str]) -> None:
        require_replaceable(Path(path), (b'{"receipt":',))
        write_atomically(Path(path), bytes(self))


def make_receipt(stored: Stored, seq: int, with_opening: bool = False) -> Receipt:
    subject = stored.entry(seq)
    if not isinstance(subject, Forecast | Bet | Sealed):
        raise InputError(f"Entry {seq} is not a forecast or bet. `prekick list` shows them.")
    entries: list[AnyEntry | None] = [stored.genesis, subject, *stored.linked(links.FOLLOW_UP, seq)]
    for fixture in fixtures_of(subject):
        later = stored.linked(links.FOLLOW_UP, fixture)
        entries += [stored.entry(fixture), *(e for e in later if isinstance(e, Reschedule))]
    proofs = _first_proofs(stored, seq)
    entries += proofs

    opening = None
    if with_opening and isinstance(subject, Sealed) and not stored.book.position(seq).reveal:
        salt, opened = seals.unseal(subject, keys.find_signer(stored.key))
        opening = Opening(salt.hex(), encode(opened).decode())
    tree, size = stored.store.tree, stored.checkpoint.size
    return Receipt(
        1,
        str(stored.note),
        tuple(
            Included(encode(entry).decode(), _spelt(tree.prove_inclusion(entry.seq, size)))
            for entry in sorted(filter(None, entries), key=lambda entry: entry.seq)
        ),
        tuple(
            Earlier(old, to_base64(tree.root(old)), _spelt(tree.prove_consistency(old, size)))
            for old in sorted({proof.size for proof in proofs})
        ),
        opening,
    )


def _first_proofs(stored: Stored, seq: int) -> list[Timestamp | Cosignature]:
    """Return the first timestamp that covers an entry, and each witness's first cosignature."""
    topics = [links.TIMESTAMP, *map(links.cosigned_by, stored.witnesses_ever)]
    return [
        proof
        for topic in topics
        for size in stored.store.keys(topic, (seq + 1, stored.checkpoint.size), limit=1)
        for proof in stored.linked(topic, size)
        if isinstance(proof, Timestamp | Cosignature)
    ]


def _spelt(proof: list[bytes]) -> tuple[str, ...]:
    return tuple(map(to_base64, proof))
