"""Input past each stated limit is refused by the real command, under a memory cap."""

import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from ledger.sources import limits
from support.workbooks import WRITERS

HEADER = "Odds,Stake,Result\n"
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
from ledger.cli.main import main
main()
"""


def far_cell(row, column, kind="xlsx"):
    return lambda path: WRITERS[kind](path, [HEADER.split(",")], (row, column))


def zip_bomb(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(limits.MAX_UNPACKED_BYTES // 2**20 + 1):
            part.write(bytes(2**20))


def long_file(path):
    with path.open("wb") as file:
        file.truncate(4 * limits.MAX_FILE_BYTES)


def repeated(start, piece, times):
    return lambda path: path.write_text(start + piece * times)


def refusal(source, stdin=None):
    command = [sys.executable, "-c", CAPPED, "audit", source]
    done = subprocess.run(command, stdin=stdin, capture_output=True, text=True, check=False)
    assert done.returncode == 2, done.stderr
    return " ".join(done.stderr.split())


@pytest.mark.parametrize(
    ("write", "limit"),
    [
        (long_file, "536,870,912 bytes"),
        (zip_bomb, "bytes when unpacked"),
        (far_cell(90_000, 1_100), "1,000 columns"),
        (far_cell(1_048_576, 90), "25,000,000 cells"),
        (far_cell(1_048_576, 20), "row 1,048,576 and column 20."),
        (far_cell(1_048_576, 90, "ods"), "25,000,000 cells"),
        (far_cell(1_048_576, 20, "ods"), "row 1,048,576 and column 20."),
        (far_cell(65_536, 256, "xls"), "row 65,536 and column 256."),
        (far_cell(9_000, 900, "xlsb"), "row 9,000 and column 900."),
        (repeated(HEADER, "2,1,W\n", 6_000_000), "5,000,000 lines"),
        (repeated(HEADER, "ab,", 20_000_000), "1,000 columns"),
        (repeated(HEADER + "2,1,", "W", 20_000_000), "131,072 characters"),
        (repeated("", "[", 1_000_000), "32 levels"),
        (repeated("[", "{},", 20_000_000), "5,000,000 objects"),
    ],
)
def test_a_file_past_a_limit(tmp_path, write, limit):
    path = tmp_path / "sheet"
    write(path)
    message = refusal(path)
    path.unlink()
    assert limit in message


def test_endless_standard_input():
    with Path("/dev/zero").open("rb") as endless:
        assert "standard input has more than 536,870,912 bytes" in refusal("-", endless)


def test_a_far_cell_that_only_has_a_format_does_no_harm(matches, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["date", "home", "away", "score"])
    book.active.append(["2024-08-16", "Hull", "Derby", "2-1"])
    book.active["XFD1048576"].number_format = "0.00"
    book.save(path := tmp_path / "results.xlsx")
    assert [report.goals for report in matches(path).reports] == [(2, 1)]
