"""What outside evidence, under the reader's trust, proves about when each entry was made."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ledger.errors import VerificationError
from ledger.log.notes import Checkpoint, Signature, VerifierKey, from_base64
from ledger.record.entries import Cosignature, Timestamp
from ledger.scoring.arrays import Floats

if TYPE_CHECKING:
    from cryptography.x509 import Certificate

GRADES = ("witnessed", "timestamped", "declared", "retrospective")
WITNESSED, TIMESTAMPED, DECLARED, RETROSPECTIVE = range(4)


class Proof(NamedTuple):
    """Entry `seq` shows that the first `size` entries existed between these Unix times."""

    seq: int
    size: int
    earliest: float
    latest: float


class Proofs:
    def __init__(
        self,
        entries: Sequence[Timestamp | Cosignature],
        checkpoint_at: Callable[[int], Checkpoint],
        roots: Sequence["Certificate"],
        witnesses: Sequence[VerifierKey],
    ) -> None:
        self.stamps: list[Proof] = []
        self.authorities: set[str] = set()
        self.cosignatures: dict[str, list[Proof]] = {str(key): [] for key in witnesses}
        self.untrusted = 0
        self.enough = WITNESSED if witnesses else TIMESTAMPED
        """The weakest grade that leaves no doubt. A reader who names witnesses fears forks."""
        keys = {str(key): key for key in witnesses}
        for entry in entries:
            text = checkpoint_at(entry.size).text
            try:
                if isinstance(entry, Timestamp):
                    self._check_token(entry, text, roots)
                elif key := keys.get(entry.witness):
                    signature = Signature(key.name, from_base64(entry.signature))
                    time = key.check_cosignature(text, signature)
                    self.cosignatures[entry.witness].append(
                        Proof(entry.seq, entry.size, time, time)
                    )
                else:
                    self.untrusted += 1
            except VerificationError as error:
                raise VerificationError(error.reason, entry.seq) from None

    def made(self, seq: ArrayLike, at: ArrayLike) -> Floats:
        """Return the later of each entry's own time and the last trusted proof before it."""
        proofs = sorted(self.stamps + [p for found in self.cosignatures.values() for p in found])
        floor = np.maximum.accumulate([-np.inf, *(proof.earliest for proof in proofs)])
        return np.maximum(at, floor[np.searchsorted([proof.seq for proof in proofs], seq)])

    def grade(
        self, seq: ArrayLike, deadline: Floats, retrospective: ArrayLike = False
    ) -> NDArray[np.int8]:
        """Return each entry's position in GRADES, given the kickoff that it had to precede."""
        grades = np.full(len(deadline), DECLARED, np.int8)
        if self.stamps:
            grades[_existed_by(self.stamps, seq) < deadline] = TIMESTAMPED
        if cosigned := [_existed_by(found, seq) < deadline for found in self.cosignatures.values()]:
            grades[2 * np.sum(cosigned, axis=0) > len(cosigned)] = WITNESSED
        grades[np.asarray(retrospective, np.bool_)] = RETROSPECTIVE
        return grades

    def _check_token(self, entry: Timestamp, text: str, roots: Sequence["Certificate"]) -> None:
        from ledger.log.timestamps import check_token

        if stamp := check_token(from_base64(entry.token), text.encode(), roots):
            times = stamp.earliest.timestamp(), stamp.latest.timestamp()
            self.stamps.append(Proof(entry.seq, entry.size, *times))
            self.authorities.add(stamp.authority)
        else:
            self.untrusted += 1


def _existed_by(proofs: Sequence[Proof], seq: ArrayLike) -> Floats:
    """Return the time of the earliest proof that covers each entry, or infinity."""
    proofs = sorted(proofs, key=lambda proof: proof.size)
    times = np.array([*(proof.latest for proof in proofs), np.inf])
    earliest_from_here = np.minimum.accumulate(times[::-1])[::-1]
    first_covering = np.searchsorted([proof.size for proof in proofs], seq, side="right")
    return np.asarray(earliest_from_here[first_covering])
