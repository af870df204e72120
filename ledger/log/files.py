"""Writing a file so that a crash leaves either the old one or the new one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ledger.errors import InputError, UnavailableError


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, for the caller to fill and move into place."""
    scratch = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        try:
            yield scratch
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise UnavailableError(f"Cannot write {path}: {error.strerror}.") from None


def require_replaceable(path: Path, our_openings: tuple[bytes, ...]) -> None:
    """Let a command overwrite its own earlier output, known by how it starts, and nothing else."""
    try:
        with path.open("rb") as file:
            opening = file.read(max(map(len, our_openings)))
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    if opening and not opening.startswith(our_openings):
        raise InputError(f"{path} already holds something else. Name another file, or delete it.")


def sync_folder(folder: Path) -> None:
    """Make a rename durable. Windows has no such call, and needs none."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_atomically(path: Path, content: bytes, *, private: bool = False) -> None:
    """Replace `path` with `content`. It is on disk when this returns."""
    file_mode, folder_mode = (0o600, 0o700) if private else (0o666, 0o777)
    with staged(path) as scratch:
        path.parent.mkdir(folder_mode, parents=True, exist_ok=True)
        with open(scratch, "xb", opener=lambda name, how: os.open(name, how, file_mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
        sync_folder(path.parent)
