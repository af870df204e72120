"""How large an input may be. Each limit stands well above a table of a million forecasts."""

from ledger.errors import InputError

MAX_FILE_BYTES = 512 * 2**20
MAX_UNPACKED_BYTES = 1024 * 2**20
MAX_LINES = 5_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 100_000_000
MAX_SHEET_CELLS = 25_000_000
CELLS_PER_VALUE = 20
MAX_SPARSE_CELLS = 5_000_000
"""How many cells a workbook may span beyond CELLS_PER_VALUE for each value that it holds."""
MAX_CELL_LENGTH = 131_072  # The csv module's own limit, which only a global setting can change.
MAX_JSON_DEPTH = 32


def check_limit(name: str, size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InputError(
            f"{name} has more than {limit:,} {what}, which is the limit. "
            "Remove what is not needed, or split it into smaller files."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    check_limit(name, rows, MAX_LINES, "rows")
    check_limit(name, columns, MAX_COLUMNS, "columns")
    check_limit(name, rows * columns, MAX_CELLS, "cells")
