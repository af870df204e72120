"""RFC 3161 timestamps: ask an authority for a token, and check one against chosen roots.

A token here is the authority's whole response, as it arrived. Revocation is not examined.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

import rfc3161_client as tsp
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509 import Certificate
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
from msgspec import Struct

from ledger.errors import InputError, UnavailableError, VerificationError
from ledger.log import der

MAX_TOKEN_BYTES = 32_000
TIMEOUT_SECONDS = 5.0
# Without a stated accuracy the authority's policy decides, which a program cannot read. The public
# authorities that do state one say a second, so a minute errs against the owner.
UNSTATED_ACCURACY = timedelta(minutes=1)
# Wide enough for a local clock that was set in the wrong time zone.
PLAUSIBLE_DRIFT = timedelta(days=1)

# Object identifiers, as DER encodes them.
_HASHES = {
    bytes.fromhex("0609608648016503040201"): "sha256",
    bytes.fromhex("0609608648016503040202"): "sha384",
    bytes.fromhex("0609608648016503040203"): "sha512",
}
_CONTENT_TYPE = bytes.fromhex("06092a864886f70d010903")
_TST_INFO = bytes.fromhex("060b2a864886f70d0109100104")
_DEFAULT_SIGNER_HASH = {
    bytes.fromhex("060b2a864886f70d010910020c"): "sha1",  # ESSCertID, RFC 2634
    bytes.fromhex("060b2a864886f70d010910022f"): "sha256",  # ESSCertIDv2, RFC 5035
}
_SEQUENCE, _TAGGED_0 = 0x30, 0xA0
_TO_SIGNED_DATA = (1, 1, 0)


class Stamp(Struct, frozen=True):
    """The authority signed between `earliest` and `latest`, so the message existed by `latest`."""

    earliest: datetime
    latest: datetime
    authority: str


class _Claim(NamedTuple):
    """What a well-formed token says, before anything is verified."""

    response: tsp.TimeStampResponse
    signer_info: bytes
    embedded: list[Certificate]
    earliest: datetime
    latest: datetime


def load_roots(pem: bytes) -> list[Certificate]:
    """Read self-signed roots, and any signers or intermediates that tokens under them omit."""
    try:
        with _untrusted_input():
            certificates = x509.load_pem_x509_certificates(pem)
            for certificate in certificates:
                _is_root(certificate)  # Names are parsed on first use, which should not be later.
    except VerificationError:
        raise InputError(
            "That is not a timestamp root. Give a PEM file: it starts -----BEGIN CERTIFICATE-----."
        ) from None
    return certificates


def request_token(
    url: str, message: bytes, roots: Sequence[Certificate], now: datetime | None
) -> bytes:
    """Return a fresh token over `message` that `check_token` accepts under `roots`."""
    from ledger.log.http import fetch, shown  # A reader need not wait for httpx to load.

    request = tsp.TimestampRequestBuilder(
        message, tsp.HashAlgorithm.SHA256, nonce=True, cert_req=True
    ).build()
    reply = fetch(
        url,
        body=request.as_bytes(),
        headers={"Content-Type": "application/timestamp-query"},
        limit=MAX_TOKEN_BYTES,
        seconds=TIMEOUT_SECONDS,
    )
    try:
        if reply.status != 200:
            raise VerificationError(f"it answered HTTP {reply.status}.")
        claim = _read(reply.body, message)
        if _trusted_root(claim, message, roots) is None:
            raise VerificationError("the token does not verify under any trusted root.")
        if claim.response.tst_info.nonce != request.nonce:
            raise VerificationError("the token answers another request.")
        if now and max(now - claim.earliest, claim.latest - now) > PLAUSIBLE_DRIFT:
            raise VerificationError(
                f"its time, {claim.response.tst_info.gen_time:%Y-%m-%d %H:%M} UTC, is more than "
                "a day from this computer's. Check the clock."
            )
    except VerificationError as error:
        raise UnavailableError(f"No timestamp from {shown(url)}: {error}") from None
    return reply.body


def check_token(token: bytes, message: bytes, roots: Sequence[Certificate]) -> Stamp | None:
    """Return when `message` was stamped, or None if the token does not verify under `roots`.

    Raises VerificationError, and nothing else, if it is not a granted token over `message`.
    """
    claim = _read(token, message)
    root = _trusted_root(claim, message, roots)
    if root is None:
        return None
    common_names = root.subject.get_attributes_for_oid(NameOID.COMMON_NAME)
    name = str(common_names[0].value) if common_names else root.subject.rfc4514_string()
    return Stamp(claim.earliest, claim.latest, name)


@contextmanager
def _untrusted_input() -> Iterator[None]:
    """The parsers raise many kinds of error, and a Rust panic is not even an Exception."""
    try:
        yield
    except (VerificationError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:
        raise VerificationError("the timestamp token is malformed.") from None


def _read(token: bytes, message: bytes) -> _Claim:
    if len(token) > MAX_TOKEN_BYTES:
        raise VerificationError("the timestamp token is too large.")
    with _untrusted_input():
        if der.content(der.descend(token, 0, 0)) != bytes([tsp.PKIStatus.GRANTED]):
            raise VerificationError("the authority did not grant the timestamp.")
        token = _with_sorted_certificates(token)
        response = tsp.decode_timestamp_response(token)
        signed_data = der.descend(token, *_TO_SIGNED_DATA)
        (signer_info,) = der.children(der.descend(signed_data, -1))
        tst_info = der.content(der.descend(signed_data, 2, 1, 0))
        _, _, imprint, _, gen_time, *_ = der.children(tst_info)
        algorithm, digest = der.children(imprint)
        if der.content(digest) != hashlib.new(_hash_name(algorithm), message).digest():
            raise VerificationError("the timestamp is for something else.")
        embedded = [_certificate(raw) for raw in _certificates(signed_data)]
        return _Claim(response, signer_info, embedded, *_interval(response.tst_info, gen_time))


def _certificates(signed_data: bytes) -> list[bytes]:
    field = der.descend(signed_data, 3)
    return der.children(field) if field[0] == _TAGGED_0 else []


def _with_sorted_certificates(token: bytes) -> bytes:
    """Several authorities break DER's order, which the library demands. The set is not signed."""
    certificates = _certificates(der.descend(token, *_TO_SIGNED_DATA))
    return token.replace(b"".join(certificates), b"".join(sorted(certificates)), 1)


