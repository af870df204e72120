"""The `verify` command."""

from collections.abc import Sequence

import typer

from ledger.record import reports
from ledger.record.ledger import Ledger
from ledger.record.track import Problem
from ledger.record.verification import About, Verification

from .options import (
    Against,
    AsOf,
    Columns,
    DateOrder,
    Json,
    Key,
    LedgerFile,
    RecordArgument,
    Sheet,
    Since,
    TimestampRoots,
    Timezone,
    Witnesses,
    read_options,
    trust_options,
)
from .output import emit, say, warn

_MOST_SHOWN = 20


def verify(
    record: RecordArgument = None,
    key: Key = None,
    since: Since = None,
    timestamp_root: TimestampRoots = None,
    witness: Witnesses = None,
    against: Against = None,
    as_of: AsOf = None,
    column: Columns = None,
    date_order: DateOrder = None,
    timezone: Timezone = None,
    sheet: Sheet = None,
    ledger: LedgerFile = None,
    as_json: Json = False,
) -> None:
    """Check a record or a receipt, and say what that proves and what it does not."""
    read = read_options(column, date_order, timezone, sheet)
    trust = trust_options(key, since, timestamp_root, witness, against, as_of, read)
    found = reports.verify(record or Ledger(ledger).path, trust)
    emit(found, as_json, show_verification)
    if not found.ok:
        if as_json:
            warn(_told(found.problems[0]))
        raise typer.Exit(1)


def show_notices(report: About) -> None:
    for notice in report.notices:
        say(notice, bold=True)
    if report.notices:
        say()


def show_verification(found: Verification) -> None:
    show_notices(found)
    if not found.ok:
        say("This record FAILS verification.", bold=True)
        _show_list([_told(problem) for problem in found.problems])
        return
    say(f"{found.origin} is intact.", bold=True)
    say(f"Key: {found.key}")
    flags = [_told(flag) for flag in found.against.flags] if found.against else []
    for title, lines in (
        ("Proved", found.proved),
        ("Not proved", found.not_proved),
        ("Worth a look", flags),
    ):
        if lines:
            say()
            say(title, bold=True)
            _show_list(lines)


def _show_list(lines: Sequence[str]) -> None:
    for line in lines[:_MOST_SHOWN]:
        say(f"- {line}", 2)
    if len(lines) > _MOST_SHOWN:
        say(f"And {len(lines) - _MOST_SHOWN:,} more; --json lists them all.", 2)


def _told(problem: Problem) -> str:
    if problem.seq is None:
        return problem.reason[:1].upper() + problem.reason[1:]
    return f"Entry {problem.seq}: {problem.reason}"
