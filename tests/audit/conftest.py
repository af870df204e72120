from textwrap import dedent

import pytest

from ledger.audit import audit
from ledger.sources.rows import ReadOptions

RESULTS = """\
competition,season,kickoff,home,away,home_goals,away_goals,status,odds_home,odds_draw,odds_away
Championship,2026,2026-10-17 15:00,Hull,Coventry,2,1,,2.5,3.4,2.9
Championship,2026,2026-10-17 15:00,Derby,Watford,0,0,,2.2,3.3,3.5
Championship,2026,2026-10-18 12:00,Sheffield United,Bristol City,1,3,,1.9,3.6,4.0
Championship,2026,2026-10-24 15:00,Norwich,West Brom,1,0,,2.4,3.4,3.0
Championship,2026,2026-10-24 15:00,Stoke,Millwall,,,postponed,,,
Championship,2026,2026-12-15 19:45,Stoke,Millwall,1,1,,2.6,3.1,2.9
"""


@pytest.fixture
def results(tmp_path):
    """Invented scores and prices."""
    path = tmp_path / "results.csv"
    path.write_text(RESULTS)
    return path


@pytest.fixture
def sheet(tmp_path):
    def write(text):
        path = tmp_path / "sheet.csv"
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def audited(sheet, results):
    """Audit a sheet's text, by default against the results."""

    def run(text, checked=True, columns=None, timezone=None, **options):
        read = ReadOptions(columns=columns or {}, timezone=timezone)
        return audit(sheet(text), results=[results] * checked, read=read, **options).report

    return run
