"""Each kind of workbook, written by a program that is not ours."""

from datetime import UTC, datetime

import pytest

from support.workbooks import WRITERS

ROWS = [
    ["Kickoff", "Home", "Away", "FTHG", "FTAG"],
    [datetime.fromisoformat("2024-08-17 12:30"), "Köln", "Hull", 2, 1],
    [45521.8229166667, "Derby", "Stoke", 0, 0],
]


@pytest.mark.parametrize("kind", WRITERS)
def test_dates_day_numbers_and_goals(matches, tmp_path, kind):
    WRITERS[kind](path := tmp_path / f"results.{kind}", ROWS)
    assert [(r.match.home, r.match.kickoff, r.goals) for r in matches(path).reports] == [
        ("Köln", datetime(2024, 8, 17, 11, 30, tzinfo=UTC), (2, 1)),
        ("Derby", datetime(2024, 8, 17, 18, 45, tzinfo=UTC), (0, 0)),
    ]


@pytest.mark.parametrize("kind", WRITERS)
def test_a_note_a_little_way_off_does_no_harm(matches, tmp_path, kind):
    WRITERS[kind](path := tmp_path / f"results.{kind}", ROWS, far=(300, 40))
    assert [report.goals for report in matches(path).reports] == [(2, 1), (0, 0)]
