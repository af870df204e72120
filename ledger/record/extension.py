"""Holding a record to the checkpoints that a reader, or a witness, saw earlier."""

from ledger.errors import VerificationError
from ledger.log.notes import Checkpoint, Note, VerifierKey
from ledger.record.replay import NewerFormatError, VerifiedLog
from ledger.record.trust import Trust, split_witness

Tree = VerifiedLog | NewerFormatError


def compare_with_earlier(
    log: Tree, seen: Note | None, trust: Trust
) -> tuple[int | None, dict[VerifierKey, int | None]]:
    """Return the size that the reader saw, and that each witness with an address did."""
    kept = seen and Checkpoint.parse(seen.text)
    if kept:
        _require_extension(log, kept, "the checkpoint that you kept")
    witnesses = dict(map(split_witness, trust.witnesses))
    asked = {key: _ask_witness(log, key, url) for key, url in witnesses.items() if url}
    return kept.size if kept else None, asked


def _ask_witness(log: Tree, witness: VerifierKey, url: str) -> int | None:
    from ledger.log.witness_client import latest

    answer = latest(url, witness, log.checkpoint.origin)
    if answer is None:
        return None
    checkpoint = Checkpoint.parse(answer[0].text)
    _require_extension(log, checkpoint, f"the latest checkpoint that {witness.name} cosigned")
    return checkpoint.size


def _require_extension(log: Tree, earlier: Checkpoint, what: str) -> None:
    size = log.checkpoint.size
    if earlier.origin != log.checkpoint.origin:
        raise VerificationError(f"This ledger is not {earlier.origin!r}, which signed {what}.")
    if earlier.size > size:
        raise VerificationError(
            f"it is missing. The record has been cut short: {what} covers {earlier.size:,} "
            f"entries, and this copy has {size:,}.",
            size,
        )
    if log.root_at(earlier.size) != earlier.root:
        raise VerificationError(
            f"This record is a fork or a rebuild: its first {earlier.size:,} entries are not "
            f"those of {what}."
        )
