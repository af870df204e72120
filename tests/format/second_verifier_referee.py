"""Putting one record to both verifiers. All that it knows of prekick is `ledger.verify`."""

import shutil
from collections import Counter

import pytest

import ledger
from support.forging import sql

from .second_verifier import Verdict
from .second_verifier_forging import V1, signed, spelt


class Referee:
    def __init__(self, folder):
        self.folder = folder
        self.outcomes = Counter()
        self.disagreements = []

    def compare(self, record, note=None, *, as_file=False, cases=1):
        """Return the second verifier's verdict on a record, which may hold several cases."""
        note = note or signed(record.text(), record.origin)
        page, prekick = record.verdict(note), self._ask_prekick(record.bodies, note, as_file)
        self.outcomes[page.outcome] += cases
        # Either end of a broken link may be at fault, and any entry under a false checkpoint.
        either_end = page.entry and page.entry == record.false_link == (prekick.entry or 0) + 1
        same_entry = page.entry in (None, prekick.entry) or either_end
        if page.outcome != prekick.outcome or not same_entry:
            named = [verdict.entry for verdict in (page, prekick) if verdict.entry is not None]
            shown = record.bodies[min(named) :][0] if named else (note, record.bodies[-1])
            self.disagreements.append(f"page: {page}\nprekick: {prekick}\n{shown!r:.1000}")
        return page

    def require_agreement(self, accepted, refused):
        """Also require at least so many of each outcome, so that agreeing means something."""
        print(dict(self.outcomes))
        if self.disagreements:
            pytest.fail("\n\n".join(self.disagreements[:20]), pytrace=False)
        assert self.outcomes >= Counter(accepted=accepted, refused=refused)

    def _ask_prekick(self, bodies, note, as_file):
        try:
            found = ledger.verify(self._write(bodies, note, as_file))
        except ledger.UnavailableError as error:
            return Verdict("newer", None, str(error))
        if found.ok:
            return Verdict("accepted")
        return Verdict("refused", found.problems[0].seq, found.problems[0].reason)

    def _write(self, bodies, note, as_file):
        """Write an export, or a SQLite file if asked to or if lines cannot hold these entries."""
        lines = b"\n".join([*bodies, spelt({"checkpoint": note}), b""])
        whole = lines.count(b"\n") == len(bodies) + 1 and b"\r" not in lines
        if whole and lines.startswith(b"{") and not as_file:
            path = self.folder / "record.jsonl"
            path.unlink(missing_ok=True)  # Overwriting a file can wait for the disk.
            path.write_bytes(lines)
            return path
        path = shutil.copy(V1 / "ledger.db", self.folder / "ledger.db")
        sql(
            path,
            "DELETE FROM entries",
            *(
                ("INSERT INTO entries VALUES (?, CAST(? AS TEXT))", row)
                for row in enumerate(bodies)
            ),
            ("UPDATE checkpoint SET note = ?", [note]),
        )
        return path
