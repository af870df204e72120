"""A user's own code, named as `module:name`."""

import hashlib
import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from ledger.errors import InputError, PrekickError


@contextmanager
def users_code(name: str) -> Iterator[None]:
    """Blame an error on the code that raised it, and keep its prints out of a JSON report."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except PrekickError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{name} failed: {type(error).__name__}: {error}") from error


def load(reference: str) -> Any:
    """Import `module:name` from the current folder or the installed packages, or `file.py:name`."""
    module, _, name = reference.rpartition(":")
    if not module or not name:
        raise InputError(f"Name your own code as module:name, not {reference!r}.")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).resolve().parent, Path(module).stem
    sys.path.insert(0, str(folder))
    try:
        with users_code(reference):
            return reduce(getattr, name.split("."), import_module(module))
    finally:
        sys.path.remove(str(folder))


def name_of(code: object) -> str:
    named = code if inspect.isclass(code) or inspect.isroutine(code) else type(code)
    return f"{named.__module__}:{named.__name__}"


def fingerprint(code: object, reference: str) -> str:
    """Hash the source and state of a user's code, so that an edit counts as a new variant."""
    digest = hashlib.sha256()
    named = code if inspect.isclass(code) or inspect.isroutine(code) else type(code)
    module = reference.rpartition(":")[0]
    for source in (sys.modules.get(Path(module).stem if module.endswith(".py") else module), named):
        # Code typed at a prompt has no source to read.
        with suppress(OSError, TypeError):
            digest.update(inspect.getsource(source).encode())  # type: ignore[arg-type]
    if named is not code:
        state = code.get_params() if hasattr(code, "get_params") else getattr(code, "__dict__", {})
        plain = (str, int, float, bool, tuple, list, dict, type(None))
        digest.update(repr({k: v for k, v in state.items() if isinstance(v, plain)}).encode())
    return digest.hexdigest()[:16]
