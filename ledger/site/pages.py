"""Every file of the site but the raw record."""

from collections.abc import Iterator
from io import BytesIO

from ledger.record.exporting import write_csv
from ledger.record.scores import Scorecard
from ledger.record.track import TrackRecord
from ledger.site.folder import File


def site_files(track: TrackRecord, card: Scorecard, url: str | None) -> Iterator[File]:
    table = BytesIO()
    write_csv(track, table)
    yield "record.csv", table.getvalue()
