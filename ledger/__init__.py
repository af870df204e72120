"""Prove, or debunk, a football forecasting record. docs/api.md describes these names.

Each is imported when first used, so that recording a forecast does not wait for pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ledger.errors import InputError, PrekickError, UnavailableError, VerificationError
    from ledger.record.anchoring import AnchorSettings
    from ledger.record.ledger import Ledger
    from ledger.record.reports import score, verify
    from ledger.record.slicing import Filters
    from ledger.record.trust import Trust
    from ledger.sources.rows import ReadOptions

__all__ = [
    "AnchorSettings",
    "Filters",
    "InputError",
    "Ledger",
    "PrekickError",
    "ReadOptions",
    "Trust",
    "UnavailableError",
    "VerificationError",
    "score",
    "verify",
]

_MODULES = {
    "AnchorSettings": "record.anchoring",
    "Filters": "record.slicing",
    "InputError": "errors",
    "Ledger": "record.ledger",
    "PrekickError": "errors",
    "ReadOptions": "sources.rows",
    "Trust": "record.trust",
    "UnavailableError": "errors",
    "VerificationError": "errors",
    "score": "record.reports",
    "verify": "record.reports",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # Hidden from type checkers, so that they still catch a mistyped name.

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'ledger' has no attribute {name!r}")
        return getattr(import_module(f"ledger.{_MODULES[name]}"), name)
