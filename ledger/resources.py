"""Files that ship inside the package."""

import importlib
from pathlib import Path
from typing import Literal


def shipped(package: Literal["data", "schemas"], name: str) -> Path:
    """Return the path of a shipped file. (importlib.resources costs a tenth of a forecast.)"""
    return Path(importlib.import_module(f"ledger.{package}").__path__[0], name)
