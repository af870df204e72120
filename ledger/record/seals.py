"""Sealing a forecast or bet so that it is fixed now and readable later."""

import os
from decimal import Context, Decimal, localcontext
from hashlib import sha256
from typing import TYPE_CHECKING, cast

from ledger.errors import InputError, VerificationError
from ledger.football.markets import picks_of
from ledger.football.picks import stored_pick
from ledger.log.notes import Signer, from_base64, to_base64
from ledger.record.entries import Bet, Cover, Family, Forecast, Sealed, decode, encode, fixtures_of
from ledger.record.terms import check_terms

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

SCHEME = "hkdf-sha256-chacha20-poly1305"
_EXACT = Context(prec=40)  # The calling program may have set its own.
_SALT_SIZE = 32
_NONCE_SIZE = 12
# Room for the longest opening there can be, so that the length says nothing of the pick.
_ROOM, _ROOM_PER_LEG = 960, 96


def cover_of(entry: Forecast | Bet) -> Cover:
    if isinstance(entry, Forecast):
        picks, risk = [picks_of(entry.market)[0]], None
    else:
        picks, amount = [stored_pick(leg.pick) for leg in entry.legs], Decimal(entry.stake)
        with localcontext(_EXACT):
            if entry.lay:
                amount *= Decimal(entry.legs[0].odds) - 1
            risk = f"{amount.normalize():f}"
    families = tuple(cast(Family, pick.family) for pick in picks)
    return Cover(entry.model, fixtures_of(entry), families, risk)


def commitment(origin: str, salt: bytes, opening: Forecast | Bet) -> str:
    bound = f"prekick seal v1\n{origin}\n{opening.seq}\n".encode()
    return sha256(bound + salt + encode(opening)).hexdigest()


def seal(opening: Forecast | Bet, signer: Signer) -> Sealed:
    """Return the entry that stands in the place of `opening`."""
    check_terms(opening)  # Or it could never be revealed.
    cover, salt, nonce = cover_of(opening), os.urandom(_SALT_SIZE), os.urandom(_NONCE_SIZE)
    promise = commitment(signer.key.name, salt, opening)
    padded = salt + encode(opening).ljust(_ROOM + _ROOM_PER_LEG * len(cover.fixtures))
    box = nonce + _cipher(signer).encrypt(nonce, padded, promise.encode())
    return Sealed(opening.seq, opening.prev, opening.at, cover, promise, SCHEME, to_base64(box))


def unseal(sealed: Sealed, signer: Signer) -> tuple[bytes, Forecast | Bet]:
    """Return the salt and the opening, which only the owner's key can do."""
    from cryptography.exceptions import InvalidTag

    box = from_base64(sealed.box)
    try:
        nonce, hidden = box[:_NONCE_SIZE], box[_NONCE_SIZE:]
        padded = _cipher(signer).decrypt(nonce, hidden, sealed.commitment.encode())
    except (InvalidTag, ValueError):
        raise VerificationError("the ledger's key does not open this seal.", sealed.seq) from None
    return padded[:_SALT_SIZE], cast("Forecast | Bet", decode(padded[_SALT_SIZE:].rstrip()))


def check_opening(origin: str, sealed: Sealed, salt: bytes, opening: Forecast | Bet) -> None:
    if commitment(origin, salt, opening) != sealed.commitment:
        raise InputError(f"The opening is not the one that entry {sealed.seq} sealed.")
    shown = (sealed.seq, sealed.prev, sealed.at, sealed.cover)
    if (opening.seq, opening.prev, opening.at, cover_of(opening)) != shown or opening.retrospective:
        raise InputError(
            f"The opening does not match the model, fixtures, market and amount that entry "
            f"{sealed.seq} showed."
        )


def _cipher(signer: Signer) -> "ChaCha20Poly1305":
    from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    return ChaCha20Poly1305(HKDF(SHA256(), 32, None, b"prekick seal v1").derive(signer.seed))