# A ledger's tokens repeat the same few certificates, and each object keeps what it has parsed.
_certificate = lru_cache(maxsize=64)(x509.load_der_x509_certificate)


def _hash_name(algorithm: bytes) -> str:
    return _HASHES[der.descend(algorithm, 0)]


def _interval(info: tsp.TimeStampTokenInfo, gen_time: bytes) -> tuple[datetime, datetime]:
    """Return the time less and plus its accuracy, rounded outwards to whole seconds."""
    margin = timedelta()
    if stated := info.accuracy:
        margin = timedelta(0, stated.seconds or 0, stated.micros or 0, stated.millis or 0)
    margin = margin or UNSTATED_ACCURACY
    # The library drops the fraction from YYYYMMDDhhmmss.fffZ.
    time = info.gen_time + timedelta(seconds=float(der.content(gen_time)[14:-1] or 0))
    almost_a_second = timedelta(microseconds=999_999)
    earliest, latest = time - margin, time + margin + almost_a_second
    return earliest.replace(microsecond=0), latest.replace(microsecond=0)


def _is_root(certificate: Certificate) -> bool:
    return certificate.subject == certificate.issuer


def _trusted_root(
    claim: _Claim, message: bytes, given: Sequence[Certificate]
) -> Certificate | None:
    """Return the given root under which the token verifies, if there is one."""
    with suppress(VerificationError), _untrusted_input():
        signer = _signer(claim, given)
        if not (_signed_attributes_name(signer, claim.signer_info) and _may_stamp(signer, claim)):
            return None
        links = [certificate for certificate in given if not _is_root(certificate)]
        issuers = [certificate.issuer for certificate in (signer, *claim.embedded, *links)]
        # One root at a time, since the library does not say which it used.
        for root in given:
            if _is_root(root) and root.subject in issuers:
                # The library trusts all that it is handed, so it gets nothing from the token.
                verifier = tsp.VerifierBuilder(
                    roots=[root],
                    intermediates=links,
                    tsa_certificate=None if claim.embedded else signer,
                ).build()
                with suppress(tsp.VerificationError):
                    # The signature, and a chain to the root that was valid at the token's time.
                    verifier.verify_message(claim.response, message)
                    return root
    return None


def _signer(claim: _Claim, given: Sequence[Certificate]) -> Certificate:
    (named,) = claim.response.signed_data.signer_infos
    (signer,) = {
        certificate
        for certificate in claim.embedded or given
        if certificate.serial_number == named.serial_number and certificate.issuer == named.issuer
    }
    return signer


def _signed_attributes_name(signer: Certificate, signer_info: bytes) -> bool:
    """Whether a strong signature says "a timestamp, by this certificate" (RFC 3161, 2.4.2)."""
    _, _, algorithm, signed, *_ = der.children(signer_info)
    if signed[0] != _TAGGED_0 or der.descend(algorithm, 0) not in _HASHES:
        return False
    attributes = {der.descend(item, 0): der.descend(item, 1, 0) for item in der.children(signed)}
    matches = []
    for kind, hash_name in _DEFAULT_SIGNER_HASH.items():
        if kind in attributes:
            fields = der.children(der.descend(attributes[kind], 0, 0))
            if fields[0][0] == _SEQUENCE:
                hash_name = _hash_name(fields.pop(0))
            fingerprint = hashlib.new(hash_name, signer.public_bytes(Encoding.DER)).digest()
            matches.append(der.content(fields[0]) == fingerprint)
    return attributes.get(_CONTENT_TYPE) == _TST_INFO and bool(matches) and all(matches)


def _may_stamp(signer: Certificate, claim: _Claim) -> bool:
    """Whether the signer is for timestamps alone (RFC 3161, 2.3), and its issuers allow them.

    The pinned roots also vouch for issuers that are limited to e-mail or the web. OpenSSL does not
    apply that limit to timestamps.
    """
    usage = signer.extensions.get_extension_for_class(x509.ExtendedKeyUsage)
    allowing = {ExtendedKeyUsageOID.TIME_STAMPING, ExtendedKeyUsageOID.ANY_EXTENDED_KEY_USAGE}
    return (
        usage.critical
        and list(usage.value) == [ExtendedKeyUsageOID.TIME_STAMPING]
        and not any(
            isinstance(extension.value, x509.ExtendedKeyUsage)
            and allowing.isdisjoint(extension.value)
            for certificate in claim.embedded
            for extension in certificate.extensions
        )
    )
