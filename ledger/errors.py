"""The errors that prekick raises. Each message says what went wrong and what to do about it."""


class PrekickError(Exception):
    """The base of every error that is meant for the user."""

    exit_code = 4


class VerificationError(PrekickError):
    """A record, proof or signature is not what it claims to be."""

    exit_code = 1

    def __init__(self, reason: str, seq: int | None = None) -> None:
        super().__init__(reason if seq is None else f"Entry {seq}: {reason}")
        self.reason = reason
        self.seq = seq


class InputError(PrekickError):
    """Bad input or usage. Nothing was written."""

    exit_code = 2


class UnavailableError(PrekickError):
    """The work could not run: disk, lock, network, or a newer format."""

    exit_code = 4
