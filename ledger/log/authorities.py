"""The public timestamp authorities that ship with prekick, and their pinned roots."""

import tomllib

from cryptography.x509 import Certificate, load_pem_x509_certificate

from ledger.resources import shipped


def public_urls() -> list[str]:
    """Return the authorities' addresses, in the order to try."""
    return [authority["url"] for authority in _authorities() if "url" in authority]


def pinned_roots() -> list[Certificate]:
    paths = [shipped("data", "roots") / authority["root"] for authority in _authorities()]
    return [load_pem_x509_certificate(path.read_bytes()) for path in paths]


def _authorities() -> list[dict[str, str]]:
    return list(tomllib.loads(shipped("data", "authorities.toml").read_text("utf-8")).values())
