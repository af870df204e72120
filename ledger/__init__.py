"""Prove, or debunk, a football forecasting record. docs/api.md describes these names.

Each is imported when first used, so that recording a forecast does not wait for pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ledger.errors import InputError as InputError
    from ledger.errors import PrekickError as PrekickError
    from ledger.errors import UnavailableError as UnavailableError
    from ledger.errors import VerificationError as VerificationError
    from ledger.models.backtesting import backtest as backtest
    from ledger.models.bands import check_leaks as check_leaks
    from ledger.models.bands import feature_report as feature_report
    from ledger.models.forecaster import Forecaster as Forecaster
    from ledger.models.loading import feature_table as feature_table
    from ledger.models.predicting import predict as predict
    from ledger.models.staking import declare_staking as declare_staking
    from ledger.models.trials import list_trials as list_trials
    from ledger.record.anchoring import AnchorSettings as AnchorSettings
    from ledger.record.ledger import Ledger as Ledger
    from ledger.record.reports import score as score
    from ledger.record.reports import verify as verify
    from ledger.record.slicing import Filters as Filters
    from ledger.record.trust import Trust as Trust
    from ledger.site.publishing import publish as publish
    from ledger.sources.rows import ReadOptions as ReadOptions

_MODULES = {
    "AnchorSettings": "record.anchoring",
    "Filters": "record.slicing",
    "Forecaster": "models.forecaster",
    "InputError": "errors",
    "Ledger": "record.ledger",
    "PrekickError": "errors",
    "ReadOptions": "sources.rows",
    "Trust": "record.trust",
    "UnavailableError": "errors",
    "VerificationError": "errors",
    "backtest": "models.backtesting",
    "check_leaks": "models.bands",
    "declare_staking": "models.staking",
    "feature_report": "models.bands",
    "feature_table": "models.loading",
    "list_trials": "models.trials",
    "predict": "models.predicting",
    "publish": "site.publishing",
    "score": "record.reports",
    "verify": "record.reports",
}


def __dir__() -> list[str]:
    return list(_MODULES)


if not TYPE_CHECKING:  # Hidden from type checkers, so that they still catch a mistyped name.
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'ledger' has no attribute {name!r}")
        return getattr(import_module(f"ledger.{_MODULES[name]}"), name)
