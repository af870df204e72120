"""Eight processes write at once while another verifies and publishes."""

import subprocess
import sys

from ledger import Trust, verify
from ledger.site.publishing import publish
from support.owners import Owner
from support.witness import running_witness

WRITERS = 8
WRITER = """
import sys
from ledger import Ledger
book, terms = Ledger(sys.argv[1]), {"odds": 2, "kickoff": "2099-04-06 15:00"}
for n in range(int(sys.argv[3])):
    for ref in (f"{sys.argv[2]}-{n}", f"shared-{n}"):
        outcome = book.bet("Hull v Coventry", "1", ref=ref, **terms)
        assert outcome.recorded + outcome.unchanged == 1
"""


def start_writers(path, each):
    command = [sys.executable, "-c", WRITER, path]
    return [subprocess.Popen([*command, str(n), str(each)]) for n in range(WRITERS)]


def test_nothing_is_lost_forked_or_doubled(book, tmp_path):
    writers, site, kept = start_writers(book.path, 15), tmp_path / "site", tmp_path / "kept"
    kept.write_text(book.checkpoint(), "utf-8")
    while any(writer.poll() is None for writer in writers):
        assert verify(book.path, Trust(since=kept)).ok
        kept.write_text(book.checkpoint(), "utf-8")
        publish(book.path, site)
        assert verify(site).ok
    assert [writer.returncode for writer in writers] == [0] * WRITERS
    expected = [f"{owner}-{n}" for owner in (*range(WRITERS), "shared") for n in range(15)]
    assert sorted(book.entries()["ref"]) == sorted(expected)
    assert len(book.matches()) == 1


def test_reading_in_one_thread_does_not_unlock_a_write_in_another(book):
    take_the_lock = (
        "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).execute('BEGIN IMMEDIATE')"
    )
    with book.drafting():
        assert verify(book.path).ok
        other = subprocess.run(
            [sys.executable, "-c", take_the_lock, book.path], capture_output=True
        )
    assert b"locked" in other.stderr


def test_racing_writers_all_end_up_witnessed(tmp_path, clock, authority):
    authority.clock = None
    with running_witness(tmp_path / "witness", "witness.invalid/a") as witness:
        owner = Owner(tmp_path, clock, authority, [witness])
        assert [writer.wait() for writer in start_writers(owner.path, 2)] == [0] * WRITERS
        found = owner.read("verify", "--witness", f"{witness.key}={witness.url}")
    assert found["evidence"]["witnessed"] == 2 * WRITERS + 2
