"""What a reader can ask of any record: a ledger file, an export, a site or a receipt."""

from typing import TYPE_CHECKING

from ledger.errors import VerificationError
from ledger.record.published import is_published
from ledger.record.receipt_check import verify_receipt
from ledger.record.snapshots import Record, holds_receipt
from ledger.record.track import load_track
from ledger.record.trust import Trust
from ledger.record.verification import Verification, describe, failed, trusted_track

if TYPE_CHECKING:
    from ledger.record.scores import Scorecard
    from ledger.record.slicing import Cut, Filters


def verify(record: Record, trust: Trust | None = None) -> Verification:
    """Check a record or a receipt. A failure is reported in `ok` and `problems`, not raised."""
    if holds_receipt(record):
        return verify_receipt(record, trust or Trust())
    try:
        track = load_track(record, trust)
    except VerificationError as error:
        return failed(error)
    if not is_published(record):
        return describe(track)
    from ledger.record.published_check import describe_site

    return describe_site(record, track)


def score(
    record: Record,
    trust: Trust | None = None,
    *,
    model: str | None = None,
    filters: "Filters | None" = None,
    by: "Cut | None" = None,
    versus: str | None = None,
) -> "Scorecard":
    """Score a record. One that fails verification raises VerificationError instead."""
    from ledger.record.scorecard import score_track  # It loads pandas, which `verify` does not.

    return score_track(trusted_track(record, trust), model, filters=filters, by=by, versus=versus)
